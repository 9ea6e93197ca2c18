"""Fitted estimators in files, without pickle: ``archive`` is the file, and ``codec`` what it holds."""
