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
        kernel = self
        # -P and ignore_cwd: a stray numpy.py in the user's folder must not be imported.
        # Not ipykernel_launcher, which would also drop that folder from an explicit PYTHONPATH.
        command = [sys.executable, "-P", "-m", "ipykernel", "-f", "{connection_file}"]
        command += ["--InteractiveShellApp.ignore_cwd=True"]
        # A normal shutdown begins with an interrupt, which the kernel sometimes logs as an error.
        command += ["--IPKernelApp.log_level=CRITICAL"]

        class Manager(AsyncKernelManager):
            @property
            def kernel_spec(self) -> KernelSpec:
                return KernelSpec(argv=command, language="python", display_name="seaml")

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                self.connection_file = str(kernel.scratch / "kernel.json")
                if os.name == "posix" and len(os.fsencode(kernel.scratch)) < LONGEST_SOCKET_PATH:
                    # Kernels that start together can pick the same free port; files cannot collide.
                    self.transport, self.ip = "ipc", str(kernel.scratch / "socket")
                await super().start_kernel(**options, env=os.environ | kernel.environment)
                kernel._process = psutil.Process(getattr(self.provisioner, "pid"))  # noqa: B009
                if kernel._killed:
                    kernel.kill()

            async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
                for process in kernel._family():
                    with contextlib.suppress(psutil.Error):
                        kernel.cpu_seconds += sum(process.cpu_times()[:4])
                await super().shutdown_kernel(now, restart)

        return Manager

    def kill(self) -> None:
        """End the kernel and its workers, now or as soon as it has started."""
        self._killed = True
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                # joblib's tracker ignores this signal, and so lives to remove the workers' semaphores.
                process.terminate()

    def _family(self) -> list[psutil.Process]:
        try:
            return [self._process, *self._process.children(recursive=True)] if self._process else []
        except psutil.Error:
            return []
