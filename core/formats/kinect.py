"""Recordings of a Kinect v2's joints: IntelliRehabDS's text, UI-PRMD's pairs, and plain tables."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from .. import euler, files, kinematics, limits
from ..arrays import Array
from ..errors import WindedError, listing
from ..markers.kinect import fit_skeleton
from ..markers.kinect_joints import JOINTS, KinectRecording
from ..skeleton.clip import Clip
from . import timestamps
from .tables import METRES, Table, parse_table, read_table, stated_unit

SUFFIXES = (".txt", ".csv")

_RATE = 30.0  # Hz, the sensor's own
_PROBE_BYTES = 16_384  # a header and a few rows of 75 numbers
_SPINE_BASE = re.compile(r"\(\s*SpineBase\s*,", re.IGNORECASE)
_GROUP = re.compile(r"\(\s*(\w+)\s*,\s*(\w+)\s*,([^,()]*),([^,()]*),([^,()]*)(?:,[^,()]*){0,2}\)")
_INDEX = {name.lower(): index for index, name in enumerate(JOINTS)}
_OPTIONAL = re.compile("Hand|Thumb|Foot")

# UI-PRMD keeps a recording in a pair of files, on a skeleton of 22 joints.
_HALF = re.compile("positions|angles", re.IGNORECASE)
_PAIR_PARENTS = (-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
_PAIR_COLUMNS = 3 * len(_PAIR_PARENTS)
_PAIR_JOINTS = {"SpineBase": 0, "SpineMid": 1, "SpineShoulder": 2, "Neck": 4, "Head": 5} | {
    part + side: first + step
    for parts, firsts in (("Shoulder Elbow Wrist", (7, 11)), ("Hip Knee Ankle Foot", (14, 18)))
    for side, first in zip(("Left", "Right"), firsts, strict=True)
    for step, part in enumerate(parts.split())
}


def read_kinect(path: files.StrPath) -> Clip:
    """Read a recording as a clip that stands on the floor, Z up and in metres."""
    return fit_skeleton(read_joints(path))


def read_joints(path: files.StrPath) -> KinectRecording:
    """Read a recording's joint positions, in the camera's space."""
    file = files.readable(path, limits.MAX_TABLE_BYTES)
    data = file.read_bytes()
    if _SPINE_BASE.search(text := files.decode(data)):
        return _from_groups(text, file.name)
    if not re.search(r"\d", text):
        raise _other_kind(file.name, "holds no numbers")
    table = parse_table(data, file.name)
    if _HALF.search(file.stem) and _is_half(table):
        return _from_pair(file, table)
    return _from_table(table)


def is_recording(file: Path) -> bool:
    """Tell a recording from other text by the start of the file. A UI-PRMD pair counts once."""
    try:
        with file.open("rb") as stream:
            text = files.decode(stream.read(_PROBE_BYTES))
        if _SPINE_BASE.search(text):
            return True
        table = parse_table(text.rpartition("\n")[0].encode(), file.name)
        if _is_half(table):
            return "positions" in file.stem.lower()
        return bool(_columns(table))
    except (OSError, WindedError):
        return False


def _is_half(table: Table) -> bool:
    return len(table.numeric) == _PAIR_COLUMNS and not _named_columns(table)


def _other_kind(name: str, reason: str) -> WindedError:
    return WindedError(
        f"'{name}' is not a Kinect recording, as it {reason}; give x, y and z of the 25 joints in"
        " each row, a file of IntelliRehabDS, or one of UI-PRMD's Kinect positions or angles."
    )


def _from_groups(text: str, name: str) -> KinectRecording:
    """Read IntelliRehabDS's lines of `frame,body,milliseconds,(Joint,Tracked,x,y,z,px,py),...`."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if "(" in line]
    stamps, warnings = [], []
    rows: list[Array] = []
    for number, line in lines:
        try:
            stamp, row = _grouped_row(line)
        except (ValueError, KeyError):
            if number != lines[-1][0] or not rows:
                raise WindedError(
                    f"Line {number} of '{name}' is not a frame, a body, a time and 25 joints;"
                    " correct or remove that line."
                ) from None
            warnings.append("The last frame is cut off, and was left out.")
        else:
            stamps.append(stamp)
            rows.append(row)
    _, bodies, milliseconds = np.transpose(stamps)
    values = np.array(rows)
    if (np.diff(milliseconds)[np.diff(bodies) != 0] < 500 / _RATE).any():
        ids, counts = np.unique(bodies, return_counts=True)
        is_kept = bodies == ids[counts.argmax()]
        milliseconds, values = milliseconds[is_kept], values[is_kept]
        warnings.append("Several people were in view; the one who was there longest is used.")
    values = _resample(name, milliseconds / 1000, values, _RATE)
    return KinectRecording(name, _RATE, values[..., :3], values[..., 3] > 0.5, tuple(warnings))


def _grouped_row(line: str) -> tuple[Array, Array]:
    """Parse a line's three stamps, and each joint's position and whether it was inferred."""
    frame, body, time = map(float, line.partition("(")[0].strip(' \t,"').split(","))
    groups = {_INDEX[joint.lower()]: rest for joint, *rest in _GROUP.findall(line)}
    row = np.empty((len(JOINTS), 4))
    for joint in range(len(JOINTS)):
        state, *place = groups[joint]
        row[joint] = *map(float, place), state.lower() == "inferred"
        if state.lower() == "nottracked":
            row[joint, :3] = np.nan
    if not np.isfinite(frame + body + time):
        raise ValueError
    return np.array([frame, body, time]), row


def _from_pair(file: Path, table: Table) -> KinectRecording:
    """Read a UI-PRMD pair, which holds each joint's offset and rotation in its parent's frame."""
    word = _HALF.findall(file.stem)[-1]
    is_angles = word.lower() == "angles"
    wanted = ("positions" if is_angles else "angles").join(file.name.rsplit(word, 1))
    partner = file.with_name(wanted)
    if not partner.is_file():
        alike = (other for other in file.parent.iterdir() if other.name.lower() == wanted.lower())
        # The set itself keeps them in two folders, Positions and Angles.
        apart = file.absolute().parent.with_name("Positions" if is_angles else "Angles") / wanted
        partner = next(alike, apart)
    if not partner.is_file():
        raise WindedError(f"'{file.name}' is half of a recording; put '{wanted}' beside it.")
    other = read_table(partner)
    if (len(other.rows), len(other.numeric)) != (len(table.rows), _PAIR_COLUMNS):
        raise WindedError(
            f"'{file.name}' has {len(table.rows)} rows of {_PAIR_COLUMNS} numbers, but"
            f" '{partner.name}' has {len(other.rows)} of {len(other.numeric)}; copy both again."
        )
    halves = (other, table) if is_angles else (table, other)
    offsets, angles = (t.numbers(t.numeric).reshape(len(t.rows), -1, 3) for t in halves)
    rotations = euler.to_rotations(np.radians(angles[..., [2, 0, 1]]), "ZXY")
    world = kinematics.world_rotations(_PAIR_PARENTS, rotations)
    joints = kinematics.world_positions(_PAIR_PARENTS, world, offsets)
    points = np.full((len(joints), len(JOINTS), 3), np.nan)
    points[:, [JOINTS.index(name) for name in _PAIR_JOINTS]] = joints[:, [*_PAIR_JOINTS.values()]]
    return KinectRecording(file.name, _RATE, points, np.zeros(points.shape[:2], bool))


def _from_table(table: Table) -> KinectRecording:
    columns = _columns(table)
    points = np.full((len(table.rows), 3 * len(JOINTS)), np.nan)
    units = [stated_unit(table.title(c), METRES, table.name) or 1.0 for c in columns.values()]
    points[:, list(columns)] = table.numbers(columns.values(), allow_gaps=True) * units
    points, rate = points.reshape(len(points), -1, 3), _RATE
    points[~points.any(axis=2)] = np.nan  # the sensor writes zeros for a joint that it has lost
    if (times := _times(table, set(columns.values()))) is not None:
        steps = np.diff(np.unique(times))
        rate = timestamps.rate_of(np.unique(times))
        if abs(np.median(steps) * _RATE - 1) < 0.1:
            rate = _RATE
        points = _resample(table.name, times, points, rate)
    return KinectRecording(table.name, rate, points, np.zeros(points.shape[:2], bool))


def _columns(table: Table) -> dict[int, int]:
    """Map the index of each coordinate in a frame to the column that holds it."""
    count = 3 * len(JOINTS)
    if named := _named_columns(table):
        lacking = {JOINTS[index // 3]: None for index in range(count) if index not in named}
        if needed := [joint for joint in lacking if not _OPTIONAL.match(joint)]:
            raise _other_kind(table.name, f"lacks columns for {listing(needed, 4)}")
        return named
    numeric = [column for column in table.numeric if not _is_stamp(table, column)]
    numeric = numeric or list(table.numeric)
    if len(numeric) < count or len(table.numeric) > count + 2:
        raise _other_kind(table.name, f"has {len(numeric)} columns of numbers, not {count}")
    return dict(enumerate(numeric[-count:]))


def _named_columns(table: Table) -> dict[int, int]:
    """Find coordinates by titles such as `SpineBase_X` or `LeftElbow.position.x`."""
    found: dict[int, int] = {}
    for column, title in enumerate(table.header):
        letters = re.sub(r"[(\[].*|joint(type)?|pos(ition)?|[^a-z]", "", title.lower())
        for joint, axis in ((letters[:-1], letters[-1:]), (letters[1:], letters[:1])):
            joint = re.sub("^(left|right)(.*)", r"\2\1", joint)
            if joint in _INDEX and axis in ("x", "y", "z"):
                found.setdefault(3 * _INDEX[joint] + "xyz".index(axis), column)
    return found


def _is_stamp(table: Table, column: int) -> bool:
    return bool(re.search(r"time|frame|sec|^(t|ms)($| \()", table.title(column).lower()))


def _times(table: Table, taken: set[int]) -> Array | None:
    spare = [column for column in range(len(table.rows[0][1])) if column not in taken]
    for column in reversed(spare):
        title = table.title(column).lower()
        words = re.findall(r"[^\W\d_]+", title)
        unit = timestamps.unit_named(words)
        is_timed = unit or "time" in title or words[:1] == ["t"]
        is_untitled = not title and column in table.numeric
        times = timestamps.read_times(table, column, unit) if is_timed or is_untitled else None
        if times is not None:
            return times
    return None


def _resample(name: str, times: Array, values: Array, rate: float) -> Array:
    """Resample at `rate`, so that dropped frames do not hurry the motion."""
    limits.check_duration(f"'{name}'", float(np.ptp(times)))
    limits.check_frames(f"'{name}'", np.ptp(times) * rate)
    if (np.diff(times) < -2 * timestamps.LONGEST_GAP).any():
        raise WindedError(f"Time runs backwards in '{name}'; give each take a file of its own.")
    times, rows = timestamps.in_order(times, values.reshape(len(values), -1))
    wanted = times[0] + np.arange(round(np.ptp(times) * rate) + 1) / rate
    return timestamps.values_at(wanted, times, rows).reshape(-1, *values.shape[1:])
