"""The claims that rest on the twelve classification sets."""

from collections.abc import Iterator

import pandas as pd

from seaml_lib.experiments import published
from seaml_lib.experiments.claims.verdicts import (
    MARGIN,
    MIN_RUNS,
    NOT_RUN,
    Claim,
    Finding,
    Reader,
    lead_together,
    p_text,
    ranking,
)
from seaml_lib.experiments.classification import LEVEL, average_ranks, mean_accuracies, overall_test

_PRINTED = pd.Series(published.TABLE2["SEAML"])
_ALMOST_EVERY = 10
_LITTLE = 1.0
_SETS = "the 12 sets"
_SIGNIFICANT = f"a positive mean gain, with Wilcoxon's p below {LEVEL} across the sets"


def claims(read_table: Reader) -> Iterator[Claim]:
    scores, ablation = _full_scores(read_table("table2_runs")), _tuned_rows(read_table("ablation"))
    yield Claim(
        "Table 2",
        "SEAML reaches the printed accuracies",
        f"mean {_PRINTED.mean():.2f}",
        f"at most one set is more than {MARGIN} points below its printed number",
        NOT_RUN if scores is None else _accuracies(scores),
    )
    yield Claim(
        "Table 2",
        "SEAML has the best average rank",
        f"{published.TABLE2_AVERAGE_RANK['SEAML']}",
        "its average rank is strictly the lowest",
        NOT_RUN if scores is None else _best_rank(scores),
    )
    yield Claim(
        "Section 5.1",
        "SEAML and SEA-ITML have the two best average ranks",
        "",
        "both rank strictly ahead of every other method",
        NOT_RUN if scores is None else _best_two_ranks(scores),
    )
    yield Claim(
        "Section 5.1",
        "SEAML and SEA-ITML are best or second best on almost every set",
        "",
        f"one of the two is first or second on at least {_ALMOST_EVERY} sets",
        NOT_RUN if scores is None else _top_two(scores),
    )
    for better, worse in (("SEAML", "ITML"), ("SEAML", "LMNN"), ("SEAML", "DML-eig"), ("SEA-ITML", "ITML")):
        yield Claim(
            "Section 5.1",
            f"{better} outperforms {worse} in classification",
            "",
            _SIGNIFICANT,
            NOT_RUN if scores is None else _gain(scores, better, worse),
        )
    yield Claim(
        "Sections 1 and 3.1",
        "Adaptive bounds classify better than fixed ones in SEAML's solver",
        "",
        f"against both fixed rules, tuned equally, at half of the scales or more: {_SIGNIFICANT}",
        NOT_RUN if ablation is None else _adaptive_gain(ablation),
    )
    yield Claim(
        "Section 3.1",
        "Above 2, D_c has little influence on classification",
        "",
        f"tuned SEAML's mean accuracy varies by less than {_LITTLE:g} point over the scales",
        NOT_RUN if ablation is None else _scale_influence(ablation),
    )


def _full_scores(scores: pd.DataFrame | None) -> pd.DataFrame | None:
    """The scores if every cell of Table 2 has enough runs at Table 1's sizes."""
    if scores is None:
        return None
    sizes = {name: summary.train for name, summary in published.TABLE1.items()}
    scores = scores[scores["n_train"] == scores["dataset"].map(sizes)]
    runs = scores.groupby(["dataset", "method"]).size()
    cells = pd.MultiIndex.from_product([list(sizes), list(published.TABLE2)])
    return scores if (runs.reindex(cells, fill_value=0) >= MIN_RUNS).all() else None


def _tuned_rows(table: pd.DataFrame | None) -> pd.DataFrame | None:
    if table is None or table["sets"].min() < len(published.TABLE1) or table["runs"].min() < MIN_RUNS:
        return None
    return table[(table["solver"] == "Frobenius") & (table["strength"] == "tuned")]


def _accuracies(scores: pd.DataFrame) -> Finding:
    ours = mean_accuracies(scores)["SEAML"]
    short = (ours - _PRINTED)[lambda gap: gap < -MARGIN]
    misses = f"; short on {ranking(short)}" if len(short) else ""
    summary = (
        f"mean {ours.mean():.2f}; {len(ours) - len(short)} of {len(ours)} sets within the margin{misses}"
    )
    return Finding(summary, len(short) <= 1, _SETS)


def _ranks(scores: pd.DataFrame) -> pd.Series:
    return average_ranks(scores).set_index("method")["average_rank"].sort_values(kind="stable")


def _best_rank(scores: pd.DataFrame) -> Finding:
    ranks = _ranks(scores)
    return Finding(ranking(ranks, 2), bool(ranks["SEAML"] < ranks.drop("SEAML").min()), _SETS)


def _best_two_ranks(scores: pd.DataFrame) -> Finding:
    ranks = _ranks(scores)
    places = ranks.rank(method="min")
    ours = f"places {places['SEAML']:.0f} and {places['SEA-ITML']:.0f} of {len(ranks)}"
    return Finding(ours, lead_together(-ranks), _SETS)


def _top_two(scores: pd.DataFrame) -> Finding:
    top = mean_accuracies(scores).rank(axis=1, ascending=False, method="min")[["SEAML", "SEA-ITML"]] <= 2
    either = int(top.any(axis=1).sum())
    return Finding(f"one of them on {either} sets ({ranking(top.sum(), 0)})", either >= _ALMOST_EVERY, _SETS)


def _gain(scores: pd.DataFrame, better: str, worse: str) -> Finding:
    test = overall_test(scores, better, worse)
    ours = f"{test['gain']:+.2f} points, ahead on {test['wins']} sets, {p_text(test['p'])}"
    return Finding(ours, test["gain"] > 0 and test["p"] < LEVEL, _SETS)


def _adaptive_gain(rows: pd.DataFrame) -> Finding:
    clear = ((rows["gain"] > 0) & (rows["p"] < LEVEL)).groupby(rows["d_max"]).all()
    spans = [
        f"{part['gain'].min():+.2f} to {part['gain'].max():+.2f} points against {rule}"
        for rule, part in rows.groupby("against", sort=False)
    ]
    ours = f"{'; '.join(spans)}; significant against both at {clear.sum()} of {len(clear)} scales"
    return Finding(ours, bool(clear.mean() >= 0.5), f"{_SETS}, small training parts")


def _scale_influence(rows: pd.DataFrame) -> Finding:
    span = rows["adaptive"].max() - rows["adaptive"].min()
    ours = f"{span:.2f} points, for D_c = D_max from {rows['d_max'].min():g} to {rows['d_max'].max():g}"
    return Finding(ours, bool(span < _LITTLE), f"{_SETS}, small training parts")
