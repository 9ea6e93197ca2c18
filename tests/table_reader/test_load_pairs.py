import numpy as np
import pandas as pd
import pytest

from seaml_lib import load_pairs, load_table

X = np.array([[5.1, 3.5], [4.9, 3], [6.25, 2], [7, 3.2], [6.3, 3.3], [5.8, 2.7]])
FRAME = pd.DataFrame(X, columns=["length", "width"]).assign(species=list("xxyyzz"))
CLEAN = FRAME.to_csv(index=False)


@pytest.mark.parametrize(
    "text",
    ["0,1,1\n2,5,0\n", "Pairs\na;b;same\n0;1;yes\n2;5;No\n", ",a,b,same\n0,0.0,1.0,+1\n1,2.0,5.0,-1\n"],
)
def test_pairs_by_position(write, text):
    pairs, similar = load_pairs(write(text, "pairs.csv"), load_table(write(CLEAN), "species"))
    assert (pairs.tolist(), similar.tolist()) == ([[0, 1], [2, 5]], [True, False])


def test_a_list_that_may_count_from_1_must_say_so(write):
    path, table = write("1,2,1\n3,5,0\n", "pairs.csv"), load_table(write(CLEAN), "species")
    with pytest.raises(ValueError, match=r"from 0 or from 1.*--count-from"):
        load_pairs(path, table)
    assert load_pairs(path, table, count_from=0)[0].tolist() == [[1, 2], [3, 5]]
    assert load_pairs(path, table, count_from=1)[0].tolist() == [[0, 1], [2, 4]]


def test_numbers_in_a_list_are_the_tables_ids_unless_they_are_said_to_count(write):
    table = load_table(write(FRAME.assign(id=[6, 5, 4, 3, 2, 1]).to_csv(index=False)), "species")
    path = write("1,2,1\n3,5,0\n", "pairs.csv")
    assert load_pairs(path, table)[0].tolist() == [[5, 4], [3, 1]]
    assert load_pairs(path, table, count_from=1)[0].tolist() == [[0, 1], [2, 4]]


def test_pairs_by_id(write):
    table = load_table(
        write(FRAME.assign(name=list("fedcba")).to_csv(index=False)), "species", id_column="name"
    )
    pairs, similar = load_pairs(write("one,two,same\nf,e,same\nd,a,different\n", "pairs.csv"), table)
    assert (pairs.tolist(), similar.tolist()) == ([[0, 1], [2, 5]], [True, False])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("6,1,1\n0,1,0\n", "row 1 names '6'.*'0' to '5'"),
        ("0,1,1\n2,3,2\n", "row 2 is"),
        ("a,b,same\n", "no row names"),
        ("x,y,0\n0,1,1\n", "row 1 names 'x'"),
        ("a,b,same\nx,y,same\n0,1,same\n", "row 2 names 'x'"),
        ("a,b,same\n0,,1\n0,1,1\n", "row 2 names ''"),
    ],
)
def test_faulty_pairs(write, text, message):
    with pytest.raises(ValueError, match=message):
        load_pairs(write(text, "pairs.csv"), load_table(write(CLEAN), "species"))


def test_pairs_keep_their_meaning_when_a_row_is_dropped(write):
    table = load_table(write(CLEAN.replace("4.9", "?")), "species", missing="drop")
    pairs, _ = load_pairs(write("0,2,1\n3,5,0\n", "pairs.csv"), table)
    np.testing.assert_array_equal(table.X[pairs], X[[[0, 2], [3, 5]]])
