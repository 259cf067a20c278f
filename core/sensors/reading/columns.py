"""Finding a table's accelerometer columns, their unit, and its time column."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import WindedError
from ...formats import timestamps
from ...formats.tables import Table, stated_unit
from ..placement import LIMBS, ONE_G, limb_named, words_in

_TIME = re.compile(r"t|ts|time\w*|\w*time|zeit|temps|tiempo|tempo|epoch|elapsed|date|stamp")
_NO_SIGNAL = re.compile(r"|frames?|samples?|index|idx|id|n|no|unnamed|label|class|subject|activity")
_OTHER_SENSOR = re.compile(
    r"gyr\w*|mag\w*|quat\w*|rot\w*|pos\w*|ori\w*|euler|ang\w*|rad|deg|[gmqw]"
)
_NO_GRAVITY = re.compile(r"linear|user.?acc|without.g", re.IGNORECASE)
_UNITS = {
    r"m/s²|m\W?s(?:ec)?(?:\W*2|²|\Ws|⁻²)|m_?p?_?s_?2|mss": 1.0,
    "g": ONE_G,
    "mg": ONE_G / 1000,
}
_UNIT = re.compile(rf"{next(iter(_UNITS))}|(?:(?<=[(\[ ])|(?<=[xyz]_))m?g(?=\s*[)\]]|$)")
_OTHER_UNIT = re.compile(r"[(\[](in )?(rad|deg|°|[µμu]t\b)", re.IGNORECASE)
_PER_SECOND = re.compile(r"/\s*s|m\Ws", re.IGNORECASE)
_AXIS = re.compile(r"(\w*?)([xyz])|([xyz])(acc\w*|gyr\w*|mag\w*)")


@dataclass(frozen=True)
class SensorTrack:
    """One sensor's readings, as its file has them."""

    name: str
    values: Array
    times: Array | None
    """Each reading's time in seconds, if the file has times."""
    limb: int | None = None
    unit: float | None = None
    """The readings' unit in m/s², if the file states it."""
    lacks_gravity: bool = False
    """Whether the file says that gravity has been removed."""


def tracks_in(table: Table) -> list[SensorTrack]:
    """Read a track for each accelerometer in a table."""
    table = _without_numbered_header(table)
    sensors = _named_sensors(table.header)
    clocks = _time_columns(table, {column for axes in sensors.values() for column in axes})
    sensors = sensors or _sensors_in_order(table, clocks)
    owners = _rows_by_sensor(table) if len(sensors) == 1 else None
    tracks = []
    for rows, limb in owners or [(table, None)]:
        times = _times(rows, clocks)
        for name, columns in sensors.items():
            titles = ", ".join(map(table.title, columns))
            unit = stated_unit(titles, _UNITS, table.name) or _unit(table.title(columns[0]))
            values = rows.numbers(columns, allow_gaps=True)
            facts = unit, bool(_NO_GRAVITY.search(titles))
            tracks.append(SensorTrack(table.name, values, times, limb_named(limb or name), *facts))
    return tracks


def _without_numbered_header(table: Table) -> Table:
    """Drop a first row of 0, 1, 2 and so on, which pandas writes over nameless columns."""
    cells = [cell for cell in table.rows[0][1] if cell]
    if len(table.rows) > 1 and len(cells) > 3 and cells == [str(i) for i in range(len(cells))]:
        return table.only(table.rows[1:])
    return table


def _named_sensors(header: tuple[str, ...]) -> dict[str, list[int]]:
    """Group the accelerometers' x, y and z columns by what else their titles say."""
    found: dict[str, dict[str, int]] = {}
    for column, title in enumerate(header):
        words = words_in(re.sub(r"[(\[].*", "", title) or title)
        matches = {i: match for i, word in enumerate(words) if (match := _AXIS.fullmatch(word))}
        if not matches:
            continue
        at = min(matches, key=lambda i: len(words[i]))
        axis = matches[at][2] or matches[at][3]
        words[at] = matches[at][1] or matches[at][4] or ""
        name = " ".join(filter(None, words))
        while axis in found.setdefault(name, {}):
            name += " again"
        found[name][axis] = column
    whole = {name: [axes[a] for a in "xyz"] for name, axes in found.items() if len(axes) == 3}
    for name, axes in found.items():
        if len(axes) == 2 and limb_named(name) is not None:
            (missing,) = set("xyz") - set(axes)
            raise WindedError(f"The columns of '{name}' lack {missing}; give x, y and z.")
    return {
        name: columns
        for name, columns in whole.items()
        if _is_accelerometer(name, header[columns[0]], is_alone=len(whole) == 1)
    }


def _is_accelerometer(name: str, title: str, *, is_alone: bool) -> bool:
    words = name.split()
    if any(word.startswith("acc") for word in words):
        return True
    if _OTHER_UNIT.search(title) or (not is_alone and any(w.startswith("grav") for w in words)):
        return False
    others = [word for word in words if _OTHER_SENSOR.fullmatch(word)]
    return not others or (_unit(title) is not None and all(len(word) == 1 for word in others))


def _time_columns(table: Table, taken: set[int]) -> list[int]:
    titles = {i: words_in(title) for i, title in enumerate(table.header) if i not in taken}
    named = [
        column
        for column, words in titles.items()
        if any(map(_TIME.fullmatch, words))
        or (timestamps.unit_named(words[-1:]) and not _PER_SECOND.search(table.title(column)))
    ]
    if named or taken:
        return named
    # With no names to go by, they are the columns beyond a multiple of three that only rise.
    width = _width(table)
    edges = [column for column in dict.fromkeys((0, width - 1, 1)) if column < width]
    return [column for column in edges if _rises(table, column)][: width % 3]


def _rises(table: Table, column: int) -> bool:
    if timestamps.is_clock(table, column):
        return True
    if column not in table.numeric:
        return False
    values = table.numbers([column], allow_gaps=True)[:, 0]
    return bool((values[1:] > values[:-1]).any() and (values[1:] < values[:-1]).mean() < 0.05)


def _times(table: Table, columns: list[int]) -> Array | None:
    """Read the times from the finest clock, since spreadsheets round long numbers."""
    clocks = []
    for column in columns:
        words = words_in(table.title(column))
        if column in table.numeric or timestamps.is_clock(table, column) or len(columns) == 1:
            clocks.append(timestamps.read_times(table, column, timestamps.unit_named(words)))
    running = [times for times in clocks if times is not None]
    return max(running, key=lambda times: len(np.unique(times)), default=None)


def _sensors_in_order(table: Table, clocks: list[int]) -> dict[str, list[int]]:
    columns = [column for column in range(_width(table)) if column not in clocks]
    if table.header:
        firsts = [[*words_in(title), ""][0] for title in table.header]
        if any(len(word) > 2 and _OTHER_SENSOR.fullmatch(word) for word in firsts):
            raise WindedError(f"'{table.name}' holds no acceleration; export the accelerometer.")
        columns = [column for column in columns if not _NO_SIGNAL.fullmatch(firsts[column])]
    if len(columns) % 3:
        columns = [column for column in columns if column in table.numeric]
    if len(columns) not in (3, 6, 9, 3 * len(LIMBS)):
        raise WindedError(
            f"'{table.name}' has {len(columns)} columns of readings, not 12 or 3; head those to"
            " use left_arm_x, left_arm_y and so on."
        )
    return {str(i // 3 + 1): columns[i : i + 3] for i in range(0, len(columns), 3)}


def _rows_by_sensor(table: Table) -> list[tuple[Table, str | None]] | None:
    """Split the table by sensor, if the sensors take turns in the rows and a column names them."""
    for column, title in enumerate(table.header):
        if {"sensor", "limb", "device", "location", "placement"} & set(words_in(title)):
            names = ["".join(cells[column : column + 1]) for _, cells in table.rows]
            if len(distinct := dict.fromkeys(names)) <= len(LIMBS):
                pairs = list(zip(table.rows, names, strict=True))
                return [(table.only([r for r, n in pairs if n == name]), name) for name in distinct]
    return None


def _width(table: Table) -> int:
    return len(table.header) or max(len(cells) for _, cells in table.rows)


def _unit(title: str) -> float | None:
    match = _UNIT.search(title.lower())
    return _UNITS.get(match[0], 1.0) if match else None
