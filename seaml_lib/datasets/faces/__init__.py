"""The face verification benchmarks: LFW and PubFig pairs, with the authors' features or ours."""

from seaml_lib.datasets.faces.benchmark import PairBenchmark
from seaml_lib.datasets.faces.loading import FEATURE_SETS, load_benchmark, load_lfw_photographs

__all__ = ["FEATURE_SETS", "PairBenchmark", "load_benchmark", "load_lfw_photographs"]
