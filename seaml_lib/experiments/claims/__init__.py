"""The SEAML paper's claims, each judged from the result tables by a stated rule."""

import pandas as pd

from seaml_lib.experiments.claims import classification, method, verification
from seaml_lib.experiments.claims.verdicts import FAILS, HOLDS, UNTESTED, Reader

__all__ = ["FAILS", "HOLDS", "UNTESTED", "judge"]


def judge(read_table: Reader) -> pd.DataFrame:
    """One row a claim. ``read_table(name)`` gives a result table, or None if it has not been made."""
    claims = [*method.claims(), *classification.claims(read_table), *verification.claims(read_table)]
    return pd.DataFrame(claim.as_row() for claim in claims)
