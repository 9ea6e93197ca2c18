"""Everything behind `seaml compare`, `transform` and `predict`.

``problem.py`` reads a table and deals it into folds.
``comparison.py`` has each method fitted (``models.py``) and scored (``scoring.py``) on them.
``margins.py`` says how sure a difference is, and ``verdict.py`` decides.
``exhibits.py`` and ``figures.py`` make the tables and figures, which the notebook your_own_data shows and
``report.py`` and ``page.py`` write. ``apply.py`` serves the other two commands, and ``outputs.py`` keeps all
three from replacing a user's file.
"""
