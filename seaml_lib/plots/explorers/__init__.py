"""Live pictures with sliders, for JupyterLab."""

from seaml_lib.playground import Playground
from seaml_lib.plots.explorers.bounds import BoundsExplorer
from seaml_lib.plots.explorers.metric import MetricExplorer
from seaml_lib.plots.explorers.trace_ratio import TraceRatioExplorer
from seaml_lib.plots.explorers.verification import VerificationExplorer

__all__ = ["BoundsExplorer", "MetricExplorer", "Playground", "TraceRatioExplorer", "VerificationExplorer"]
