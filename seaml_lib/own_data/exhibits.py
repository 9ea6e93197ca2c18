"""The tables and figures of a comparison, each with its numbers and its caption.

A function for a figure draws on the empty figure that it is given.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from seaml_lib.linalg import Array
from seaml_lib.own_data import figures as draw
from seaml_lib.own_data.comparison import Comparison
from seaml_lib.own_data.models import LOGISTIC, embed, filled
from seaml_lib.own_data.problem import TableProblem
from seaml_lib.own_data.verdict import confusion_table, feature_table
from seaml_lib.table_reader.odd_rows import wild_rows

_MAX_CLASSES_SHOWN = 12


class TableExhibit(NamedTuple):
    """``numbers`` go to a CSV file, and ``shown`` is for reading."""

    name: str
    numbers: pd.DataFrame
    shown: pd.DataFrame
    caption: str


class FigureExhibit(NamedTuple):
    name: str
    numbers: pd.DataFrame
    figure: Figure
    caption: str


def scores(comparison: Comparison) -> TableExhibit:
    """The distances' scores. ``shown`` also has those of the logistic regression and of guessing."""
    distances = _scores_of_distances(comparison)
    everything = pd.concat([distances, references(comparison).numbers]).set_index("method")
    everything = everything.rename(columns={"mean": "accuracy", "balanced_accuracy": "balanced"})
    percentages = everything[["accuracy", "std", "balanced", "gain", "margin"]]
    shown = percentages.map("{:.1f}".format, na_action="ignore")
    if everything["remark"].dropna().any():
        shown["remark"] = everything["remark"]
    caption = (
        "In percent: the mean and standard deviation of accuracy over the folds, balanced accuracy, and the "
        f"gain in {comparison.problem.score.replace('_', ' ')} over the better Euclidean distance, with its "
        "margin of error. The margins hold for all learners together, with 95% confidence. "
        "\N{LEFT DOUBLE QUOTATION MARK}Majority class\N{RIGHT DOUBLE QUOTATION MARK} is guessing."
    )
    return TableExhibit("scores", distances, shown.fillna("").reset_index(), caption)


def _scores_of_distances(comparison: Comparison) -> pd.DataFrame:
    """The table of scores without the logistic regression, which is no distance."""
    table = comparison.verdict.scores
    return table[table["method"] != LOGISTIC]


def references(comparison: Comparison) -> TableExhibit:
    """The scores of the logistic regression and of guessing."""
    table = comparison.verdict.scores
    regression = table[table["method"] == LOGISTIC].to_dict("records")
    guessing = comparison.problem.guessing
    majority = {
        "method": "Majority class",
        "mean": guessing["accuracy"],
        "balanced_accuracy": guessing["balanced_accuracy"],
    }
    numbers = pd.DataFrame([*regression, majority])
    return TableExhibit("references", numbers, numbers, "Scores without neighbours, in percent.")


def confusion(comparison: Comparison) -> TableExhibit:
    """The confusion matrix of the method to use."""
    method = comparison.verdict.choice or comparison.verdict.best
    matrix = confusion_table(comparison.outcomes, comparison.folds, method)
    caption = (
        f"{method}: each class's recall in percent, and what its members were taken for when first held out."
    )
    if len(matrix) <= _MAX_CLASSES_SHOWN:
        return TableExhibit("confusion", matrix, matrix, caption)
    lowest = matrix.nsmallest(_MAX_CLASSES_SHOWN, "recall")[["class", "recall"]]
    caption = f"{method}: the {len(lowest)} lowest recalls, in percent. confusion.csv has the whole matrix."
    return TableExhibit("confusion", matrix, lowest, caption)


def gains(comparison: Comparison, figure: Figure) -> FigureExhibit:
    """Draw each method's gain over Euclidean distance, with its margin of error."""
    verdict = comparison.verdict
    figure.set_size_inches(5.2, 0.7 + 0.28 * len(verdict.scores))
    draw.plot_gains(figure.subplots(), verdict.scores, verdict.baseline, comparison.problem.score)
    numbers = _scores_of_distances(comparison)[["method", "gain", "margin"]]
    caption = "Gains over Euclidean distance. A gain is clear only if its bar does not reach zero."
    return FigureExhibit("gains", numbers, figure, caption)


def embedding(comparison: Comparison, figure: Figure) -> FigureExhibit:
    """Draw a sample of the rows twice: as Euclidean distance sees them, and as the best learner does."""
    problem = comparison.problem
    train = comparison.folds[0].train
    is_wild = wild_rows(filled(problem, train))
    ordinary = np.flatnonzero(~is_wild)  # a wild row would squeeze the others into a dot
    shuffled = np.random.default_rng(comparison.seed).permutation(ordinary)
    drawn = np.sort(shuffled[: draw.MAX_POINTS])
    classes = _classes_to_colour(problem)[drawn]
    unseen = ~np.isin(drawn, problem.rows(train))
    points = pd.DataFrame({"row": problem.table.ids[drawn], "class": classes, "unseen": unseen})

    figure.set_size_inches(6, 3.3)
    planes = []
    for ax, (method, space) in zip(figure.subplots(1, 2), _first_spaces(comparison).items(), strict=True):
        plane = draw.principal_plane(space[drawn])
        draw.plot_embedding(ax, plane, classes, unseen, method)
        planes.append(points.assign(method=method, x=plane[:, 0], y=plane[:, 1]))
    if len(set(classes)) > 1:
        marks, names = ax.get_legend_handles_labels()
        n_columns = 4 if max(map(len, names)) <= 14 else 2
        figure.legend(marks, names, loc="outside lower center", ncols=n_columns)
    numbers = pd.concat(planes)[["method", "row", "class", "unseen", "x", "y"]]
    caption = "The two principal axes of each space. Faint rows were used in fitting; solid ones were not."
    return FigureExhibit("embedding", numbers, figure, caption)


def _classes_to_colour(problem: TableProblem) -> Array:
    """What to colour each row by: its class, or else its group, or else one name for all."""
    table = problem.table
    if table.y is not None:
        return table.y
    return np.full(len(table.X), "rows") if table.groups is None else table.groups


def _first_spaces(comparison: Comparison) -> dict[str, Array]:
    """All rows as the baseline and the best learner map them, after fitting on the first fold."""
    rows = filled(comparison.problem, comparison.folds[0].train)
    models = {outcome.method: outcome.model for outcome in comparison.outcomes if outcome.fold == 0}
    verdict = comparison.verdict
    return {method: embed(models[method], rows) for method in (verdict.baseline, verdict.learner)}


def pair_distances(comparison: Comparison, figure: Figure) -> FigureExhibit:
    """Draw histograms of the held-out pairs' distances, under the baseline and under the best learner."""
    problem = comparison.problem
    test = comparison.folds[0].test
    first, second = np.asarray(problem.pairs)[test].T
    similar = problem.target[test]

    figure.set_size_inches(6, 2.6)
    numbers = pd.DataFrame({"similar": similar})
    axes = figure.subplots(1, 2, sharey=True)
    for ax, (method, space) in zip(axes, _first_spaces(comparison).items(), strict=True):
        distances = np.linalg.norm(space[first] - space[second], axis=1)
        draw.plot_pair_distances(ax, distances, similar, method)
        numbers[method] = distances
    ax.legend()
    caption = "The first fold's held-out pairs. The less the two kinds overlap, the better."
    return FigureExhibit("pair_distances", numbers, figure, caption)


def feature_shares(comparison: Comparison, figure: Figure) -> FigureExhibit:
    """Draw how much each feature contributes to the best learner's distance."""
    learner = comparison.verdict.learner
    shares = feature_table(comparison.outcomes, learner, list(comparison.problem.frame.columns))
    figure.set_size_inches(5.2, 0.9 + 0.2 * min(len(shares), draw.MAX_BARS))
    draw.plot_feature_shares(figure.subplots(), shares, learner)
    caption = (
        "How far one standard deviation of each feature moves a row, as a share of the total: the mean and "
        "standard deviation over the folds. Features that carry the same information can trade their shares."
    )
    return FigureExhibit("feature_shares", shares, figure, caption)
