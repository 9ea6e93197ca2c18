import sys

import pytest
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from seaml_lib import ITML, SEAML, FixedBounds, Tuned
from seaml_lib.experiments.extra_methods import as_list, load_methods, note_on_added
from seaml_lib.experiments.tasks import FOREIGN, describe

MINE = """from seaml_lib import ITML
instance = ITML(gamma=2)
def make(): return ITML(gamma=3)
def rule(distances, similar): return distances
def needs_more(a): return None
"""


@pytest.fixture
def _my_module(tmp_path, monkeypatch):
    (tmp_path / "my_learners.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield
    sys.modules.pop("my_learners", None)


@pytest.mark.parametrize(
    "value", ["wine,iris", " wine, iris ,", "[wine, iris]", "['wine', 'iris']", ["wine", "iris", "wine"]]
)
def test_a_list_may_arrive_as_text(value):
    assert as_list(value) == ["wine", "iris"]


@pytest.mark.usefixtures("_my_module")
def test_estimators_classes_functions_and_bound_rules_load_from_the_working_folder():
    found = load_methods(
        "my_learners:instance, Mine = my_learners:make, my_learners:rule, seaml_lib:FixedBounds,"
        "NCA=sklearn.neighbors:NeighborhoodComponentsAnalysis"
    )
    assert list(found) == ["instance", "Mine", "rule", "FixedBounds", "NCA"]
    assert (found["instance"].gamma, found["Mine"].gamma) == (2, 3)
    assert isinstance(found["rule"], SEAML) and FOREIGN in describe(found["rule"])
    assert found["FixedBounds"].bounds == FixedBounds()
    assert isinstance(found["NCA"], NeighborhoodComponentsAnalysis)


@pytest.mark.usefixtures("_my_module")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nowhere:Thing", "No module named 'nowhere'"),
        ("my_learners:absent", "no attribute 'absent'"),
        ("my_learners", "as module:object"),
        ("my_learners:needs_more", "estimator or a bound rule"),
        ("seaml_lib:ITML", "already a method 'ITML'"),
    ],
)
def test_a_method_that_cannot_be_used_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        load_methods(text, taken=["ITML"])


def test_a_caption_tells_added_methods_that_search_from_those_that_do_not():
    methods = {"a": ITML(), "b": Tuned(ITML(), {"gamma": [1, 2]}), "c": SEAML(), "d": SEAML(C=1.0)}
    note = note_on_added(methods)
    assert "its own settings: b, c." in note
    assert "no tuning by us: a, d." in note
    assert note_on_added({}) == ""


def test_a_description_changes_with_every_setting_and_with_nothing_else():
    assert describe(ITML()) == describe(ITML(gamma=1))
    learners = [ITML(gamma=1.0000001), ITML(bounds=FixedBounds()), ITML(bounds=FixedBounds(upper=2)), SEAML()]
    assert len({describe(each) for each in [*learners, ITML()]}) == 5
    assert not any(FOREIGN in describe(each) for each in learners)
