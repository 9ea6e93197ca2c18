"""Invented results, in which the right verdict is plain."""

import numpy as np
import pandas as pd
import pytest

from seaml_lib.experiments import published
from seaml_lib.experiments.claims import FAILS, HOLDS, UNTESTED, judge

PAIR_METHODS = ["Euclidean", "LDML", "ITML", "DML-eig", "KISSME", "SEA-ITML", "SEAML"]


def results(lead, features=("SIFT", "Attributes", "SIFT + Attributes", "PubFig attributes"), runs=10):
    """Every table, with the adaptive methods about ``lead`` points ahead of the printed level."""
    rng = np.random.default_rng(0)

    def score(method, level):
        return level + {"SEAML": 1.1 * lead, "SEA-ITML": lead}.get(method, 0) + rng.normal(0, 0.01)

    means = pd.DataFrame(
        {"features": name, "method": method, "mean": score(method, 85), "folds": 10}
        for name in features
        for method in PAIR_METHODS
    )
    common = {"features": features[0], "gain": lead, "p": 0.001}
    return dict.fromkeys(["table3", "table4", "table5"], means) | {
        "table2_runs": pd.DataFrame(
            {"dataset": name, "method": method, "run": run, "n_train": size.train, "n_test": size.test}
            | {"accuracy": score(method, published.TABLE2["SEAML"][name])}
            for name, size in published.TABLE1.items()
            for method in published.TABLE2
            for run in range(runs)
        ),
        "ablation": pd.DataFrame(
            common
            | {"solver": "Frobenius", "strength": "tuned", "against": "fixed", "sets": 12, "runs": runs}
            | {"d_max": [5, 50], "adaptive": [90, 90 + min(lead, 0)]}
        ),
        "table3_folds": pd.DataFrame(
            {"features": features[0], "method": method, "fold": fold, "accuracy": score(method, 80)}
            for method in PAIR_METHODS
            for fold in range(10)
        ),
        "ablation_lfw_tuned": pd.DataFrame(
            [common | {"learner": "SEAML", "adaptive": 80 + lead, "fixed": 80}]
        ),
        "fig1": pd.DataFrame(
            {"data": "UMIST", "method": ["ITML", "SEA-ITML"], "mean": [50, 50 + lead], "runs": runs}
        ),
        "delta_rule": pd.DataFrame([common | {"method": "SEAML", "bounds": "adaptive"}]),
        "fig4": pd.DataFrame(
            {"features": features[0], "setting": "untuned", "method": method, "dimension": dimension}
            | {"mean": score(method, 80) + (score(method, -lead) if dimension == 200 else 0)}
            for method in PAIR_METHODS
            for dimension in (100, 200)
        ),
    }


def experimental(tables):
    """The verdicts that depend on result tables."""
    claims = judge(tables.get)
    return claims[~claims["evidence"].isin(["the formula", "one random problem"])]


def test_without_results_only_the_formulas_are_judged():
    assert judge({}.get)["verdict"].tolist()[:3] == [HOLDS, FAILS, HOLDS]
    assert set(experimental({})["verdict"]) == {UNTESTED}


def test_every_claim_can_hold():
    assert set(experimental(results(4))["verdict"]) == {HOLDS}


def test_every_claim_can_fail():
    tables = results(-10)
    tables["fig4"].loc[lambda t: (t["method"] == "SEAML") & (t["dimension"] == 200), "mean"] -= 20
    assert set(experimental(tables)["verdict"]) == {FAILS}


def test_stand_ins_and_few_runs_decide_nothing():
    assert set(experimental(results(4, ["stand-in digits"], runs=2))["verdict"]) == {UNTESTED}


@pytest.mark.parametrize("change", [lambda t: t[t["dataset"] != "letter"], lambda t: t.assign(n_train=400)])
def test_a_partial_or_shrunken_table_2_decides_nothing(change):
    claims = experimental({"table2_runs": change(results(4)["table2_runs"])})
    assert set(claims["verdict"]) == {UNTESTED}


def test_our_features_test_comparisons_but_no_printed_accuracy():
    claims = experimental(results(4, ["our SIFT"])).set_index("claim")
    printed = claims.loc["SEAML and SEA-ITML reach the printed accuracies with SIFT"]
    compared = claims.loc["Adaptive bounds raise ITML's accuracy on LFW"]
    assert printed["verdict"] == UNTESTED
    assert "on our SIFT, SEAML 89.4" in printed["ours"]
    assert (compared["verdict"], compared["evidence"]) == (HOLDS, "LFW, our SIFT")
