import pytest

from seaml_lib.suite.parameters import parse_value


@pytest.mark.parametrize(
    ("text", "default", "expected"),
    [
        ("false", True, False),
        ("True", False, True),
        ("1e-3", 1.0, 0.001),
        ("2", 1.0, 2.0),
        ("1e3", 5, 1000),
        ("-1", 1, -1),
        ("007", "", "007"),
        ("1,0.5", [1, 0.1], [1.0, 0.5]),
        ("[1, 2]", (3,), (1, 2)),
        ("(1, 2)", [3], [1, 2]),
        ("(wine, iris)", ("sonar",), ("wine", "iris")),
        ("(1, 2), (3, 4)", [(0, 0)], [(1, 2), (3, 4)]),
        ("(1, 2)", None, (1, 2)),
        ("1.50", "", "1.50"),
        ("1.50,1e3,1_0", ["a"], ["1.50", "1e3", "1_0"]),
        ("1.50,2,007", [], ["1.50", 2, "007"]),
        ("wine,my data/é.csv:kind", [], ["wine", "my data/é.csv:kind"]),
        ("123456789012345678901", 0, 123456789012345678901),
        ("wine, iris", ["sonar"], ["wine", "iris"]),
        ("[wine,iris]", [], ["wine", "iris"]),
        ("['a,b']", ["x"], ["a,b"]),
        ("wine", ["sonar"], ["wine"]),
        ("", ["sonar"], []),
        ("3", None, 3),
        ("false", None, False),
    ],
)
def test_a_value_takes_the_type_of_the_default(text, default, expected):
    assert repr(parse_value("p", text, default)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "default"), [("maybe", True), ("1.5", 1), ("inf", 1), ("nan", 1.0), ("1,x", [1])]
)
def test_a_value_of_another_type_is_refused(text, default):
    with pytest.raises(ValueError, match="parameter p must be"):
        parse_value("p", text, default)
