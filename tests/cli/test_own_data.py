"""`seaml compare` and `seaml transform`, from a file to the files that they write."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from seaml_lib import KISSME, load_model, save_model
from seaml_lib.cli import main
from seaml_lib.suite.tables import read_csv

CLASSES = np.array(["=1+1", "<b>x</b>", "$a_b$ $^$", "50%", "NA"])[np.arange(60) % 5]
FEATURES = pd.DataFrame(
    np.random.default_rng(0).normal(size=(60, 3)) + np.outer(np.arange(60) % 5, [4, 0, 0]),
    columns=["<i>a</i>", "$^$", "=c"],
)
TABLE = FEATURES.assign(kind=CLASSES)


def seaml(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_from_a_spreadsheet_to_new_coordinates(tmp_path, capsys):
    file = tmp_path / "it's {my} tablé \U0001f377.csv"
    table = TABLE.copy()
    table.iloc[3, 1] = np.nan
    table.to_csv(file, sep=";", decimal=",", index=False)
    assert (
        seaml("compare", file, "--label", "-1", "--methods", "kissme", "--missing", "impute", "--jobs", 1)
        == 0
    )
    out = tmp_path / f"{file.stem}-comparison"
    printed, page = capsys.readouterr().out, (out / "report.html").read_text("utf-8")
    for text in (printed, page):
        assert "decimal commas" in text and "beats Euclidean distance" in text
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>x" not in page and page.count("<img") == 3
    assert ",=1+1" not in (out / "embedding.csv").read_text("utf-8")
    assert list(read_csv(out / "scores.csv").folds) == [10, 10, 10]

    table.iloc[:, ::-1].to_csv("new.csv", index=False)
    assert seaml("transform", out / "model.npz", "new.csv") == 0
    result = read_csv("new-transformed.csv")
    assert list(result.kind) == list(CLASSES)
    np.testing.assert_allclose(result.iloc[:, 1:], load_model(out / "model.npz").transform(table.iloc[:, :3]))


def test_verification(tmp_path):
    names = np.array([f"photo {i}" for i in range(60)])
    FEATURES.assign(name=names, day=np.arange(60) // 10).to_csv("rows.csv", index=False)
    first, second = np.triu_indices(60, 1)
    pairs = pd.DataFrame(
        {"one": names[first], "two": names[second], "same": CLASSES[first] == CLASSES[second]}
    )
    pairs.to_csv("pairs.csv", index=False)
    options = ["--pairs", "pairs.csv", "--id-column", "name"]
    assert (
        seaml(
            "compare",
            "rows.csv",
            *options,
            "--group",
            "day",
            "--methods",
            "LDML",
            "--out",
            "out",
            "--jobs",
            1,
        )
        == 0
    )
    assert (tmp_path / "out/pair_distances.png").is_file()
    pairs.iloc[:, :2].to_csv("pairs.csv", index=False)
    assert seaml("transform", "out/model.npz", "rows.csv", *options, "--out", "decided.csv") == 0
    decided = read_csv("decided.csv")
    assert list(decided["second"]) == list(pairs.two)
    assert (decided.similar == pairs.same).mean() > 0.9  # always "no" would score 0.81
    assert seaml("transform", "out/model.npz", "rows.csv") == 0
    assert list(read_csv("rows-transformed.csv").columns[:3]) == ["name", "day", "z0"]


@pytest.mark.parametrize("named", [True, False])
def test_transform_takes_columns_in_order_where_names_are_lacking(named):
    model = KISSME(random_state=0).fit(FEATURES if named else FEATURES.to_numpy(), CLASSES)
    save_model(model, "model.npz")
    FEATURES.to_csv("new.csv", index=False, header=not named)
    assert seaml("transform", "model.npz", "new.csv") == 0
    np.testing.assert_allclose(read_csv("new-transformed.csv"), FEATURES.to_numpy() @ model.components_.T)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare table.csv", "--label"),
        ("compare absent.csv --label kind", "absent.csv: cannot be opened"),
        ("compare table.csv --label knid", "no column 'knid'"),
        ("compare table.csv --label kind --methods PCA", "Choose from: SEAML"),
        ("compare table.csv --label kind --folds 1", "folds must be at least 2"),
        ("compare table.csv --label kind --out table.csv", "is a file"),
        ("compare scores.csv --label kind --out .", "would replace the input"),
        ("transform table.csv table.csv", "table.csv is cut off or damaged"),
        ("transform model.npz table.csv --out table.csv", "would replace the input"),
        ("transform model.npz scores.csv", "no column '=c'"),
        ("transform model.npz table.csv --pairs table.csv", "no threshold"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(tmp_path, capsys, arguments, message):
    TABLE.to_csv("table.csv", index=False)
    TABLE.drop(columns="=c").to_csv("scores.csv", index=False)
    save_model(KISSME().fit(FEATURES, CLASSES), "model.npz")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert seaml(*arguments.split()) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("first", "options", "usual"),
    [(SimpleImputer(strategy="median"), [], "median"), (StandardScaler(), ["--missing", "impute"], "mean")],
)
def test_a_gap_is_filled_from_the_training_rows_even_in_a_single_row(first, options, usual):
    model = make_pipeline("passthrough", first, KISSME(random_state=0)).fit(FEATURES, CLASSES)
    save_model(model, "model.npz")
    row = FEATURES.head(1).assign(**{"$^$": np.nan})
    row.to_csv("one.csv", index=False)
    assert seaml("transform", "model.npz", "one.csv", *options) == 0
    expected = model.transform(row.fillna(FEATURES.agg(usual)))
    np.testing.assert_allclose(read_csv("one-transformed.csv"), expected)


def test_the_output_is_not_named_as_another_format(capsys):
    assert seaml("transform", "model.npz", "one.csv", "--out", "result.xlsx") == 1
    assert ".csv name" in capsys.readouterr().err
