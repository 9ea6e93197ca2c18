"""The claims that rest on face verification.

A printed accuracy can be tested only on the features that it was printed for. A comparison of methods is
tested on those too where they are at hand, and otherwise on our SIFT features of the same LFW pairs.
"""

from collections.abc import Callable, Iterator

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
from seaml_lib.experiments.classification import LEVEL
from seaml_lib.experiments.significance import corrected_t_test

_EVIDENCE = {
    "SIFT": "LFW, the authors' SIFT",
    "our SIFT": "LFW, our SIFT",
    "Attributes": "LFW, the authors' attributes",
    "SIFT + Attributes": "LFW, the authors' SIFT and attributes",
    "PubFig attributes": "PubFig, the authors' attributes",
}
_SIFT = ("SIFT", "our SIFT")
_FOLDS = published.LFW_SIZE["folds"]
_UNAVAILABLE = "the authors' features were not available"
_SIGNIFICANT = f"a positive gain, with the corrected t-test's p below {LEVEL}"
_BOTH_LEAD = "both have a higher mean than every other method that we run"
_SLIGHT_DROP = 1.0

Test = Callable[[pd.DataFrame], tuple[str, bool]]


def claims(read_table: Reader) -> Iterator[Claim]:
    yield from _printed_accuracies(read_table)
    sift, attributes, pubfig = published.TABLE3["SIFT"], published.TABLE3["Attributes"], published.TABLE5

    def on(table: str, test: Test, features: tuple[str, ...] = _SIFT) -> Finding:
        return _apply(test, read_table(table), features)

    yield Claim(
        "Fig. 1",
        "On pose manifolds, SEA-ITML verifies more views of a person than ITML",
        "a sketch",
        "it accepts a larger share of held-out same-person pairs without a false match",
        _pose_reach(read_table("fig1")),
    )
    yield Claim(
        "Table 3",
        "With SIFT, SEAML and SEA-ITML beat all other metric learners",
        _leaders({name: score.mean for name, score in sift.items()}),
        f"{_BOTH_LEAD}, all tuned alike",
        on("table3", _both_lead),
    )
    yield Claim(
        "Section 1",
        "Adaptive bounds raise ITML's accuracy on LFW",
        f"{sift['ITML'].mean} to {sift['SEA-ITML'].mean}",
        f"{_SIGNIFICANT}, both tuned alike",
        on("table3_folds", _sea_itml_gain),
    )
    yield Claim(
        "Sections 1 and 3.1",
        "Adaptive bounds verify better than fixed ones in SEAML's solver",
        "",
        f"{_SIGNIFICANT}, both tuned alike",
        on("ablation_lfw_tuned", _adaptive_gain),
    )
    yield Claim(
        "Section 4",
        "The two-step rule improves verification by more than 1%",
        f"over {published.DELTA_RULE_GAIN:g} point",
        "SEAML gains that much over a plain threshold at one scale or more",
        on("delta_rule", _delta_gain),
    )
    yield Claim(
        "Fig. 4",
        "SEAML is best at every PCA dimension",
        "",
        "its mean is the highest at each dimension, with the paper's settings",
        on("fig4", _best_everywhere),
    )
    yield Claim(
        "Fig. 4",
        f"SEAML loses little at {published.FIG4_LAST_DIMENSION} dimensions",
        f"{published.FIG4_SEAML_DROP} below its peak",
        f"it ends at most {_SLIGHT_DROP:g} point below its peak, with the paper's settings",
        on("fig4", _slight_drop),
    )
    yield Claim(
        "Fig. 4",
        "SEAML is more robust to the dimension than ITML, LDML and DML-eig",
        "peaks: " + ranking(pd.Series(published.FIG4_BEST_DIMENSION), 0),
        "it falls least from its peak to the last dimension, with the paper's settings",
        on("fig4", _most_robust),
    )
    yield Claim(
        "Table 3",
        "With attributes, SEAML and SEA-ITML beat all other metric learners",
        _leaders({name: score.mean for name, score in attributes.items()}),
        _BOTH_LEAD,
        on("table3", _both_lead, ("Attributes",)),
    )
    yield Claim(
        "Table 5",
        "On PubFig, SEAML and SEA-ITML are the best two methods",
        _leaders(pubfig),
        _BOTH_LEAD,
        on("table5", _both_lead, ("PubFig attributes",)),
    )
    yield Claim(
        "Section 1",
        "Adaptive bounds raise ITML's accuracy on PubFig",
        f"{pubfig['ITML']} to {pubfig['SEA-ITML']}",
        f"a gain of more than {MARGIN} points",
        on("table5", _pubfig_gain, ("PubFig attributes",)),
    )


def _printed_accuracies(read_table: Reader) -> Iterator[Claim]:
    cases = [
        (3, "SIFT", "our SIFT", {name: score.mean for name, score in published.TABLE3["SIFT"].items()}),
        (
            3,
            "Attributes",
            "binarised attributes",
            {name: score.mean for name, score in published.TABLE3["Attributes"].items()},
        ),
        (
            4,
            "SIFT + Attributes",
            "our SIFT + our LBP",
            {name: score.mean for name, (_, score) in published.TABLE4.items()},
        ),
        (5, "PubFig attributes", "", published.TABLE5),
    ]
    for number, features, substitute, scores in cases:
        table, printed = read_table(f"table{number}"), pd.Series(scores)[["SEAML", "SEA-ITML"]]
        finding = NOT_RUN if table is None else Finding(_UNAVAILABLE)
        if (rows := _rows(table, features)) is not None:
            ours = _means(rows).reindex(printed.index)
            finding = Finding(ranking(ours), bool((ours >= printed - MARGIN).all()), _EVIDENCE[features])
        elif (rows := _rows(table, substitute)) is not None:
            ours = _means(rows).reindex(printed.index)
            finding = Finding(f"{_UNAVAILABLE}; on {substitute}, {ranking(ours)}")
        yield Claim(
            f"Table {number}",
            f"SEAML and SEA-ITML reach the printed accuracies with {features}",
            ranking(printed),
            f"on the same features, neither is more than {MARGIN} points below its printed number",
            finding,
        )


def _pose_reach(table: pd.DataFrame | None) -> Finding:
    rows = None if table is None else table[(table["data"] == "UMIST") & (table["runs"] >= MIN_RUNS)]
    if rows is None or rows.empty:
        return NOT_RUN
    reach = _means(rows)
    return Finding(f"percent accepted: {ranking(reach)}", bool(reach["SEA-ITML"] > reach["ITML"]), "UMIST")


def _rows(table: pd.DataFrame | None, features: str) -> pd.DataFrame | None:
    """The results on these features over all ten folds, or None. No stand-in bears one of their names."""
    if table is None:
        return None
    rows = table[table["features"] == features]
    if "folds" in rows:
        rows = rows[rows["folds"] == _FOLDS]
    return rows if len(rows) else None


def _apply(test: Test, table: pd.DataFrame | None, choices: tuple[str, ...]) -> Finding:
    for features in choices:
        if (rows := _rows(table, features)) is not None:
            return Finding(*test(rows), _EVIDENCE[features])
    return NOT_RUN if table is None or choices == _SIFT else Finding(_UNAVAILABLE)


def _means(rows: pd.DataFrame) -> pd.Series:
    return rows.set_index("method")["mean"].sort_values(ascending=False, kind="stable")


def _leaders(scores: dict[str, float]) -> str:
    return ranking(pd.Series(scores).nlargest(3))


def _both_lead(rows: pd.DataFrame) -> tuple[str, bool]:
    return ranking(_means(rows)), lead_together(_means(rows))


def _pubfig_gain(rows: pd.DataFrame) -> tuple[str, bool]:
    fixed, adaptive = _means(rows)[["ITML", "SEA-ITML"]]
    return f"{fixed:.1f} to {adaptive:.1f}", adaptive - fixed > MARGIN


def _sea_itml_gain(rows: pd.DataFrame) -> tuple[str, bool]:
    folds = rows.pivot(index="fold", columns="method", values="accuracy")
    gains = folds["SEA-ITML"] - folds["ITML"]
    p = corrected_t_test(gains, 1 / (_FOLDS - 1))[1]
    ours = f"{folds['ITML'].mean():.2f} to {folds['SEA-ITML'].mean():.2f}, {p_text(p)}"
    return ours, bool(gains.mean() > 0 and p < LEVEL)


def _adaptive_gain(rows: pd.DataFrame) -> tuple[str, bool]:
    row = rows[rows["learner"] == "SEAML"].iloc[0]
    ours = f"adaptive {row['adaptive']:.1f}, fixed {row['fixed']:.1f}, {p_text(row['p'])}"
    return ours, bool(row["gain"] > 0 and row["p"] < LEVEL)


def _delta_gain(rows: pd.DataFrame) -> tuple[str, bool]:
    gains = rows.loc[(rows["method"] == "SEAML") & (rows["bounds"] == "adaptive"), "gain"]
    ours = f"{gains.min():+.2f} to {gains.max():+.2f} points over {len(gains)} scales"
    return ours, bool(gains.max() > published.DELTA_RULE_GAIN)


def _curves(rows: pd.DataFrame) -> pd.DataFrame:
    curves = rows[rows["setting"] == "untuned"].pivot(index="dimension", columns="method", values="mean")
    return curves[list(published.FIG4_BEST_DIMENSION)]


def _best_everywhere(rows: pd.DataFrame) -> tuple[str, bool]:
    curves = _curves(rows)
    best = curves["SEAML"] > curves.drop(columns="SEAML").max(axis=1)
    return f"best at {best.sum()} of {len(best)} dimensions", bool(best.all())


def _slight_drop(rows: pd.DataFrame) -> tuple[str, bool]:
    curve = _curves(rows)["SEAML"]
    drop = curve.max() - curve.iloc[-1]
    return f"{drop:.1f} below its peak, which is at {curve.idxmax()}", bool(drop <= _SLIGHT_DROP)


def _most_robust(rows: pd.DataFrame) -> tuple[str, bool]:
    curves = _curves(rows)
    drops = (curves.max() - curves.iloc[-1]).sort_values(kind="stable")
    return f"falls: {ranking(drops)}", bool(drops["SEAML"] < drops.drop("SEAML").min())
