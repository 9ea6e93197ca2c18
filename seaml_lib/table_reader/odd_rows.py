"""Rows that would spoil a comparison of methods: those with wild values, and copies."""

import numpy as np
import pandas as pd

from seaml_lib.linalg import Array

WILD = 30  # for normal values this is about 60 standard deviations; skewed ones such as incomes stay below
_FEW_DISTINCT_ROWS = 50


def wild_rows(frame: pd.DataFrame) -> Array:
    """A mask of the rows that hold a wild value: an extreme outlier, such as 999999 for "unknown".

    A column's usual range reaches from its median to 95% of its values. A wild value lies WILD times as far.
    If over 5% of the rows have one, the table has heavy tails and not a few mistakes, so no row is wild.
    """
    numbers = frame.select_dtypes("number")
    distances = (numbers - numbers.median()).abs()
    usual = distances.quantile(0.95, interpolation="lower")
    limits = WILD * usual.where(usual > 0)  # a column that is nearly constant has none
    wild = (distances > limits).any(axis="columns").to_numpy()
    return wild if wild.mean() <= 0.05 else np.zeros_like(wild)


def originals_of(frame: pd.DataFrame) -> Array:
    """A number for each row, which is the same for rows that are exact copies of each other.

    In a table of a few categories, rows agree by chance. Those are no copies: new rows will agree too.
    """
    numbers, distinct = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    if len(distinct) < _FEW_DISTINCT_ROWS and len(frame) * _chance_of_agreeing(frame) >= 1:
        return np.arange(len(frame))
    return numbers


def _chance_of_agreeing(frame: pd.DataFrame) -> float:
    """How often two rows would agree in every feature, if the features were independent."""
    chance = 1.0
    for _, values in frame.items():
        shares = values.value_counts(normalize=True, dropna=False)
        chance *= (shares**2).sum()
    return chance
