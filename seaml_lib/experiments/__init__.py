"""The paper's two protocols, and what they share. The notebooks hold the questions and the loops.

Classification (Tables 1 and 2)
    ``splits`` divides a data set and scores one learner on one split. ``classification`` has the methods, and
    turns scores into cells and tests. ``own_table`` puts a user's table beside the paper's sets.
Verification (Tables 3 to 5, Figs. 2 to 6)
    ``folds`` fits one model on one fold of pairs, and ``fold_scores`` turns that fit into a row of a record.
    ``verification`` runs the ten folds with their search, on the grids of ``verification_methods``.
    ``verification_tables`` turns scores into cells. ``as_published`` has the paper's own baselines, and
    ``example_pairs`` the tasks of Figs. 3 and 6.
Shared
    ``significance`` has the tests, ``published`` the printed numbers, and ``extra_methods`` a user's methods.
"""
