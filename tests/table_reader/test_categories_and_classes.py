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


@pytest.mark.parametrize("other", ["DRY ROSÉ", "dry  rosé", "dry rose", "dry_rosé"])
def test_respelled_categories_are_pointed_out(write, other):
    with pytest.warns(
        UserWarning, match=f"'{other}' and 'dry rosé'|'dry rosé' and '{other}' in column 'wine'"
    ):
        load_table(write(with_column("wine", ["dry rosé", " dry rosé ", other] * 10)), "kind")


@pytest.mark.parametrize("thousand", ["1,000", "1.000"])
@pytest.mark.parametrize(
    "roles", [{"label": "dose", "ignore": "kind"}, {"label": "kind", "categories": "dose"}]
)
def test_a_class_or_category_that_may_be_a_thousand_is_pointed_out(write, thousand, roles):
    with pytest.warns(UserWarning, match=f"'{thousand}' in column 'dose' is read as 1. Write thousands"):
        load_table(write(with_column("dose", ["1", "500", thousand] * 10)), decimal=".", **roles)


def test_classes_that_all_have_three_decimals_are_whole_numbers(write, recwarn):
    table = load_table(write(with_column("dose", ["0.000", "1.000", "2.000"] * 10)), "dose", ignore="kind")
    assert table.y.tolist() == [0, 1, 2] * 10
    assert not [each for each in recwarn if "thousands" in str(each.message)]
