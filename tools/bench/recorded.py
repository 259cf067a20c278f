"""Run tests, and collect what they give to `record_property`. This is also the pytest plugin."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from winded.core.arrays import Array

from .page import ROOT
from .tables import BenchRun, Unavailable

_LOG, _THOROUGH = "WINDED_FIGURES", "WINDED_THOROUGH"


@dataclass(frozen=True)
class Figures:
    entries: list[tuple[str, str, Any]]
    """Rows of a figure's name, the id of the test's parameters, and the value."""

    def cases(self, name: str) -> list[tuple[str, Any]]:
        if found := [(case, value) for own, case, value in self.entries if own == name]:
            return found
        raise LookupError(f"No test recorded '{name}'.")

    def all(self, name: str) -> Array:
        return np.array([value for _, value in self.cases(name)])

    def one(self, name: str) -> Any:
        ((_, value),) = self.cases(name)
        return value


def recorded(run: BenchRun, *tests: str) -> Figures:
    """Run those of `tests` (files or functions) that record figures, and collect the figures."""
    with TemporaryDirectory() as folder:
        log = Path(folder, "figures.jsonl")
        settings = {_LOG: log, _THOROUGH: "" if run.is_quick else "1", "WINDED_DATA": run.data}
        options = ["-qx", "-p", "no:cacheprovider", "-p", __name__, f"--basetemp={folder}/tests"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *options, *(f"tests/{test}" for test in tests)],
            cwd=ROOT,
            env=os.environ | {name: str(value) for name, value in settings.items()},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"A test failed:\n{done.stdout[-3000:]}{done.stderr[-1000:]}")
        reports = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    for report in reports:
        if report["skipped"]:
            raise Unavailable(report["skipped"].removeprefix("Skipped: "))
    return Figures([(name, r["case"], value) for r in reports for name, value in r["figures"]])


def pytest_collection_modifyitems(items: list[Any]) -> None:
    """Keep the tests that record figures. A quick run keeps their first and last cases."""
    cases: dict[str, list[Any]] = {}
    for item in items:
        if "record_property" in item.fixturenames:
            cases.setdefault(item.nodeid.partition("[")[0], []).append(item)
    items.clear()
    for own in cases.values():
        items += own if os.environ[_THOROUGH] else own[:: max(len(own) - 1, 1)]


def pytest_runtest_logreport(report: Any) -> None:
    if report.when == "call" or report.skipped:
        entry = {
            "case": report.nodeid.partition("[")[2].removesuffix("]"),
            "figures": report.user_properties,
            "skipped": report.longrepr[2] if report.skipped else "",
        }
        with Path(os.environ[_LOG]).open("a", encoding="utf-8") as log:
            print(json.dumps(entry, default=lambda array: array.tolist()), file=log)
