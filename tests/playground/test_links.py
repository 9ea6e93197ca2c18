"""Addresses, as the page writes them and as the page and Python read them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from seaml_lib.playground import SETTINGS, Playground

# Made by using the page of version 0.1.0, with the state and the result that it had. Never make them again.
OLD_LINKS = json.loads(Path(__file__).with_name("links_of_0.1.json").read_bytes())
DEFAULTS = Playground().state
NAMES = ["a&end=1#b,c_d", "none", '50% + "Größe" </script>']


def with_own_points():
    X, y = load_iris(return_X_y=True)
    return Playground(pd.DataFrame(X[:, :2], columns=["private x", "private y"]), np.array(NAMES)[y], C=10)


@pytest.mark.parametrize("name", OLD_LINKS)
def test_a_link_of_the_first_version_opens_the_same_state(js, solved, name):
    old = OLD_LINKS[name]
    state = DEFAULTS | old["settings"]
    assert js("address => fromAddress(address, DEFAULTS).state", old["address"]) == state
    result = solved(state)
    # Today's solver is more exact, which can turn one held-out point's tied vote.
    assert result["accuracy"] == pytest.approx(old["result"]["accuracy"], abs=0.3)
    answer = "metric" if "metric" in old["result"] else "rho"
    np.testing.assert_allclose(result[answer], old["result"][answer], rtol=1e-4)


@pytest.mark.parametrize("name", OLD_LINKS)
def test_python_reads_a_link_of_the_first_version(name):
    old = OLD_LINKS[name]
    for address in (old["address"], f"file:///my%20files/playground.html{old['address']}\n"):
        assert Playground.from_link(address).state == DEFAULTS | old["settings"]


def test_any_state_comes_back_from_its_address_on_any_page(js):
    starts = [DEFAULTS, with_own_points().state, Playground(tour="lose").state]
    states = [*starts, Playground(tour="collapse", bounds="adaptive", seed=3).state]
    states.append(Playground(tour="trace-difference", upper=None, lower_curve=[1e-7, 2]).state)
    for start in starts:
        for state in states:
            address = js("toAddress", state, start, {"withOwnPoints": True})
            assert js("fromAddress", address, start)["state"] == state
            assert js("fromAddress", address, DEFAULTS)["state"] == state
            assert Playground.from_link(address).state == state


def test_each_step_of_the_tour_has_a_short_address(js):
    steps = SETTINGS["tour"]["choices"]
    assert list(SETTINGS["tour"]["scenes"]) == js("() => Object.keys(TOUR)") == steps
    for step in steps:
        assert js("toAddress", Playground(tour=step).state, DEFAULTS) == f"#tour={step}"
    assert Playground.from_link("#tour").state == js("fromAddress", "#tour", DEFAULTS)["state"]


def test_an_address_leaves_out_own_points_and_names_unless_asked(js):
    address = js("toAddress", with_own_points().state, DEFAULTS)
    assert address == "#C=10&own_points_left_out"
    with pytest.warns(UserWarning, match="without its owner's points"):
        assert Playground.from_link(address).state == Playground(C=10).state


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("#points=0,0,0_1,1", "cut short"),
        ("#class_names=%5B%22a&end", "class_names cannot be read"),
        ("#class_names=7&end", "class_names must be a list"),
        ("#C=abc", "C cannot be read"),
        ("#C=1e9", "C must be a number from"),
        ("#C=nan", "C"),
        ("#points=0,0,0_1,1&end", "points must be a rectangular"),
        ("#X=1", "does not know"),
        ("#tour=spirals", "tour must be one of"),
    ],
)
def test_a_damaged_link_is_refused_by_python_and_by_the_page(js, address, message):
    with pytest.raises(ValueError, match=message):
        Playground.from_link(address)
    opened = js("fromAddress", address, DEFAULTS)
    assert opened["complaint"]
    assert opened["state"] == DEFAULTS


def test_settings_without_their_hash_are_not_taken_for_the_defaults():
    with pytest.raises(ValueError, match="start at its '#'"):
        Playground.from_link("data=shelves")
    assert Playground.from_link("playground.html").state == DEFAULTS
