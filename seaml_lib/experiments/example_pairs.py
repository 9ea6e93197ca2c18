"""The tasks of Figs. 3 and 6: draw eight pairs of a benchmark, and see what a metric makes of each."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from seaml_lib.datasets.download import DataUnavailable, locate
from seaml_lib.datasets.faces.benchmark import PairList
from seaml_lib.datasets.faces.formats import read_pair_list
from seaml_lib.experiments.folds import Fold, fit_fold
from seaml_lib.experiments.tasks import Row, Source, tolerates
from seaml_lib.experiments.verification import Study
from seaml_lib.experiments.verification_methods import Model

N_EXAMPLES = 8


def read_list(source: Source, name: str) -> PairList:
    """A benchmark's list of pairs, from the file of this name."""
    if not (source.data_dir or source.download):
        raise DataUnavailable(f"Another draw needs {name} in data_dir (--data on the command line).")
    return read_pair_list(locate(name, source.data_dir, source.download))


def example(pairs: PairList, seed: int, number: int) -> Row:
    """Pair ``number`` of eight drawn at random, with its position in the list. Four similar ones lead."""
    rng = np.random.default_rng(seed)
    similar = rng.choice(np.flatnonzero(pairs.similar), N_EXAMPLES // 2, replace=False)
    dissimilar = rng.choice(np.flatnonzero(~pairs.similar), N_EXAMPLES // 2, replace=False)
    position = [*similar, *dissimilar][number]
    return _name_pair(pairs, position) | {"position": position}


def judge_examples(
    study: Study, method: str, model: Model, positions: Iterable[int], fold_size: int
) -> pd.DataFrame:
    """``judge_pair`` for each position in the list, on the fold that tests it. Empty without the features."""
    rows = []
    for position in positions:
        fold = position // fold_size + 1
        rows.append(study.measure("example_pairs", judge_pair, method, {fold: model}, position=position))
    return pd.concat(rows, ignore_index=True)


@tolerates(before=0.01, after=0.2, threshold=0.2)
def judge_pair(fold: Fold, model: Model, position: int) -> Row:
    """A test pair's squared distance before and after learning on the other folds, with the threshold.

    The distances are NaN if one of the pair's images has no features.
    """
    if fold.train[position]:
        raise ValueError(
            f"Pair {position} is a training pair of this fold. Judge it in the fold that tests it."
        )
    outcome = fit_fold(fold, model)
    is_tested = fold.test[position]
    return _name_pair(fold, position) | {
        "before": round(outcome.before[position], 3) if is_tested else np.nan,
        "after": round(outcome.after[position], 3) if is_tested else np.nan,
        "threshold": round(outcome.threshold, 3),
    }


def _name_pair(pairs: PairList | Fold, position: int) -> Row:
    """The names of the two images of the pair at this position, and whether it is similar."""
    first, second = pairs.indices[position]
    return {"first": pairs.images[first], "second": pairs.images[second], "similar": pairs.similar[position]}
