"""What a fitted model expects of the rows that it is given."""

from typing import NamedTuple

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.categories import CategoryEncoder, feature_names
from seaml_lib.learners.verifier import PairVerifier, steps_of
from seaml_lib.linalg import Array


class Inputs(NamedTuple):
    """A model's features, and what it does about gaps in them."""

    n_features: int
    names: list[str]  # empty if it was fitted on an array
    categories: dict[str, list[str]]  # the known values of each feature that holds categories
    takes_gaps: bool  # whether it fills gaps without being asked
    usual: Array | None  # for each numeric feature, the training value that may fill a gap


def inputs_of(model: BaseEstimator, medians: Array | None = None) -> Inputs:
    """What a model's first step takes. ``medians`` are those of its training rows, where they were kept."""
    first = _first_step(model)
    return Inputs(
        n_features=first.n_features_in_,
        names=feature_names(first),
        categories=first.categories_ if isinstance(first, CategoryEncoder) else {},
        takes_gaps=isinstance(first, CategoryEncoder | SimpleImputer),
        usual=_usual_values(first, medians),
    )


def _first_step(model: BaseEstimator) -> BaseEstimator:
    """The estimator that first sees a model's input, inside any pipelines and frozen wrappers."""
    if isinstance(model, FrozenEstimator):
        return _first_step(model.estimator)
    if isinstance(model, Pipeline) and steps_of(model):
        return _first_step(steps_of(model)[0])
    return model


def _usual_values(step: BaseEstimator | None, medians: Array | None) -> Array | None:
    """The values that may fill gaps: an imputer's, or else ``medians``, or else the step's ``mean_``."""
    if isinstance(step, CategoryEncoder):
        return _usual_values(_first_step(step.numbers_), medians)
    if isinstance(step, PairVerifier):
        return _usual_values(_first_step(step.learner_), medians)
    if isinstance(step, SimpleImputer):
        return step.statistics_
    if medians is None and isinstance(step, StandardScaler | PCA | AutoMetric):
        return step.mean_
    return medians


def fill_numbers(frame: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
    """The rows with each missing number replaced by its feature's usual value, if the model has those."""
    if inputs.usual is None:
        return frame
    numeric = frame.select_dtypes("number").columns
    return frame.fillna(dict(zip(numeric, inputs.usual, strict=True)))
