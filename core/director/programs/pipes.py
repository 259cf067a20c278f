"""Pipes that never make their user wait."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from typing import IO

_READ_BYTES = 2**16
_WRITE_BYTES = 2**11  # Windows takes nothing of a write that does not fit its 4 kB whole


class Pipe:
    """Our end of a pipe to or from another process."""

    def __init__(self, stream: IO[bytes] | None):
        assert stream
        self._stream = stream
        self.passed = 0
        """The bytes read or written so far."""
        self.has_ended = False
        """Whether all has been read that will ever come."""
        _stop_blocking(stream.fileno())

    def read(self, enough: int) -> bytes:
        """What has come, stopping once there is `enough`."""
        data = bytearray()
        with suppress(OSError):  # it is empty, for which Windows has no error of its own
            while len(data) < enough and not self.has_ended:
                chunk = os.read(self._stream.fileno(), _READ_BYTES)
                data += chunk
                self.has_ended = not chunk
        self.passed += len(data)
        return bytes(data)

    def write(self, data: bytes) -> int:
        """Write as much as there is room for, and return how much that was."""
        done = 0
        with suppress(OSError):  # it is full, or the reader has gone and its output may tell why
            while done < len(data) and (
                count := os.write(self._stream.fileno(), data[done : done + _WRITE_BYTES])
            ):
                done += count
        self.passed += done
        return done

    def close(self) -> None:
        self._stream.close()


def _stop_blocking(descriptor: int) -> None:
    if sys.platform == "win32":  # where `os.set_blocking` came only with Python 3.12
        import ctypes
        import msvcrt

        handle, no_wait = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), ctypes.c_ulong(1)
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        if not kernel.SetNamedPipeHandleState(handle, ctypes.byref(no_wait), None, None):
            raise ctypes.WinError(ctypes.get_last_error())
    else:
        os.set_blocking(descriptor, False)
