"""Model files. ``archive`` is the file, ``codec`` its JSON, and ``parts`` its classes."""
