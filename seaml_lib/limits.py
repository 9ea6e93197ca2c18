"""Sizes beyond which the library refuses at once, instead of running out of memory later."""

MAX_METRIC_FEATURES = 5_000
MAX_SDP_FEATURES = 80
MAX_SDP_COEFFICIENTS = 20_000_000


class TooLarge(ValueError):
    """The input exceeds one of the stated limits."""


def check_metric_size(n_features: int) -> None:
    """Refuse more features than a method with a d x d matrix can handle."""
    if n_features > MAX_METRIC_FEATURES:
        raise TooLarge(
            f"{n_features:,} features exceed the limit of {MAX_METRIC_FEATURES:,} for methods that learn a "
            "d x d matrix. Reduce them with PCA first, or use TraceRatio."
        )


def check_sdp_size(n_pairs: int, n_features: int) -> None:
    """Refuse a problem too large for the general-purpose reference solver."""
    coefficients = n_pairs * n_features * (n_features + 1) // 2
    if n_features > MAX_SDP_FEATURES or coefficients > MAX_SDP_COEFFICIENTS:
        raise TooLarge(
            f"{n_pairs:,} pairs of {n_features:,} features are too many for solver='sdp', whose limits are "
            f"{MAX_SDP_FEATURES} features and {MAX_SDP_COEFFICIENTS:,} coefficients, n_pairs * d(d + 1)/2. "
            "Use solver='auto', which solves the same problem."
        )
