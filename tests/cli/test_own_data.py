"""`seaml compare`, `transform` and `predict`, from a file to the files that they write."""

import html
import re
import shlex
from dataclasses import fields
from inspect import signature
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from seaml_lib import KISSME, NeighbourPipeline, load_model, load_table, save_model
from seaml_lib.cli import main
from seaml_lib.cli.own_data import Reading, compare
from seaml_lib.own_data import scoring
from seaml_lib.own_data.apply import predict_table
from seaml_lib.own_data.outputs import RECEIPTS
from seaml_lib.own_data.problem import read_problem
from seaml_lib.own_data.report import file_names
from seaml_lib.publishing.tables import read_csv
from seaml_lib.suite.notebooks import find_notebook

CLASSES = np.array(["=1+1", "<b>x</b>", "$a_b$ $^$", "50%", "None"])[np.arange(60) % 5]
FEATURES = pd.DataFrame(
    np.random.default_rng(0).normal(size=(60, 3)) + np.outer(np.arange(60) % 5, [4, 0, 0]),
    columns=["<i>a</i>", "$^$", "=c"],
)
TABLE = FEATURES.assign(kind=CLASSES)


def seaml(*arguments):
    return main([str(argument) for argument in arguments])


def run_the_reports_command(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    program, *arguments = shlex.split(html.unescape(re.search("<code>(.*)</code>", page)[1]))
    assert program == "seaml"
    return main(arguments)


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_from_a_spreadsheet_to_a_report_and_to_new_rows(tmp_path, capsys):
    file = tmp_path / "it's {my} tablé \U0001f377.csv"
    table = FEATURES.assign(site=["=2+2", "<u>y"] * 30, kind=CLASSES).head(54)
    table = table[(table.kind != "None") | (table.index < 20)]
    table.iloc[3, 1] = np.nan
    table.to_csv(file, sep=";", decimal=",", index=False)
    assert (
        seaml("compare", file, "--label", "-1", "--methods", "kissme", "--missing", "impute", "--jobs", 1)
        == 0
    )
    out = tmp_path / f"{file.stem}-comparison"
    printed, page = capsys.readouterr().out, (out / "report.html").read_text("utf-8")
    answer = printed.splitlines()[0]
    assert answer.startswith("Use ") and f'<p class="verdict">{answer}</p>' in html.unescape(page)
    assert {path.name for path in out.iterdir()} == {RECEIPTS, *file_names(has_pairs=False)}
    for text in (printed, page):
        assert "decimal commas" in text
        assert "Majority class" in text and "Logistic regression" in text and "holds categories" in text
        assert "are balanced accuracy" in text and "recall" in text
    assert "&lt;u&gt;y" in page and "<u>" not in page
    confusion = read_csv(out / "confusion.csv").set_index("class")
    assert confusion.drop(columns="recall").sum(axis=1).to_dict() == table.kind.value_counts().to_dict()
    assert read_csv(out / "references.csv").balanced_accuracy[1] == 20
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>x" not in page and page.count("<img") == 3
    assert ",=1+1" not in (out / "embedding.csv").read_text("utf-8")
    assert list(read_csv(out / "scores.csv").folds) == [10, 10, 10]

    assert run_the_reports_command(out) == 0
    assert len(read_csv(f"{file.stem}-predicted.csv")) == len(table)
    check_the_models_on_new_rows(out, table)


def check_the_models_on_new_rows(out, table):
    table.iloc[:, ::-1].to_csv("new.csv", index=False)
    assert seaml("transform", out / "model.npz", "new.csv") == 0
    result, rows = read_csv("new-transformed.csv"), table.drop(columns="kind")
    assert list(result.kind) == list(table.kind)
    np.testing.assert_allclose(result.iloc[:, 1:], load_model(out / "model.npz").transform(rows))
    assert seaml("predict", out / "model.npz", "new.csv") == 0
    result = read_csv("new-predicted.csv")
    assert list(result.columns[:6]) == [*table.columns[::-1], "predicted"]
    assert list(result.predicted) == list(load_model(out / "model.npz").predict(rows))
    assert list(result.nearest_1) == list(range(len(table)))
    assert "\n=2" not in Path("new-predicted.csv").read_text("utf-8")
    by_regression = predict_table(out / "logistic.npz", "new.csv")
    assert (
        by_regression.predicted == by_regression.kind
    ).mean() > 0.6 and by_regression.probability.max() < 1


def test_every_reading_option_is_a_flag_and_a_parameter_of_the_notebook():
    options = set(signature(load_table).parameters) - {"path"}
    assert options <= {*signature(compare).parameters, *(each.name for each in fields(Reading))}
    assert options <= set(find_notebook("your_own_data").defaults)


@pytest.fixture
def birds():
    """150 rows with gaps and categories. A model of the first 100 is in birds.npz."""
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=150)
    frame = pd.DataFrame({"island": np.array(["Dream", "Côte", "=1+1"])[kind + rng.integers(2, size=150)]})
    frame = frame.assign(mass=rng.normal(4000 + 300 * kind, 300), bill=rng.normal(40, 3, 150))
    frame = frame.mask(rng.random(frame.shape) < 0.05).assign(kind=np.array(["a", "b"])[kind])
    frame[:100].to_csv("birds.csv", index=False)
    problem = read_problem("birds.csv", label="kind", missing="impute")
    save_model(scoring.fit_model(problem, "KISSME"), "birds.npz")
    return frame


def test_predictions_are_those_of_the_pipeline_built_by_hand(birds):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["mass", "bill"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["island"]),
    )
    by_hand = make_pipeline(columns, KISSME(random_state=0), KNeighborsClassifier(3))
    by_hand.fit(birds[:100], birds.kind[:100])
    birds[100:].to_csv("new.csv", index=False)
    result = predict_table("birds.npz", "new.csv")
    assert list(result.predicted) == list(by_hand.predict(birds[100:]))
    np.testing.assert_allclose(result.vote_share, by_hand.predict_proba(birds[100:]).max(axis=1))
    distances = by_hand[-1].kneighbors(mapped := by_hand[:-1].transform(birds[100:]))[0][:, 0]
    nearest = by_hand[:-1].transform(birds.iloc[result.nearest_1.astype(int)])
    np.testing.assert_allclose(np.linalg.norm(mapped - nearest, axis=1), distances, atol=1e-6)


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("spelling", ["Côte", "CÔTE", " cote ", "Co\u0302te"])
def test_one_new_row_in_any_spelling(birds, tmp_path, spelling):
    (tmp_path / "one.csv").write_text(f"predicted,Bill,mass,island\nx,,4100,{spelling}\n", "utf-8")
    row = pd.DataFrame({"island": ["Côte"], "mass": [4100], "bill": [np.nan]})
    result = predict_table("birds.npz", "one.csv")
    assert (result.predicted[0], result.new_predicted[0]) == ("x", load_model("birds.npz").predict(row)[0])
    assert result.new_nearest_1[0] == str(load_model("birds.npz").nearest_rows(row)[0, 0])


@pytest.mark.filterwarnings("always")
@pytest.mark.parametrize("command", ["predict", "transform"])
def test_an_unknown_category_is_named_and_a_typo_is_refused(birds, tmp_path, capsys, command):
    (tmp_path / "new.csv").write_text("island,mass,bill\nAtlantis,4100,40\n,4000,41\n")
    assert seaml(command, "birds.npz", "new.csv", "--out", "out.csv") == 0
    assert re.search("warning: Column 'island'.*'Atlantis'", capsys.readouterr().err)
    assert len(read_csv("out.csv")) == 2
    (tmp_path / "new.csv").write_text("island,mass,bill\nDream,12a,40\n")
    assert seaml(command, "birds.npz", "new.csv") == 1
    assert "'12a' in row 2, column 'mass'" in capsys.readouterr().err


@pytest.mark.parametrize("mass", [4e6, 1e200])
def test_wild_new_rows_are_named_and_change_no_other_prediction(birds, mass):
    model, rows = load_model("birds.npz"), birds.drop(columns="kind")
    with pytest.warns(UserWarning, match=r"300 row.* far outside the training rows: \[150, 151"):
        found = model.nearest_rows(pd.concat([rows, *[rows.assign(mass=mass)] * 2]))
    np.testing.assert_array_equal(found[:150], model.nearest_rows(rows))


def test_predict_copies_the_cells_as_they_are_written(birds, tmp_path):
    (tmp_path / "new.csv").write_text("island;mass;bill;tilt\n=1+1;4100;40,5;-1,5\n")
    assert seaml("predict", "birds.npz", "new.csv") == 0
    assert """\n'=1+1,4100,"40,5","-1,5",""" in (tmp_path / "new-predicted.csv").read_text()


def test_verification(tmp_path):
    names = np.array([f"photo {i}" for i in range(60)])
    FEATURES.assign(name=names, day=np.arange(60) // 10, camera=["a", "b"] * 30).to_csv(
        "rows.csv", index=False
    )
    first, second = np.triu_indices(60, 1)
    pairs = pd.DataFrame(
        {"one": names[first], "two": names[second], "same": CLASSES[first] == CLASSES[second]}
    )
    pairs.to_csv("pairs.csv", index=False)
    options = ["--pairs", "pairs.csv", "--id-column", "name"]
    protocol = ["--group", "day", "--methods", "LDML", "--jobs", 1]
    assert seaml("compare", "rows.csv", *options, *protocol, "--out", "out") == 0
    assert {path.name for path in Path("out").iterdir()} == {RECEIPTS, *file_names(has_pairs=True)}
    assert run_the_reports_command("out") == 0
    pairs.iloc[:, :2].to_csv("pairs.csv", index=False)
    assert seaml("transform", "out/model.npz", "rows.csv", *options, "--out", "decided.csv") == 0
    decided = read_csv("decided.csv")
    assert list(decided["second"]) == list(pairs.two)
    assert (decided.similar == pairs.same).mean() > 0.9  # always "no" would score 0.81
    assert seaml("transform", "out/model.npz", "rows.csv", "--force") == 0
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
        ("compare scores.csv --label kind --out . --force", "would replace the input"),
        ("transform table.csv table.csv", "table.csv is cut off or damaged"),
        ("transform model.npz table.csv --out table.csv", "would replace the input"),
        ("transform model.npz scores.csv", "no column '=c'"),
        ("transform model.npz table.csv --pairs table.csv", "no threshold"),
        ("transform model.npz gap.csv --missing impute", "no training values to fill them"),
        ("transform model.npz table.csv --out scores.csv", "--force"),
        ("compare table.csv --label kind --out .", "model.npz exists"),
        ("predict model.npz table.csv --out scores.csv", "--force"),
        ("predict model.npz table.csv --out model.npz --force", "would replace the input"),
        ("predict model.npz table.csv", "no training rows"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(tmp_path, capsys, arguments, message):
    TABLE.to_csv("table.csv", index=False)
    TABLE.drop(columns="=c").to_csv("scores.csv", index=False)
    TABLE.mask(TABLE.iloc[3, 0] == TABLE).to_csv("gap.csv", index=False)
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


@pytest.mark.slow
def test_a_comparison_replaces_only_its_own_results_of_the_same_table(capsys):
    for folder in ("a", "b"):
        Path(folder).mkdir()
        TABLE.to_csv(f"{folder}/small.csv", index=False)
    options = ["--label", "kind", "--methods", "RCA", "--folds", 2, "--repeats", 1, "--jobs", 1]
    assert seaml("compare", "a/small.csv", *options) == 0
    assert seaml("compare", "a/../a/small.csv", *options, "--seed", 1) == 0
    model = Path("small-comparison/model.npz").read_bytes()
    assert seaml("compare", "b/small.csv", *options) == 1
    assert "results of another input. Give another --out, or --force" in capsys.readouterr().err
    assert Path("small-comparison/model.npz").read_bytes() == model


@pytest.mark.parametrize("command", ["predict", "transform"])
def test_an_output_is_replaced_by_a_rerun_or_by_force_alone(birds, capsys, command):
    arguments = [command, "birds.npz", "birds.csv", "--out", "out.csv"]
    assert seaml(*arguments) == seaml(*arguments) == 0
    birds.to_csv("other.csv", index=False)
    assert seaml(command, "birds.npz", "other.csv", "--out", "out.csv") == 1
    Path("out.csv").write_text("my notes")
    assert seaml(*arguments) == 1
    assert "has been changed" in capsys.readouterr().err and Path("out.csv").read_text() == "my notes"
    assert seaml(*arguments, "--force") == seaml(*arguments) == 0
    assert len(read_csv("out.csv")) == 100


@pytest.mark.parametrize("last_row", ["Average,Dream,4100,41", "Total,Dream,3900,39", "Cy,,,", "# 3,,NA,NA"])
def test_every_row_gets_a_prediction(birds, last_row):
    Path("new.csv").write_text(f"name,island,mass,bill\nAda,Dream,4000,40\nBo,Dream,4200,42\n{last_row}\n")
    assert predict_table("birds.npz", "new.csv").name.tolist() == ["Ada", "Bo", last_row.split(",")[0]]


def test_a_true_total_gets_none(birds):
    Path("new.csv").write_text("name,island,mass,bill\nAda,Dream,4000,40\nBo,Dream,4200,42\nTotal,,8200,82\n")
    assert predict_table("birds.npz", "new.csv").name.tolist() == ["Ada", "Bo"]


def test_a_footnote_and_a_header_of_numbers_get_none():
    spectra = FEATURES.set_axis(["400", "410", "420"], axis="columns")
    model = NeighbourPipeline([("fill", SimpleImputer())]).fit(spectra, CLASSES)
    Path("new.csv").write_text("name,400,410,420\nAda,0.5,1,2\nBo,4.5,1,2\nCy,8.5,1,2\nSource: our lab,,,\n")
    assert predict_table(model, "new.csv").name.tolist() == ["Ada", "Bo", "Cy"]


def test_without_a_scaler_a_gap_gets_the_training_median_whatever_the_other_rows_are():
    model = NeighbourPipeline([("learn", KISSME(random_state=0))]).fit(FEATURES, CLASSES)
    save_model(model, "model.npz")
    row = FEATURES.head(1).assign(**{"<i>a</i>": np.nan})
    expected = model.nearest_rows(row.fillna(FEATURES.median()))[0, 0]
    for company in (FEATURES[::5], FEATURES[4::5]):
        pd.concat([row, company]).to_csv("new.csv", index=False)
        assert predict_table("model.npz", "new.csv", missing="impute").nearest_1[0] == expected


def test_codes_and_verbatim_categories_mean_the_same_in_a_file_and_in_a_data_frame():
    zones = np.arange(60) % 3 + 1
    table = pd.DataFrame({"zone": zones, "region": ["NA", "EU"] * 30, "kind": zones * 10 + np.arange(60) % 2})
    table.to_csv("table.csv", index=False)
    problem = read_problem("table.csv", label="kind", categories=["zone", "region"], verbatim=["region"])
    model = scoring.fit_model(problem, "Euclidean")
    assert predict_table(model, "table.csv").predicted.tolist() == table.kind.tolist()
    new = pd.DataFrame({"id": list("abcd"), "zone": [1, 2, 3, np.nan], "region": "NA"})
    assert model.predict(new).tolist() == [10, 20, 30, 10]


def test_a_result_is_written_in_blocks_under_one_header(birds, monkeypatch):
    monkeypatch.setattr("seaml_lib.cli.own_data._BLOCK_CELLS", 100)
    assert seaml("predict", "birds.npz", "birds.csv") == 0
    assert (
        read_csv("birds-predicted.csv").predicted.tolist()
        == predict_table("birds.npz", "birds.csv").predicted.tolist()
    )


@pytest.mark.slow
def test_the_manuals_first_example_prints_what_it_shows(capsys):
    manual = (Path(__file__).parents[2] / "docs/own-data.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    assert seaml(*re.search(r"^seaml (compare .*)", manual, re.MULTILINE)[1].split(), "--jobs", 1) == 0
    shown = re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1].split()
    printed = capsys.readouterr().out.split()
    for word_shown, word in zip(shown, printed, strict=False):
        if word[-1].isdigit() or word.endswith("%"):  # on another processor a row or two may fall otherwise
            assert float(word.rstrip("%")) == pytest.approx(float(word_shown.rstrip("%")), abs=1.5)
        else:
            assert word == word_shown


def test_a_model_that_an_earlier_version_stored_still_predicts():
    model = load_model(Path(__file__).parents[1] / "learners/model_files/format2/categories.npz")
    inputs = model.expects
    numbers = dict(
        zip([name for name in inputs.names if name not in inputs.categories], inputs.usual, strict=True)
    )
    row = pd.DataFrame([numbers | {name: known[-1] for name, known in inputs.categories.items()}])
    row.assign(name="Ada", **{next(iter(numbers)): np.nan}).to_csv("new.csv", index=False)
    assert (
        predict_table(model, "new.csv").nearest_1.tolist()
        == model.ids_[model.nearest_rows(row)[:, 0]].tolist()
    )
