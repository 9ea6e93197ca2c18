"""Which cells of a column count as the same category or class."""

import pandas as pd
import pytest

from seaml_lib import load_table


def with_column(name, cells):
    """Thirty rows of one measurement, this column, and a class."""
    columns = {"size": [i / 7 for i in range(30)], name: cells, "kind": ["a", "b"] * 15}
    return pd.DataFrame(columns).to_csv(index=False)


def test_codes_are_categories_if_named(write):
    path = write(with_column("children", ["0", "1", "3+"] * 10))
    with pytest.raises(ValueError, match=r"'3\+' in row 4.*categories="):
        load_table(path, "kind")
    assert load_table(path, "kind", categories="children").feature_names[-1] == "children=3+"


def test_whole_numbers_are_one_category_however_they_are_written(write):
    table = load_table(write(with_column("zone", ["1", "1.0", "01"] * 10)), "kind", categories="zone")
    assert table.feature_names[-2:] == ["zone=01", "zone=1"] and table.X[:, -1].sum() == 20


def test_a_table_of_categories_alone(write):
    table = load_table(write("cap,odour,kind\n" + "flat,none,e\nbell,foul,p\n" * 3), "kind")
    assert (table.X.shape, table.y.tolist()) == ((6, 4), ["e", "p"] * 3)


@pytest.mark.parametrize(
    "form",
    [
        *["2020-01-0{}", "{}/31/20", "0{}.02.2020", "2020-0{}", "{} Jan 2020", "May {}, 2020", "{}-Jan-20"],
        *["9:0{}", "2020-01-01T0{}:00:00Z", "{} kg", "${}.50", "{}%", "EUR {}"],
    ],
)
def test_dates_and_amounts_are_no_categories_even_if_they_recur(write, form):
    with pytest.raises(ValueError, match=r"row 2, column 'odd' is text: a (date|number with a unit)"):
        load_table(write(with_column("odd", [form.format(i % 7 + 1) for i in range(30)])), "kind")


@pytest.mark.parametrize(
    "values", [["1st", "2nd", "3rd"], ["20-29", "30-39", "60+"], ["May", "June", "July"]]
)
def test_ranks_bands_and_months_are_categories(write, values):
    assert load_table(write(with_column("odd", values * 10)), "kind").X.shape == (30, 4)


@pytest.mark.parametrize("other", ["DRY ROSÉ", "dry  rosé", "dry rose", "dry_rosé", "Dry rosé."])
def test_spellings_of_a_class_or_category_are_one(write, other):
    path = write(with_column("wine", [other, " Dry rosé ", "Dry rosé"] * 9 + ["red"] * 3))
    assert load_table(path, "kind").feature_names == ["size", "wine=Dry rosé", "wine=red"]
    table = load_table(path, "wine", ignore="kind")
    assert table.y.tolist() == ["Dry rosé"] * 27 + ["red"] * 3
    assert any(f"read {other!r} as 'Dry rosé'" in note for note in table.notes)


def test_a_verbatim_column_keeps_its_spellings_apart(write):
    path = write(with_column("gene", ["AA", "Aa", "aa"] * 10))
    assert load_table(path, "gene", verbatim="gene").y.tolist() == ["AA", "Aa", "aa"] * 10
    assert load_table(path, "kind", verbatim="gene").X.shape == (30, 4)


@pytest.mark.parametrize("gap", ["NA", "N/A", "nan", "NULL", "(null)", "-", "?"])
@pytest.mark.parametrize("classes", [["x", "y"], ["0", "1"]])
def test_a_mark_for_a_gap_is_no_class_unless_the_column_is_verbatim(write, classes, gap):
    path = write(with_column("origin", [*classes, gap] * 10))
    with pytest.raises(ValueError, match=r"label is missing in rows 4, 7.*--missing drop.*--verbatim"):
        load_table(path, "origin")
    assert list(map(str, load_table(path, "origin", missing="drop").y)) == classes * 10
    assert load_table(path, "origin", verbatim="origin").y.tolist() == [*classes, gap] * 10


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "1,000", "500"],
        ["1,000", "2,000", "1,000"],
        ["1", "1.000", "500"],
        ["01", "1", "1.10"],
        ["1_11", "11_1", "111"],
        ["=1+1", "<b>x</b>", "None"],
    ],
)
def test_classes_and_categories_stay_as_they_are_written(write, cells):
    path = write(with_column("dose", cells * 10))
    assert load_table(path, "dose").y.tolist() == cells * 10
    assert load_table(path, "kind", categories="dose").frame["dose"].tolist() == cells * 10


def test_classes_that_are_whole_numbers_are_integers(write):
    path = write(with_column("dose", ["1", "1.0", "-1", "2.0e+00", "2"] * 6))
    assert load_table(path, "dose").y.tolist() == [1, 1, -1, 2, 2] * 6
