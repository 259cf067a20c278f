"""A child process that answers each line of JSON with one, within a timeout."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import IO, Any

import numpy as np

from ...errors import WindedError

_READ_BYTES = 2**16  # at a time: the usual size of a pipe's buffer
_WRITE_BYTES = 2**11  # Windows takes nothing of a write that does not fit its 4 kB whole

LONGEST_LINE = 2**20  # bytes, so that a runaway program cannot fill the memory
_TAIL = 400  # characters of its error output that an error quotes
_GRACE_SECONDS = 0.5  # for it to end by itself, before it is killed
_SHORTEST_NAP = 1e-4  # seconds between polls at first, so that a quick answer is not delayed
_LONGEST_NAP = 0.02  # and at most, so that a slow one costs little processor time


class Pipe:
    """Our end of a pipe to or from another process, which never blocks."""

    def __init__(self, stream: IO[bytes] | None):
        assert stream
        self._stream = stream
        self.passed = 0
        """The bytes read or written so far."""
        self.has_ended = False
        """Whether all has been read that will ever come."""
        _stop_blocking(stream.fileno())

    def read(self, enough: int) -> bytes:
        """Read what has come, stopping once there is `enough`."""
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


class Program:
    """A running program. Its pipes are polled, since Windows cannot select them."""

    def __init__(self, command: Sequence[str]):
        self.name = Path(command[0]).name
        if command[0].lower().endswith(".py"):
            if not Path(command[0]).is_file():
                raise WindedError(f"There is no file '{command[0]}'; give its whole path.")
            command = [sys.executable, *command]
        try:
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (OSError, ValueError) as error:
            raise WindedError(
                f"'{command[0]}' cannot be started ({getattr(error, 'strerror', error)}); check"
                " the command."
            ) from None
        self._kill: Callable[[], None] | None = _killer(self._process.pid)
        self._input, self._output = Pipe(self._process.stdin), Pipe(self._process.stdout)
        self._error_output = Pipe(self._process.stderr)
        self._unsent = self._unread = self._errors = b""
        self._count = 0

    def ask(self, request: Mapping[str, Any], seconds: float) -> dict[str, Any]:
        """Send a request, and wait up to `seconds` for its answer."""
        self._count += 1
        text = json.dumps({"n": self._count, **request}, default=_plain)
        self._unsent += text.encode() + b"\n"
        line = self._answer(request["type"], seconds)
        if len(line) > LONGEST_LINE:
            raise self.failure(f"wrote a line of over {LONGEST_LINE:,} bytes; have it write less")
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise self.failure(
                f"wrote {line[:60].decode(errors='replace').strip()!r}, which is no JSON object;"
                " have it print all else to stderr"
            )
        if "error" in answer:
            raise self.failure(f"gave up: {str(answer['error'])[:_TAIL].rstrip('.')}")
        if answer.pop("n", None) != self._count:
            raise self.failure("answered out of turn; have it answer each line once, with its 'n'")
        return answer

    def failure(self, problem: str) -> WindedError:
        """End the program, and return an error that quotes the end of its error output."""
        self.close()
        words = self._errors.decode(errors="replace").split()
        tail = f" Its error output ends: {' '.join(words)[-_TAIL:]}" if words else ""
        return WindedError(f"The program '{self.name}' {problem}.{tail}")

    def close(self) -> None:
        """Close the program's input, give it a moment to end, and then kill it and its children."""
        if (kill := self._kill) is None:
            return
        self._kill = None
        self._input.close()
        try:
            for _ in self._polls(_GRACE_SECONDS):
                if self._process.poll() is not None:
                    break
        finally:
            kill()
            self._process.kill()
            self._process.wait()
            self._listen()
            self._output.close()
            self._error_output.close()

    def _answer(self, kind: str, seconds: float) -> bytes:
        for _ in self._polls(seconds):
            # Asked before reading, so that its last line is not lost. A child may hold its output
            # open, after it has ended itself.
            has_ended = self._process.poll() is not None
            self._unsent = self._unsent[self._input.write(self._unsent) :]
            if b"\n" not in self._unread:
                self._unread += self._output.read(LONGEST_LINE + 1)
            has_ended |= self._output.has_ended
            line, end, rest = self._unread.partition(b"\n")
            if end or len(line) > LONGEST_LINE or (line and has_ended):
                self._unread = rest
                return line + end
            if has_ended:
                self.close()
                raise self.failure(
                    f"ended with status {self._process.returncode} before it answered '{kind}';"
                    " mend it"
                )
        raise self.failure(
            f"did not answer '{kind}' within {seconds:g} s; have it flush each line, or give a"
            " longer timeout"
        )

    def _polls(self, seconds: float) -> Iterator[None]:
        """Yield until the time is up, ever more rarely while nothing passes through the pipes."""
        pipes = self._input, self._output, self._error_output
        deadline, nap = monotonic() + seconds, 0.0
        while True:
            is_last, before = monotonic() >= deadline, sum(pipe.passed for pipe in pipes)
            self._listen()
            yield
            if is_last:
                return
            is_idle = sum(pipe.passed for pipe in pipes) == before
            nap = min(max(1.2 * nap, _SHORTEST_NAP), _LONGEST_NAP) if is_idle else 0.0
            sleep(nap)

    def _listen(self) -> None:
        """Drain the error output and keep its end. A full pipe would block the program."""
        self._errors = (self._errors + self._error_output.read(LONGEST_LINE))[-16 * _TAIL :]


def _plain(value: object) -> object:
    """Convert what JSON has no type for: NumPy's numbers to numbers, and a path to text."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _killer(pid: int) -> Callable[[], None]:
    """Return a function that ends a new process's children, even once it has ended itself."""
    if sys.platform == "win32":
        import ctypes

        kernel, may_assign = ctypes.WinDLL("kernel32"), 0x0101
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        process = ctypes.c_void_p(kernel.OpenProcess(may_assign, False, pid))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)

        def kill() -> None:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)

    else:

        def kill() -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)

    return kill
