import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from seaml_lib.cli import main
from seaml_lib.datasets import load_dataset
from seaml_lib.experiments.own_table import MAX_FEATURES, load_own_tables
from seaml_lib.experiments.splits import make_split, protocol_for, score_split, split_rows

WINE = load_wine(as_frame=True).frame.rename(columns={"target": "kind"})
NCA = "sklearn.neighbors:NeighborhoodComponentsAnalysis"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def own(frame, **options):
    frame.to_csv("mine.csv", index=False)
    return load_own_tables(["wine", "mine.csv:kind"], options)["mine.csv:kind"]


def noise(n_rows, n_features=5):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, n_features))).add_prefix("x")
    return frame.assign(kind=rng.choice(["a", "b"], n_rows))


def mean_accuracy(protocol):
    return np.mean([score_split(protocol, None, seed)["accuracy"] for seed in range(10)])


def test_a_file_that_holds_wine_scores_as_wine_does():
    expected = score_split(protocol_for(load_dataset("wine")), None, seed=3)
    assert score_split(own(WINE).protocol, None, seed=3) == expected


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_copies_do_not_flatter_the_score(jitter):
    frame = pd.concat([noise(100)] * 3)
    frame.iloc[:, :5] += np.random.default_rng(1).normal(0, jitter, (300, 5))
    table = own(frame)
    assert mean_accuracy(table.protocol) < 62
    assert "stay on one side" in table.summary


def test_the_rows_of_a_subject_and_their_copies_elsewhere_stay_together():
    frame = noise(120).assign(patient=np.arange(120) // 3)
    frame.iloc[3, :5] = frame.iloc[0, :5]
    protocol = own(frame, group="patient").protocol
    for seed in range(10):
        train, test = split_rows(protocol, seed)
        assert sorted([*train, *test]) == list(range(120))
        assert set(train // 3).isdisjoint(test // 3)
        assert (0 in train) == (3 in train)


def test_gaps_are_filled_from_the_training_part_alone():
    frame = WINE.copy()
    frame.loc[::7, "ash"] = np.nan
    protocol = own(frame, missing="impute").protocol
    train, test = split_rows(protocol, seed=0)
    spoilt = protocol.X.copy()
    spoilt[test] += 100
    clean = make_split(protocol, seed=0).X_train
    np.testing.assert_array_equal(make_split(protocol._replace(X=spoilt), seed=0).X_train, clean)
    was_missing = np.isnan(protocol.X[train, 2])
    assert was_missing.any()
    assert clean[was_missing, 2] == pytest.approx(np.median(clean[~was_missing, 2]))


@pytest.mark.parametrize("numbers", [["ash", "hue"], []])
def test_categories_become_zeros_and_ones_that_are_not_scaled(numbers):
    frame = WINE[[*numbers, "kind"]].copy()
    frame.insert(0, "cellar", np.where(WINE["proline"] > 1200, "deep", "shallow"))
    X = make_split(own(frame).protocol, seed=0).X_train
    assert X[:, : len(numbers)].std(axis=0) == pytest.approx([1] * len(numbers))
    assert X.shape[1] == len(numbers) + 2
    assert set(X[:, -2:].flat) == {0, 1}


def test_a_wild_row_and_a_class_of_one_are_left_out_and_counted():
    frame = WINE.copy()
    frame.loc[0, "ash"] = -99_999
    frame.loc[1, "kind"] = 7
    table = own(frame)
    np.testing.assert_array_equal(table.protocol.X, WINE.drop(columns="kind")[2:])
    assert "rest of its column: 1." in table.summary
    assert "too small to split: 1." in table.summary


def test_many_small_classes_can_be_split():
    protocol = own(noise(40).assign(kind=[f"person {row // 2}" for row in range(40)])).protocol
    split = make_split(protocol, seed=0)
    assert sorted(split.y_train) == sorted(split.y_test) == list(range(20))


@pytest.mark.parametrize(("n_rows", "kept"), [(200, MAX_FEATURES), (30, 20)])
def test_a_wide_table_is_reduced(n_rows, kept):
    protocol = own(noise(n_rows, n_features=120)).protocol
    assert make_split(protocol, seed=0).X_test.shape[1] == kept


def test_a_name_cannot_be_taken_for_another_sets(tmp_path):
    (tmp_path / "old").mkdir()
    for path in ("iris", "a.csv", "old/a.csv", "old/b.csv"):
        WINE.rename(columns={"kind": "grape: kind"}).to_csv(path, index=False)
    texts = ["iris:last", "a.csv:last", "old/a.csv:last", "old/b.csv:grape: kind"]
    names = [table.name for table in load_own_tables(texts, {}).values()]
    assert names == [*texts[:3], "b.csv"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("mine.csv", {}, "as in mine.csv:COLUMN"),
        ("absent.csv:kind", {}, "no file 'absent.csv'"),
        ("wnie", {}, "no data set named 'wnie'"),
        ("mine.csv:grape", {}, "no column 'grape'.*table_options"),
        ("mine.csv:alcohol", {}, "two classes or more"),
        ("mine.csv:kind", {"ignor": ["ash"]}, "table_options must be one of"),
    ],
)
def test_bad_input_is_refused_with_its_cause(text, options, message):
    WINE.to_csv("mine.csv", index=False)
    with pytest.raises(ValueError, match=message):
        load_own_tables([text], options)


@pytest.mark.slow
def test_table_2_of_a_users_table_and_method_says_only_what_is_true_of_it(tmp_path):
    name = "=my_$x$ 5%.csv"
    WINE.to_csv(name, index=False)
    values = {"datasets": f"wine,{name}:kind", "runs": "2", "methods": "Euclidean,SEAML", "profile": "paper"}
    parameters = [word for item in values.items() for word in ("-p", *item)]
    assert main(["run", "table2", *parameters, "-p", "extra_methods", f"NCA={NCA}", "--out", "out"]) == 0

    means = pd.read_csv("out/table2.csv").pivot(index="method", columns="dataset", values="mean")
    assert means[f"'{name}"].tolist() == means["wine"].tolist()
    page = (tmp_path / "out/table2.md").read_text("utf-8")
    assert "training part: SEAML. Random splits of each set: 2." in page
    assert "no tuning by us: NCA." in page
    assert "brackets" not in page
    assert "**" in page
    assert r"=my\_\$x\$ 5\%.csv" in (tmp_path / "out/table2.tex").read_text("utf-8")
    assert "my_" not in (tmp_path / "out/records/table2.csv").read_text("utf-8")
