"""PUBLISHED NUMBERS: what the SEAML paper prints. Nothing here was computed by this project.

Source: Wang, Zuo, Zhang and Li, "Shrinkage Expansion Adaptive Metric Learning", ECCV 2014, LNCS 8695,
456-471. Rates are in percent. A key that is absent has no legible printed number. "KissMe" is spelled
KISSME throughout.
"""

from typing import NamedTuple


class SetSummary(NamedTuple):
    """One column of Table 1."""

    classes: int
    train: int
    test: int
    dimension: int


class Score(NamedTuple):
    """A printed accuracy, and the figure after its plus-minus sign if it has one."""

    mean: float
    spread: float | None = None

    def __str__(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.spread is None else f" ± {self.spread:.1f}")


TABLE1 = {
    "wine": SetSummary(3, 125, 53, 13),
    "iris": SetSummary(3, 105, 45, 4),
    "segmentation": SetSummary(7, 1617, 693, 19),
    "optdigits": SetSummary(10, 1934, 946, 64),
    "letter": SetSummary(26, 16000, 4000, 16),
    "sonar": SetSummary(2, 188, 20, 60),
    "waveform": SetSummary(3, 3500, 1500, 21),
    "diabetes": SetSummary(2, 538, 230, 8),
    "ionosphere": SetSummary(2, 176, 175, 34),
    "breast": SetSummary(2, 398, 171, 30),
    "face": SetSummary(40, 280, 120, 64),
    "cardiotocography": SetSummary(10, 1914, 212, 21),
}

# The copy of Table 2 that we transcribed is damaged: only the SEAML row is whole. The other cells were
# placed by their position in the row, and the first three row names follow the order of section 5.1.
TABLE2: dict[str, dict[str, float]] = {
    "Euclidean": {"segmentation": 94.28, "waveform": 81.13, "diabetes": 68.91},
    "ITML": {"segmentation": 94.98, "optdigits": 98.54, "diabetes": 70.04},
    "LMNN": {
        "segmentation": 96.31,
        "optdigits": 98.63,
        "letter": 96.55,
        "sonar": 88.43,
        "waveform": 81.39,
        "diabetes": 70.3,
    },
    "DML-eig": {"letter": 96.14, "diabetes": 72.29},
    "SEA-ITML": {"optdigits": 98.74, "diabetes": 71.56},
    "SEAML": {
        "wine": 98.54,
        "iris": 97.13,
        "segmentation": 97.21,
        "optdigits": 98.67,
        "letter": 97.77,
        "sonar": 88.67,
        "waveform": 85.02,
        "diabetes": 71.94,
        "ionosphere": 86.81,
        "breast": 95.75,
        "face": 97.89,
        "cardiotocography": 80.31,
    },
}
TABLE2_AVERAGE_RANK = {"SEAML": 1.92}
TABLE2_RUNS = 100
TABLE2_NEIGHBOURS = 3

# LFW, image-restricted, by the authors' features. The "LDA-based" row is lost in our copy; so is LDML's
# attribute cell, which the text of section 5.2 gives.
TABLE3: dict[str, dict[str, Score]] = {
    "SIFT": {
        "LDML": Score(77.5, 0.5),
        "ITML": Score(76.2, 0.5),
        "DML-eig": Score(81.3, 2.3),
        "SODFML": Score(81.0),
        "KISSME": Score(80.5),
        "SEA-ITML": Score(82.4, 1.7),
        "SEAML": Score(83.2, 1.2),
    },
    "Attributes": {
        "LDML": Score(83.4),
        "ITML": Score(84.0),
        "KISSME": Score(84.6),
        "SEA-ITML": Score(85.8),
        "SEAML": Score(85.8),
    },
}

# LFW, image-restricted: method -> (features, accuracy). "Nowark" is the paper's spelling of Nowak.
TABLE4: dict[str, tuple[str, Score]] = {
    "MERL+Nowark": ("SIFT and geometry", Score(76.2, 0.6)),
    "V1-like/MKL": ("V1-like features", Score(79.4, 0.5)),
    "MRF-MLBP": ("Multi-scale LBP", Score(79.1, 0.2)),
    "APEM(fusion)": ("Dense SIFT + LBP", Score(84.1, 1.2)),
    "Attr.& sim. classifiers": ("Attributes", Score(85.3)),
    "DML-eig combined": ("SIFT + LBP + TPLBP + FPLBP", Score(85.7, 0.6)),
    "Fisher vector face": ("Dense SIFT", Score(87.5, 1.5)),
    "Li et al.": ("SIFT + HG vector features", Score(89.6)),
    "SEA-ITML": ("SIFT + Attributes", Score(87.2, 1.7)),
    "SEAML": ("SIFT + Attributes", Score(87.5, 1.3)),
}

# PubFig attributes. Headed "EER", these are accuracies at the equal-error point: higher is better.
TABLE5 = {
    "Euclidean": 72.5,
    "ITML": 69.3,
    "LMNN": 73.5,
    "LDML": 77.6,
    "KISSME": 77.6,
    "SVM": 77.6,
    "SEA-ITML": 77.8,
    "SEAML": 78.6,
}

# Fig. 2 and section 1: the threshold b.
FIG2_THRESHOLD = 69.96

# Fig. 4 has no numbers; its discussion gives each method's best dimension and SEAML's loss at the last.
FIG4_BEST_DIMENSION = {"ITML": 55, "LDML": 35, "DML-eig": 100, "SEAML": 170}
FIG4_LAST_DIMENSION = 200
FIG4_SEAML_DROP = 0.6

# Section 4: the search for delta, and the gain ("more than 1%") credited to the two-step rule.
DELTA_RANGE = (0.0, 3.0)
DELTA_RULE_GAIN = 1.0

# Section 5: the size of LFW.
LFW_SIZE = {"images": 13233, "people": 5749, "folds": 10, "pairs_per_fold": 600}


class TraceRatioRow(NamedTuple):
    """A published optimum, and the products with A and with B, added, that two methods took to reach it."""

    rho: float
    subspace_products: int
    newton_products: int


# Not from the SEAML paper. Source: Ferrandi, Hochstenbach and Oliveira, "A subspace method for large-scale
# trace ratio problems", arXiv 2402.02920, and the result files of github.com/gferrandi/traceratio-matlab.
# These are means over their runs with single vectors. They count a vector through both A and B as one
# product, so their counts are doubled here. They stop once the residual's 2-norm is under the tolerance.
FERRANDI = {
    "Fashion-MNIST, s = 0.1": TraceRatioRow(5.139, 14_190, 69_614),
    "Fashion-MNIST, s = 0": TraceRatioRow(13.509, 18_008, 158_462),
    "synthetic": TraceRatioRow(1.4108, 50, 140),
}
FERRANDI_TOLERANCE = 1e-6
