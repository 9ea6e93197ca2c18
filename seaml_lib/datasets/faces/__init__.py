"""The face verification benchmarks: LFW and PubFig pairs, the authors' features, ours, and stand-ins."""

from seaml_lib.datasets.faces.benchmark import PairBenchmark
from seaml_lib.datasets.faces.loading import FEATURE_SETS, load_benchmark, load_lfw_photographs
from seaml_lib.datasets.faces.stand_in import stand_in_benchmark, stand_in_images

__all__ = [
    "FEATURE_SETS",
    "PairBenchmark",
    "load_benchmark",
    "load_lfw_photographs",
    "stand_in_benchmark",
    "stand_in_images",
]
