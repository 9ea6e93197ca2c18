"""Tables as people save them, read by the page's code."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from seaml_lib.playground import Playground

OPEN = """(text, changes) => {
  try {
    const table = readTable(text);
    return ownPoints(table, { ...guessColumns(table), standardise: true, ...changes });
  } catch (error) {
    if (error instanceof TableError) return { refusal: error.message };
    throw error;
  }
}"""
wine = load_wine(as_frame=True)
WINES = wine.data[["alcohol", "proline", "hue"]].assign(
    kind=np.array(["Barolo", "Rosé", "Zero"])[wine.target]
)
CLEAN = WINES.to_csv(index=False)


@pytest.fixture
def opened(js):
    return lambda text, **changes: js(OPEN, text, changes)


def with_thousands(thousands, decimal):
    def written(number):
        return f"{number:,.2f}".translate({ord(","): thousands, ord("."): decimal})

    return WINES.assign(alcohol=WINES["alcohol"].map(written), proline=WINES["proline"].map(written))


SAVED_AS = {
    "semicolons and decimal commas": WINES.to_csv(index=False, sep=";", decimal=","),
    "semicolons and decimal points": WINES.to_csv(index=False, sep=";"),
    "quoted decimal commas": WINES.to_csv(index=False, decimal=","),
    "copied from a spreadsheet": WINES.to_csv(index=False, sep="\t", decimal=",", lineterminator="\r\n"),
    "a byte order mark": "\ufeff" + CLEAN,
    "an old Mac's line ends": CLEAN.replace("\n", "\r"),
    "spaces after the commas": CLEAN.replace(",", ", "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n", 3) + "\n\n",
    "pandas' index": WINES.to_csv(),
    "the classes first": WINES[["kind", "alcohol", "proline"]].to_csv(index=False),
    "a column of notes": WINES.assign(note=[f'a; "b",\n{k}' for k in range(178)]).to_csv(index=False),
    "1,065.00": with_thousands(",", ".").to_csv(index=False),
    "1.065,00": with_thousands(".", ",").to_csv(index=False, sep=";"),
    "1 065,00": with_thousands("\N{NO-BREAK SPACE}", ",").to_csv(index=False, sep=";"),
    "1,065": WINES.assign(proline=WINES["proline"].map("{:,.0f}".format)).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_gives_the_clean_files_points_however_it_was_saved(opened, form):
    assert opened(SAVED_AS[form]) == opened(CLEAN)


@pytest.mark.parametrize("standardise", [True, False])
@pytest.mark.parametrize("columns", [[0, 1], [2, 0, 1]])
def test_the_page_and_python_place_the_points_alike(opened, columns, standardise):
    settings = opened(CLEAN, coordinates=columns, standardise=standardise)["settings"]
    state = Playground(WINES.iloc[:, columns], WINES["kind"], standardize=standardise).state
    assert len(settings) == 5
    for name, value in settings.items():
        if name.startswith(("points", "held_out")):
            np.testing.assert_allclose(value, state[name], atol=1.1e-4)
        else:
            assert value == state[name]


def test_a_table_without_a_header_keeps_its_first_row(opened):
    settings = opened(WINES.to_csv(index=False, header=False, sep=";", decimal=","))["settings"]
    assert settings == opened(CLEAN)["settings"] | {"column_names": ["Column 1", "Column 2"]}


def test_rows_with_a_missing_value_are_left_out_and_counted(opened):
    found = opened(CLEAN + "NA,500,1,Zero\n13,,1,Zero\n13,500,1,\n")
    assert found["settings"] == opened(CLEAN)["settings"]
    assert "missing value: 3." in found["report"]


def test_too_many_rows_are_sampled_from_all_of_the_table(opened):
    rows = pd.DataFrame({"x": np.arange(9000) / 7, "y": np.arange(9000) % 11, "class": "common"})
    rows.loc[:2, "class"] = "rare"
    found = opened(rows.to_csv(index=False))
    assert found["classSizes"] == [797, 2]
    assert "Your 9000 rows are too many, so a random sample of 799 is shown." in found["report"]
    across = np.array(found["settings"]["points"])[:, 0]
    assert np.histogram(across, bins=4)[0].min() > 70


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ("x,y,class\n", "fewer than two rows"),
        ("x y class\n1 2 a\n3 4 b\n", "fewer than three columns"),
        ("P\0K\0", "not UTF-8 text"),
        ("My wines\n" + CLEAN, "Most rows have 4 cells, but row 1 has 1"),
        (CLEAN + "13,2,500,1,Zero\n", "row 180 has 5"),
        (CLEAN + '13,500,1,"Zero\n', "Row 180 has a quotation mark"),
        (CLEAN + "13 %,500,1,Zero\n", "Row 180 has “13 %” under “alcohol”, which is not a number"),
        (CLEAN + "1e999,500,1,Zero\n", "“1e999”"),
        (CLEAN + "1e200,500,1,Zero\n" * 2, "too large"),
        (WINES.assign(kind="red").to_csv(index=False), "“kind” has only one value"),
        (WINES.assign(kind=range(178)).to_csv(index=False), "178 different values"),
        (WINES[["alcohol", "kind"]].assign(depth=3).to_csv(index=False), "“depth” has the same value"),
        (WINES[["alcohol", "kind"]].assign(note="a").to_csv(index=False), "two columns of numbers, and this"),
        (WINES.iloc[::40].to_csv(index=False), "6 complete rows, and this table has 5"),
    ],
    ids=lambda value: value[:20].encode("unicode_escape").decode(),
)
def test_a_bad_table_is_refused_with_its_cause(opened, text, cause):
    assert cause in opened(text)["refusal"]


def test_a_column_cannot_be_chosen_twice(opened):
    assert "chosen twice" in opened(CLEAN, coordinates=[1, 1])["refusal"]


def test_a_huge_file_is_refused_before_it_is_read(js):
    assert "more than 20 MB" in js("() => textOfFile({ size: 3e7 }).catch(error => error.message)")
