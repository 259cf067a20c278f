"""TRC marker files, as OpenSim, OpenCap, Pose2Sim and Motion Analysis write them.

Under a row of settings and their values, a row that starts with `Frame#` names the markers. Each
row of numbers then holds a frame's number, its time, and x, y and z of every marker.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from .. import files, limits
from ..arrays import Array
from ..errors import Malformed, WindedError
from ..markers import gaps
from .marker_files import LARGEST_VALUE, MarkerFile, with_gaps
from .rates import usual_rate
from .tables import Row, Table, parse_words

_HEADER_ROWS = 40  # the markers' names are looked for no further down
_CLOCK = re.compile(r"frame\W*|time(stamp)?(\W+s\W*)?", re.IGNORECASE)
_AXIS = re.compile(r"[xyz]?\d*", re.IGNORECASE)
_SAME_RATE = 0.02  # the share by which times may run off the stated rate
_MOST_SKIPPED = 10  # frames for each one that is there; more is a mistyped frame number


def read_trc(path: files.StrPath) -> MarkerFile:
    file = files.readable(path, limits.MAX_TABLE_BYTES)
    try:
        return _parse(file.read_bytes(), file.name)
    except Malformed as error:
        raise error.of(file.name) from None


def _parse(data: bytes, name: str) -> MarkerFile:
    rows = parse_words(data, name)
    firsts = ["".join(cells[:1]) for _, cells in rows[:_HEADER_ROWS]]
    at = next((i for i, cell in enumerate(firsts) if _CLOCK.fullmatch(cell)), None)
    if at is None:
        raise Malformed("is not a TRC file, as no row starts with Frame# and names its markers")
    settings, titles, body = _settings(rows[:at]), rows[at][1], rows[at + 1 :]
    first = next((i for i, title in enumerate(titles) if not _CLOCK.fullmatch(title)), 0)
    if first < 2:
        raise Malformed(f"does not have Frame#, Time and the markers' names in line {rows[at][0]}")
    labels = _labels(titles[first:])
    if body and _is_axes(body[0][1]):
        body = body[1:]
    warnings = []
    if len(body) < (declared := _number(settings, "numframes")):
        warnings.append(
            f"'{name}' holds {len(body):,} of the {declared:,.0f} frames that it declares; if it"
            " was not trimmed on purpose, copy it again."
        )
        if data[-1:].strip():  # it may stop in the middle of a number
            body = body[:-1]
    if not body:
        raise Malformed("holds no frames")
    width = first + 3 * max(max(labels) + 1, int(np.nan_to_num(_number(settings, "nummarkers"))))
    has_cells = any("" in cells for _, cells in rows[at : at + 2])
    _check_widths(body, width, has_cells or b"\t" in data, name)
    has_commas = any("," in cell for _, cells in body[:_HEADER_ROWS] for cell in cells[1:])
    has_points = any("." in cell for _, cells in body[:_HEADER_ROWS] for cell in cells[1:2])
    table = Table(name, (), body, (), "," if has_commas and not has_points else ".")
    frames = _frames(table)
    rate, doubts = _rate(table, frames, _number(settings, "datarate"))
    limits.check_duration(f"'{name}'", frames[-1] / rate)
    read = partial(_points, table, frames, first)
    return MarkerFile(
        name, rate, labels, read, settings.get("units", ""), "Y", (*warnings, *doubts)
    )


def _settings(rows: list[Row]) -> dict[str, str]:
    for (_, keys), (_, values) in pairwise(rows):
        if "datarate" in (names := " ".join(keys).lower().split()):
            return dict(
                zip(names, values if "" in values else " ".join(values).split(), strict=False)
            )
    return {}


def _number(settings: dict[str, str], key: str) -> float:
    """Read a setting that is a positive number, or else NaN."""
    try:
        value = float(settings.get(key, "").replace(",", "."))
    except ValueError:
        return math.nan
    return value if 0 < value < LARGEST_VALUE else math.nan


def _labels(titles: list[str]) -> dict[int, str]:
    """Number the markers, whose names stand over their x columns or simply follow each other."""
    named = {column: title for column, title in enumerate(titles) if title}
    if all(column % 3 == 0 for column in named):
        return {column // 3: title for column, title in named.items()}
    return dict(enumerate(named.values()))


def _is_axes(cells: list[str]) -> bool:
    """Tell whether a row is `X1 Y1 Z1` and so on."""
    return all(map(_AXIS.fullmatch, cells)) and not "".join(cells[:1]).isdigit()


def _check_widths(body: list[Row], width: int, may_be_short: bool, name: str) -> None:
    """Refuse rows whose values would go to the wrong markers. Spaces cannot show an empty cell."""
    for line, cells in body:
        if len(cells) > width or (len(cells) < width and not may_be_short):
            raise WindedError(
                f"Line {line} of '{name}' has {len(cells)} values, where its markers need {width};"
                " correct that line, or export the file again with tabs between the values."
            )


def _frames(table: Table) -> Array:
    """Count each row's frame from zero. Frames that the file skips become gaps."""
    numbers = _numbers(table, [0], allow_gaps=False)[:, 0]
    steps = np.diff(numbers)
    if not steps.any():
        return np.arange(len(numbers))
    usual = np.median(steps[steps != 0])
    frames = np.round((numbers - numbers[0]) / abs(usual or 1))
    steps = np.diff(frames)
    if (wrong := (steps < 1) | (steps > _MOST_SKIPPED * len(numbers))).any():
        row = int(wrong.argmax()) + 1
        raise WindedError(
            f"Line {table.rows[row][0]} of '{table.name}' has frame {numbers[row]:g} after frame"
            f" {numbers[row - 1]:g}; keep one trial in a file, with its frames in order."
        )
    limits.check_frames(f"'{table.name}'", frames[-1] + 1)
    return frames.astype(int)


def _rate(table: Table, frames: Array, stated: float) -> tuple[float, list[str]]:
    """Take the stated rate, unless the times say otherwise, as OpenSim goes by those."""
    start, end = table.only([table.rows[0], table.rows[-1]]).numbers([1], allow_gaps=True)[:, 0]
    seconds, expected = end - start, frames[-1] / stated
    # Times are often rounded to hundredths of a second.
    agrees = not seconds > 0 or abs(seconds - expected) <= _SAME_RATE * expected + 0.01
    rate = stated if agrees else frames[-1] / seconds
    if not 0.1 <= rate <= 1e5:
        raise Malformed("has no possible rate, either as its DataRate or in its Time column")
    doubt = (
        f"'{table.name}' states {stated:g} Hz, but its times run at {rate:.4g} Hz, which was taken;"
        " correct its Time column if that is wrong."
    )
    return usual_rate(float(rate)), [] if agrees or math.isnan(stated) else [doubt]


def _points(table: Table, frames: Array, first: int, markers: Sequence[int]) -> Array:
    points = np.full((frames[-1] + 1, len(markers), 3), np.nan)
    if markers:
        columns = [first + 3 * marker + axis for marker in markers for axis in range(3)]
        points[frames] = _numbers(table, columns, allow_gaps=True).reshape(len(frames), -1, 3)
    is_seen = gaps.is_seen(points := with_gaps(points))
    if is_seen.sum(axis=1).max() > 3 and not np.ptp(points[is_seen], axis=0).all():
        raise WindedError(
            f"The markers of '{table.name}' all lie in one plane, as from a single camera;"
            " triangulate them in 3D."
        )
    return points


def _numbers(table: Table, columns: list[int], *, allow_gaps: bool) -> Array:
    """Parse columns at once where they are plain, and else by the table's slower rules."""
    padding = [""] * (max(columns) + 1)
    rows = (cells + padding[len(cells) :] for _, cells in table.rows)
    try:
        values = np.array([[float(row[column] or "nan") for column in columns] for row in rows])
        if table.decimal_mark == "." and (allow_gaps or np.isfinite(values).all()):
            return values
    except ValueError:
        pass
    return table.numbers(columns, allow_gaps=allow_gaps)
