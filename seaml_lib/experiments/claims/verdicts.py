"""What a claim and a finding consist of."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

HOLDS, FAILS, UNTESTED = "holds", "does not hold", "could not be tested"
MARGIN = 1.5  # points by which a replicated accuracy may fall short of the printed one
MIN_RUNS = 10

Reader = Callable[[str], pd.DataFrame | None]


class Finding(NamedTuple):
    """Our figure, whether it meets the rule (None: untested), and the data that it rests on."""

    ours: str
    holds: bool | None = None
    evidence: str = ""


NOT_RUN = Finding("no full-protocol results")


class Claim(NamedTuple):
    """Where the paper says what, the number that it gives, and the rule under which we say that it holds."""

    source: str
    claim: str
    published: str
    rule: str
    finding: Finding

    def as_row(self) -> dict[str, str]:
        ours, holds, evidence = self.finding
        return {
            "source": self.source,
            "claim": self.claim,
            "published": self.published,
            "ours": ours,
            "verdict": UNTESTED if holds is None else HOLDS if holds else FAILS,
            "evidence": evidence,
            "rule": self.rule,
        }


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def ranking(values: pd.Series, digits: int = 1) -> str:
    return ", ".join(f"{name} {value:.{digits}f}" for name, value in values.items())


def lead_together(scores: pd.Series) -> bool:
    """Whether SEAML and SEA-ITML both score strictly higher than every other method."""
    pair = ["SEAML", "SEA-ITML"]
    return bool(scores[pair].min() > scores.drop(pair).max())
