"""Columns that number the rows or name subjects are no features, and measurements are."""

import numpy as np
import pandas as pd
import pytest

from seaml_lib import load_table

N = 150
COUNT = np.arange(1, N + 1)
RNG = np.random.default_rng(0)
SORTED_NOISE = pd.DataFrame({"size": RNG.normal(size=N), "kind": np.arange(N) // 50})

NUMBERINGS = {
    "from 1": COUNT,
    "two rows deleted": np.delete(np.arange(1, N + 3), [17, 90]),
    "a third deleted": np.sort(RNG.choice(225, N, replace=False)),
    "in tens": 1000 + 10 * COUNT,
    "downwards": COUNT[::-1],
    "a block for each class": COUNT + 1000 * SORTED_NOISE["kind"],
    "shuffled": RNG.permutation(COUNT),
    "as floats": COUNT * 1.0,
    "with a gap": np.where(COUNT == 9, np.nan, COUNT),
    "one entered twice": np.where(COUNT == 9, 8, COUNT),
    "shuffled, three entered twice": np.random.default_rng(1).permutation(np.r_[1:148, 1:4]),
    "a sample of a longer table": np.random.default_rng(1).choice(450, N, replace=False),
}


@pytest.mark.parametrize("numbering", NUMBERINGS)
def test_a_column_that_numbers_the_rows_is_no_feature(write, numbering):
    table = load_table(write(SORTED_NOISE.assign(visit=NUMBERINGS[numbering]).to_csv(index=False)), "kind")
    assert (table.feature_names, table.id_column) == (["size"], "visit")


@pytest.mark.parametrize("heading", ["Sample Number", "S.No", "X", "...1", "SampleID", "patientId"])
def test_its_heading_does_not_matter_but_features_does(write, heading):
    path = write(SORTED_NOISE.assign(name=[f"n{i}" for i in COUNT], **{heading: COUNT}).to_csv(index=False))
    assert load_table(path, "kind", id_column="name").feature_names == ["size"]
    assert load_table(path, "kind", id_column="name", features=["size", heading]).X.shape == (N, 2)


def test_a_column_named_as_an_id_need_not_count(write):
    path = write(SORTED_NOISE.assign(sample_id=RNG.choice(10**6, N, replace=False)).to_csv(index=False))
    assert load_table(path, "kind").feature_names == ["size"]


@pytest.mark.parametrize(
    "values",
    [COUNT**2, np.roll(COUNT**2, 3), COUNT % 100, COUNT - COUNT // 10],
    ids=["sorted", "three rows moved", "starting again", "a tenth entered twice"],
)
def test_sorted_whole_numbers_that_may_be_measured_are_refused(write, values):
    path = write(SORTED_NOISE.assign(pay=values).to_csv(index=False))
    with pytest.raises(ValueError, match=r"sorted by column 'pay'.*--id-column.*--features"):
        load_table(path, "kind")


@pytest.mark.parametrize(
    "values",
    [
        RNG.choice(10**5, N, replace=False),
        RNG.integers(18, 80, N),
        10 * SORTED_NOISE["kind"] + RNG.integers(10, size=N),
        np.array(["north", "south", "east", "west", "sea", "air"])[np.arange(N) // 25],
        np.sort(SORTED_NOISE["size"]),
        COUNT % 10,
    ],
    ids=[
        "all different",
        "ages",
        "a count that tells the class",
        "six categories that tell it",
        "sorted",
        "doses",
    ],
)
def test_measurements_and_categories_stay_features(write, values):
    table = load_table(write(SORTED_NOISE.assign(other=values).to_csv(index=False)), "kind")
    assert list(table.frame) == ["size", "other"]


def patients(names, labels):
    """40 patients, each with six near-equal rows and one label."""
    patient = np.arange(240) // 6
    size = RNG.normal(size=40)[patient] + RNG.normal(scale=0.01, size=240)
    return pd.DataFrame({"patient": names[patient], "size": size, "kind": labels[patient]})


NAMES = np.array([f"P{i}" for i in range(40)])
LABELS = RNG.integers(2, size=40)
SUBJECTS = {
    "named": patients(NAMES, LABELS),
    "named, shuffled": patients(NAMES, LABELS).sample(frac=1, random_state=0),
    "named, some change class": patients(NAMES, LABELS).assign(
        kind=lambda rows: rows.kind ^ (rows.index % 80 == 0)
    ),
    "numbered, sorted by class": patients(np.arange(40), np.sort(LABELS)),
    "numbered, shuffled": patients(np.arange(40), LABELS).sample(frac=1, random_state=0),
    "numbered by class, shuffled": patients(np.arange(40), np.sort(LABELS)).sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("subjects", SUBJECTS)
def test_a_column_that_names_subjects_is_refused_until_its_role_is_given(write, subjects):
    path = write(SUBJECTS[subjects].to_csv(index=False))
    with pytest.raises(ValueError, match=r"'patient' seems to name subjects.*--group.*--categories"):
        load_table(path, "kind")
    assert load_table(path, "kind", group="patient").feature_names == ["size"]
    assert load_table(path, "kind", categories="patient").X.shape == (240, 41)
