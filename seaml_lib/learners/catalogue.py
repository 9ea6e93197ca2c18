"""The one list of the library's learners.

A learner listed here can be saved in a model file, is offered by ``seaml compare``, keeps its colour and
marker in every figure, and goes through the tests that all learners share.
"""

from typing import NamedTuple

from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.base import Learner
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.kissme import KISSME
from seaml_lib.learners.ldml import LDML
from seaml_lib.learners.lmnn import LMNN
from seaml_lib.learners.rca import RCA
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.trace_ratio import TraceRatio


class Method(NamedTuple):
    """A learner's class, with its colour and its matplotlib marker."""

    learner: type[Learner]
    colour: str
    marker: str


# By the name that tables, figures and the command line use. The colours are those of plots/style.py.
METHODS = {
    "SEAML": Method(SEAML, "#D55E00", "o"),
    "SEA-ITML": Method(SEAITML, "#56B4E9", "D"),
    "ITML": Method(ITML, "#0072B2", "s"),
    "LMNN": Method(LMNN, "#009E73", "^"),
    "LDML": Method(LDML, "#E69F00", "P"),
    "KISSME": Method(KISSME, "#332288", "*"),
    "DML-eig": Method(DMLEig, "#CC79A7", "v"),
    "RCA": Method(RCA, "#882255", "d"),
    "TraceRatio": Method(TraceRatio, "#D55E00", "h"),
    "AutoMetric": Method(AutoMetric, "#000000", "p"),
}
