"""What ``what_bounds_do`` says in words must be true of the tables that it wrote."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[2]


def table(name):
    return pd.read_csv(ROOT / f"figures/what_bounds_do/bounds_{name}.csv")


def test_the_predictions_are_those_that_were_written_down_and_they_failed():
    page = (ROOT / "notebooks/studies/what_bounds_do_prediction.md").read_text("utf-8")
    rows = re.findall(r"^\| (\w+) \| ([+-][\d.]+) \| ([+-][\d.]+) \|$", page, re.MULTILINE)
    written = pd.DataFrame(rows, columns=["dataset", "random", "near"]).set_index("dataset").astype(float)
    predicted = table("prediction").pivot(index="dataset", columns="pairs", values="predicted")
    np.testing.assert_allclose(written.reindex_like(predicted), predicted, atol=0.011)
    assert not table("prediction_tests")[["order_right", "sizes_right"]].any(axis=None)


def test_the_rule_is_worth_least_and_tuned_adaptive_bounds_lead_nowhere():
    for _, rows in table("worth").groupby("data"):
        choices = rows[rows["comparison"].str.startswith("choosing")].set_index("comparison")
        assert choices["estimate"].idxmin() == "choosing the rule"
    both = pd.concat([table("worth"), table("contrasts").query("C == 'tuned'")])
    assert both.loc[both["comparison"].str.startswith("adaptive over"), "low"].max() < 0


def test_the_insurance_is_small_on_the_twelve_sets_and_not_measurable_on_lfw():
    large = table("contrasts").query("C == 'large' and comparison == 'adaptive over fixed'")
    low = large.set_index("data")["low"]
    assert low["twelve sets"].min() > 0 > low["LFW, our SIFT"].max()
    assert large["estimate"].max() < 1


def test_ten_times_the_natural_C_is_near_the_best():
    fits = table("factorial").query("rule == 'adaptive'")
    by_factor = fits.pivot(index=["data", "pairs"], columns="factor", values="accuracy")
    assert (by_factor.max(axis=1) - by_factor[10]).max() < 0.5


def test_the_map_has_one_winning_corner_and_loses_beside_loud_noise():
    cells = table("map")
    corner = cells.eval("C == 'large' and pairs == 'random' and clusters > 1 and noise <= 1")
    assert cells.loc[corner, "low"].min() > 1.5 > cells.loc[~corner, "estimate"].max()
    assert cells.query("noise >= 4")["estimate"].max() < 0


def test_the_upper_bounds_give_the_gain_and_a_prior_does_not():
    parts = table("parts").query("noise == 0.5 and C == 'large'").set_index("rule")
    assert parts.loc["adaptive upper only", "estimate"] >= parts.loc["adaptive", "estimate"]
    assert parts.loc["fixed, with a prior", "high"] < 1
