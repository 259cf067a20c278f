"""Sharing tasks among worker processes, through files in a scratch folder.

A worker claims a task by creating a file, so the quick ones take more. One that crashes is
replaced, and the task that it held is tried once more in a process of its own: Blender's importers
and exporters keep state from file to file, so the fault may be an earlier one's.
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import WindedError
from ..formats.documents import write_json
from . import lifeline
from .plan import BakeTask, Output

TaskOutcome = dict[str, Any]
"""One input's entry in the report."""

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_POLL_SECONDS = 0.05  # brief beside a bake, yet leaves the parent idle


def outcome_of(task: BakeTask, status: str, error: str | None = None) -> TaskOutcome:
    """Start a task's entry in the report, with no warnings and no outputs."""
    return {"input": task.input, "status": status, "error": error, "warnings": [], "outputs": []}


def run_in_workers(
    tasks: Sequence[BakeTask], command: Sequence[str], count: int
) -> Iterator[TaskOutcome]:
    """Run the tasks in `count` workers, and yield their outcomes as they come.

    `command` starts a worker, given the scratch folder and a name for it.
    """
    # The largest go first, so that no worker is left with one at the end.
    tasks = sorted(tasks, key=lambda task: -_size(Path(task.input)))
    running: dict[str, subprocess.Popen[bytes]] = {}
    crashed: dict[int, int] = {}
    with (
        tempfile.TemporaryDirectory(prefix="winded-", ignore_cleanup_errors=True) as scratch,
        ExitStack() as held,
    ):
        folder, waiting, started = Path(scratch), dict(enumerate(tasks)), 0
        write_json(folder / "tasks.json", list(map(asdict, tasks)))
        last_claim = folder / f"{len(tasks) - 1}.claim"
        try:
            while waiting:
                while len(running) < min(count, len(waiting)) and not last_claim.exists():
                    started += 1
                    running[str(started)] = _start(command, folder, str(started))
                    held.enter_context(lifeline.tied_to_this_process(running[str(started)]))
                time.sleep(_POLL_SECONDS)
                ended = [name for name, process in running.items() if process.poll() is not None]
                for done in folder.glob("*.done"):
                    del waiting[int(done.stem)]
                    yield json.loads(done.read_bytes())
                    done.unlink()
                for name in ended:
                    code, claims = running.pop(name).returncode, _claims(folder, name)
                    # One that leaves with work to do and takes none would be replaced for ever.
                    if not claims and (code or not last_claim.exists()):
                        raise _failed_start(folder, name, code)
                    for index in waiting.keys() & claims.keys():
                        if claims[index] == name or not running:
                            crashed[index] = code
                            del waiting[index]
        finally:
            for process in running.values():
                process.kill()
                process.wait()
    for index, code in crashed.items():
        if tasks[1:]:
            yield from run_in_workers([tasks[index]], command, 1)
        else:
            crash = f"Blender crashed on this file (exit code {code}); export it again."
            yield outcome_of(tasks[index], "failed", crash)


def work(folder: Path, name: str, run: Callable[[BakeTask], TaskOutcome]) -> None:
    """Take tasks, as a worker, until none is left or the parent has gone."""
    lifeline.exit_with_parent()
    for index, stored in enumerate(json.loads((folder / "tasks.json").read_bytes())):
        try:
            with (folder / f"{index}.claim").open("x") as claim:
                claim.write(name)
        except FileExistsError:
            continue
        stored["outputs"] = [Output(**output) for output in stored["outputs"]]
        write_json(folder / f"{index}.done", run(BakeTask(**stored)))


def _claims(folder: Path, name: str) -> dict[int, str]:
    """Map task numbers to signatures, for the claims signed `name` or not yet signed."""
    signed = {int(claim.stem): claim.read_text() for claim in folder.glob("*.claim")}
    return {index: signature for index, signature in signed.items() if signature in (name, "")}


def _failed_start(folder: Path, name: str, code: int) -> WindedError:
    last_line = (folder / f"{name}.log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
    cause = last_line or f"exit code {code}"
    return WindedError(f"A worker could not start ({cause}); check that Winded is installed.")


def _start(command: Sequence[str], folder: Path, name: str) -> subprocess.Popen[bytes]:
    arguments = [*command, str(folder), name]
    # Its temporary files go with the scratch folder, even if it crashes or is killed.
    env = os.environ | _ONE_THREAD | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    with (folder / f"{name}.log").open("wb") as log:
        return subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=log, stderr=log, env=env)


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0
