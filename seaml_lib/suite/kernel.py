"""A notebook's kernel: always this interpreter, whatever is on PATH or among the user's kernel specs."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
LONGEST_SOCKET_PATH = 90
# -P and ignore_cwd: a stray numpy.py in the user's folder must not be imported.
# Not ipykernel_launcher, which would also drop that folder from an explicit PYTHONPATH.
COMMAND = [
    *(sys.executable, "-P", "-m", "ipykernel", "-f", "{connection_file}"),
    "--InteractiveShellApp.ignore_cwd=True",
    "--IPKernelApp.log_level=CRITICAL",  # a normal shutdown's interrupt is sometimes logged as an error
]


class Kernel:
    """Configures one kernel for papermill, and lets another thread time it or end it."""

    def __init__(self, scratch: Path, environment: dict[str, str]) -> None:
        self.scratch = scratch
        self.environment = environment | ONE_THREAD
        self.environment |= {
            "IPYTHONDIR": str(scratch),
            "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # older kernels print a notice about debugging
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        self.cpu_seconds = 0.0
        self._process: psutil.Process | None = None
        self._killed = False

    def manager_class(self) -> type[AsyncKernelManager]:
        """A kernel manager class whose `owner` is this kernel, since papermill takes only a class."""
        return type("Manager", (_Manager,), {"owner": self})

    def kill(self) -> None:
        """End the kernel and its workers, now or as soon as it has started."""
        self._killed = True
        for process in self._family():
            with contextlib.suppress(psutil.Error):  # it has ended already
                # joblib's tracker ignores this signal, and so lives to remove the workers' semaphores.
                process.terminate()

    def note_start(self, pid: int) -> None:
        """Remember the kernel's process, and end it at once if `kill` came before it started."""
        self._process = psutil.Process(pid)
        if self._killed:
            self.kill()

    def count_cpu_time(self) -> None:
        """Add the processor time of the kernel and its workers to `cpu_seconds`."""
        for process in self._family():
            with contextlib.suppress(psutil.Error):  # it has ended already
                times = process.cpu_times()
                self.cpu_seconds += times.user + times.system + times.children_user + times.children_system

    def _family(self) -> list[psutil.Process]:
        """The kernel's process and all its descendants, or none if it is not running."""
        if self._process is None:
            return []
        try:
            return [self._process, *self._process.children(recursive=True)]
        except psutil.Error:
            return []


class _Manager(AsyncKernelManager):
    """Jupyter's kernel manager, made to run `COMMAND` and to report to the `Kernel` that owns it."""

    owner: Kernel

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(argv=COMMAND, language="python", display_name="seaml")

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        """Start the kernel with its owner's folder and environment, and tell the owner its process."""
        scratch = self.owner.scratch
        self.connection_file = str(scratch / "kernel.json")
        if os.name == "posix" and len(os.fsencode(scratch)) < LONGEST_SOCKET_PATH:
            # Kernels that start together can pick the same free port; files cannot collide.
            self.transport = "ipc"
            self.ip = str(scratch / "socket")
        await super().start_kernel(**options, env=os.environ | self.owner.environment)
        self.owner.note_start(self.provisioner.pid)  # type: ignore[union-attr]

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        self.owner.count_cpu_time()
        await super().shutdown_kernel(now, restart)
