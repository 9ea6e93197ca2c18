"""Small matrix products run faster on one thread than on several."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

WIDE = 200  # from about this many features, the d x d matrices decide a fit's cost
_controller = cache(ThreadpoolController)  # making one searches the loaded libraries, which is slow


def threads_for(n_features: int) -> AbstractContextManager[object]:
    """Limit BLAS to one thread unless the d x d matrices are large."""
    if n_features >= WIDE:
        return nullcontext()
    return _controller().limit(limits=1, user_api="blas")
