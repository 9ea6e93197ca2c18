"""The classes that a model file may hold. No other class is ever built from a file."""

import re

from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

from seaml_lib.bounds import AdaptiveBounds, DrawnBounds, FixedBounds
from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.base import MetricLearner
from seaml_lib.learners.catalogue import METHODS
from seaml_lib.learners.categories import CategoryEncoder
from seaml_lib.learners.neighbour_pipeline import NeighbourPipeline
from seaml_lib.learners.pair_svm import PairSVM
from seaml_lib.learners.robust import RobustColumns
from seaml_lib.learners.tuned import Tuned
from seaml_lib.learners.verifier import PairVerifier

OURS: tuple[type, ...] = (
    *(method.learner for method in METHODS.values()),
    Tuned,
    PairVerifier,
    PairSVM,
    RobustColumns,
    CategoryEncoder,
    NeighbourPipeline,
    AdaptiveBounds,
    FixedBounds,
    DrawnBounds,
)
# Of scikit-learn's classes only these documented attributes are kept, so a file suits any of its versions.
THEIRS: dict[type, tuple[str, ...]] = {
    Pipeline: (),
    FrozenEstimator: (),
    StandardScaler: ("mean_", "var_", "scale_", "n_samples_seen_"),
    Normalizer: (),
    SimpleImputer: ("statistics_",),
    PCA: (
        "components_",
        "mean_",
        "explained_variance_",
        "explained_variance_ratio_",
        "singular_values_",
        "noise_variance_",
        "n_components_",
        "n_samples_",
    ),
    Nystroem: ("components_", "component_indices_", "normalization_"),
    LinearSVC: ("coef_", "intercept_", "classes_"),
    LogisticRegression: ("coef_", "intercept_", "classes_"),
}
# The classes' names are part of the format, so none may be renamed.
BY_NAME = {part.__name__: part for part in (*OURS, *THEIRS)}

# Older files lack these parameters and attributes. Each has the value that says what such a model did.
_ADDED_LATER: dict[type, dict[str, object]] = {
    MetricLearner: {"standardize": False, "column_scales_": None},
    PairSVM: {"standardize": False},
    AutoMetric: {"original_weight": 0, "original_weight_": 0.0, "embeddings_": False, "projection_": None},
}
_FITTED_NAME = re.compile(r"[A-Za-z]\w*(?<!_)_")


def is_stored(part: type, attribute: str) -> bool:
    """Whether a model file holds this attribute of a class, as the result of a fit."""
    if part in THEIRS:
        return attribute in ("n_features_in_", "feature_names_in_", *THEIRS[part])
    return bool(_FITTED_NAME.fullmatch(attribute))


def added_later(part: type) -> dict[str, object]:
    """The values of the parameters and attributes that an older file of this class may lack."""
    for base, values in _ADDED_LATER.items():
        if issubclass(part, base):
            return values
    return {}
