"""OpenSim models on rigs of their own proportions, against OpenSim's lengths."""

from __future__ import annotations

import numpy as np

from .recorded import recorded
from .tables import BenchRun, BenchTable, Measure, Rows, Value, by_case


def lengths(run: BenchRun) -> Rows:
    measures = (
        Measure("Muscles that wrap only cylinders", form=".0f"),
        Measure("Within 3 % in every pose", " %", ".0f", least=90),
        Measure("Median of their worst errors", " %", ".1f"),
        Measure("Worst error", " %", ".1f"),
    )
    cases: dict[str, list[Value]] = {}
    for case, found in recorded(run, "muscles/test_opensim_lengths.py").cases("worst errors"):
        errors = 100 * np.array(found)
        cases[case] = [len(errors), 100 * np.mean(errors < 3), np.median(errors), errors.max()]
    return by_case("Model and motion", measures, cases)


TABLES = [BenchTable("OpenSim models", lengths)]
