"""Ending a worker when its parent dies, through the system, so that busy native code ends too."""

from __future__ import annotations

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import struct
    from ctypes.wintypes import HANDLE

    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x101

    @contextmanager
    def tied_to_this_process(worker: subprocess.Popen[bytes]) -> Iterator[None]:
        """Put the worker in a Windows job, which ends when this process drops its handle."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
        job = HANDLE(kernel.CreateJobObjectW(None, None))
        limits = struct.pack("16xI124x", _KILL_ON_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        process = HANDLE(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, worker.pid))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        try:
            yield
        finally:
            kernel.CloseHandle(job)

    def exit_with_parent() -> None:
        """Do nothing: the parent's job ends this worker."""

else:
    import fcntl
    import select
    import signal

    @contextmanager
    def tied_to_this_process(worker: subprocess.Popen[bytes]) -> Iterator[None]:
        """Hold the worker's stdin open; it closes when this process dies."""
        with worker:
            yield

    def exit_with_parent() -> None:
        """Make this worker exit on the signal that comes when its stdin is closed."""
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGIO, libc._exit)  # a handler in Python would wait for Blender's code
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
        if select.select([0], [], [], 0)[0]:  # closed while this was starting
            os._exit(1)
