"""Having the system end a worker when its parent dies, whatever either is doing then."""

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
    def holding(worker: subprocess.Popen[bytes]) -> Iterator[None]:
        """In the parent: put it in a job, which ends with its last handle."""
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

    def hold_on() -> None:
        """In the worker, for which the job does it all."""

else:
    import fcntl
    import select
    import signal

    @contextmanager
    def holding(worker: subprocess.Popen[bytes]) -> Iterator[None]:
        """In the parent: keep the pipe to its stdin open."""
        with worker:
            yield

    def hold_on() -> None:
        """In the worker: exit on the signal that comes when its stdin is closed."""
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGIO, libc._exit)  # a handler in Python would wait for Blender's code
        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
        if select.select([0], [], [], 0)[0]:  # closed while this was starting
            os._exit(1)
