"""Records: the stored result of every task, and the test that a new result agrees with it.

`Run.recorded` and `Run.check` are the way in. Behind them:

- `record.py` is one record's two files, and `cells.py` a value in them. `format1.py` opens those of 0.1.0.
- `store.py` reads tasks from the records, and `computing.py` loads their data and computes them.
- `renewing.py` is the paper profile, which writes the records. `resuming.py` lets it go on after a kill.
- `checking.py` computes a sample again, and `tolerance.py` says whether two results agree.
"""
