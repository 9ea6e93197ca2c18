"""The `seaml` command. Commands import what they need when they run, so that help appears quickly."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, Parameter

from seaml_lib.cli import listing, own_data, reproduce, verify

app = App(
    name="seaml",
    help="Adaptive metric learning and the trace ratio: run the notebooks, or try your own data.",
    version=lambda: version("seaml-lib"),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(reproduce.reproduce)
app.command(reproduce.run)
app.command(verify.verify)
app.command(listing.notebooks, name="list")
app.command(listing.data)
app.command(own_data.compare)
app.command(own_data.transform)
app.command(own_data.predict)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gives one message and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does, for what its encoding lacks
    # SIGTERM acts like Ctrl-C, so that the notebooks' kernels are stopped too.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *place, **details: _complain(f"warning: {message}")
            app(arguments)
            sys.stdout.flush()
    except BrokenPipeError:  # as in `seaml list | head`
        # Python flushes stdout again at exit, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError) as error:
        _complain(str(error))
        return 1
    except KeyboardInterrupt:
        _complain("Interrupted. Finished results are kept.")
        return 128 + signal.SIGINT.value  # as shells report an interrupt
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    return 0


def _complain(message: str) -> None:
    print(f"seaml: {message}", file=sys.stderr)
