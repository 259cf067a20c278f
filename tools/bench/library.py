"""One `winded bake` of all the recorded clips, and what a second job gains."""

from __future__ import annotations

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from . import datasets
from .running import in_new_process
from .tables import BenchRun, BenchTable, Measure, Rows, Value, by_case
from .timing import peak_megabytes


def library(run: BenchRun) -> Rows:
    others = [] if run.is_quick else sorted(run.needs("mocap").glob("*/*.bvh"))
    with TemporaryDirectory() as folder:
        files = datasets.unpack_cmu(run, Path(folder)) + others
        some = files[:: 2 if run.is_quick else 4]
        one, two, whole = (
            in_new_process(_bake, *how) for how in ((some, 1), (some, 2), (files, 2))
        )
    measures = (
        Measure("Time", " s", ".0f"),
        Measure("Peak memory of a process", " MB", ".0f"),
        Measure("Faster than one job", "×", least=1.6),
    )
    cases: dict[str, tuple[Value, ...]] = {
        f"Every fourth, {len(some)}, with one job": (*one, ""),
        "The same, with two": (*two, one[0] / two[0]),
        f"All {len(files)}, with two": (*whole, ""),
    }
    return by_case("Files", measures, cases)


def _bake(files: list[Path], jobs: int) -> tuple[float, float]:
    """Run a bake, and return its seconds and the peak memory of its largest process in MB."""
    with TemporaryDirectory() as output:
        command = [Path(sys.executable).with_name("winded"), "bake", *files, "-o", output]
        start = time.perf_counter()
        done = subprocess.run(
            [*map(str, command), "--fatigue=0.4", f"--jobs={jobs}"], capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"A bake failed:\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
    return seconds, peak_megabytes(of_children=True)


TABLES = [BenchTable("A whole library", library, is_timed=True)]
