"""Measurements as CSV, with a row for each frame."""

from __future__ import annotations

import csv
from collections.abc import Iterable

from .. import files
from ..arrays import Array

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(
    path: files.StrPath, frames: Array, seconds: Array, names: Iterable[str], values: Array
) -> None:
    """Write a CSV file of `values`, `(frames, names)`, after a frame and a time column."""
    with (
        files.replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as stream,
    ):
        table = csv.writer(stream, lineterminator="\n")
        table.writerow(["frame", "time", *map(_as_text, names)])
        for frame, time, row in zip(frames, seconds, values, strict=True):
            table.writerow([f"{frame:.10g}", f"{time:.6f}", *(f"{v:.6f}" for v in row.tolist())])


def _as_text(name: str) -> str:
    """Escape a title that a spreadsheet would run as a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(_FORMULA_STARTS) else name
