"""The script that an armature keeps. It lives in the panel's properties, so undo covers it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.coach.joints import ANGLES, COLUMNS, JOINTS, PARTS
from ...core.coach.script import MOST_POSTURES, Script, ScriptPosture
from ...core.errors import WindedError
from .. import memo
from ..actions.sources import scene_rate
from ..rigs import check_editable
from ..storage.notes import newer
from .properties import panel_of

_VERSION = 1  # of the way that the script is stored
_DIGITS = 4  # of a time, which Blender keeps in single precision


def check_can_keep(armature: Object) -> None:
    check_editable(armature, "keep an exercise")
    _check_not_newer(panel_of(armature))


def keep(armature: Object, script: Script, first_frame: float) -> None:
    """Store a script on an armature. `first_frame` is that of the demonstration."""
    check_can_keep(armature)
    panel = panel_of(armature)
    panel.version, panel.title = _VERSION, script.name
    panel.repetitions, panel.start = script.repetitions, script.start
    panel.postures.clear()
    for posture in script.postures:
        frame = first_frame + (script.start + posture.time) * scene_rate()
        _fill(panel.postures.add(), posture, frame)
    panel.posture_index = 0


def kept(armature: Object) -> Script:
    """Read an armature's script.

    It is the very same object until it is edited, since the viewport asks at every redraw.
    """
    panel = panel_of(armature)
    if not panel.postures:
        raise WindedError(f"'{armature.name}' has no exercise script; suggest or load one.")
    _check_readable(panel)
    rows = sorted(panel.postures, key=lambda row: row.time)
    key = panel.title, panel.repetitions, panel.start, [*map(_content, rows)]

    def read() -> Script:
        return Script(panel.title, tuple(map(_posture, rows)), panel.repetitions, panel.start)

    return memo.remembered(armature, "exercise", key, read)


def kept_if_readable(armature: Object) -> Script | None:
    with suppress(WindedError):
        return kept(armature)
    return None


def asks_the_same(a: Script, b: Script) -> bool:
    """Tell whether two scripts ask the same of a performer, names and repetitions aside."""
    return a is b or (
        np.array_equal(a.times, b.times)
        and np.array_equal(a.angles, b.angles)
        and [p.important for p in a.postures] == [p.important for p in b.postures]
    )


def time_at(panel: Any, frame: float) -> float:
    """Map a frame of the demonstration to the script's time, which runs on beyond the postures."""
    if not panel.postures:
        return 0.0
    frames, times = np.array(sorted((row.frame, row.time) for row in panel.postures)).T
    beyond = frame - np.clip(frame, frames[0], frames[-1])
    return float(np.interp(frame, frames, times) + beyond / scene_rate())


def mark(armature: Object, frame: float, seen: ScriptPosture) -> None:
    """Store `seen` as the key posture at `frame`.

    A posture that is already there gets the new pose, and keeps all else. A new one is judged as
    its nearest neighbour is.
    """
    check_can_keep(armature)
    _check_readable(panel := panel_of(armature))
    rows = panel.postures
    index = min(range(len(rows)), key=lambda i: abs(rows[i].frame - frame), default=None)
    near = seen if index is None else _posture(rows[index])
    if index is not None and round(rows[index].frame) == round(frame):
        posture = replace(seen, name=near.name, time=near.time)
    elif len(rows) == MOST_POSTURES:
        raise WindedError(f"An exercise can have {MOST_POSTURES} key postures; remove some first.")
    else:
        time = time_at(panel, frame)
        for row in rows if time < 0 else ():
            row.time -= time
        name = next(name for n in count(len(rows) + 1) if (name := f"Posture {n}") not in rows)
        posture, index = replace(seen, name=name, time=max(time, 0)), len(rows)
        rows.add()
    _fill(rows[index], replace(posture, important=near.important), frame)
    place = sum(row.time < rows[index].time for row in rows)
    rows.move(index, place)
    panel.version = _VERSION
    panel.posture_index = place


def spread(armature: Object) -> None:
    """Copy the highlighted joint's importance and tolerance to every posture."""
    _check_readable(panel := panel_of(armature))
    row = panel.postures[panel.posture_index]
    model = row.joints[row.joint_index]
    for joint in (other.joints[model.name] for other in panel.postures):
        joint.is_important, joint.tolerance = model.is_important, model.tolerance


def _check_not_newer(panel: Any) -> None:
    if panel.version > _VERSION:
        raise newer(f"The exercise of '{panel.id_data.name}'")


def _check_readable(panel: Any) -> None:
    _check_not_newer(panel)
    is_whole = all(row.joints.keys() == list(PARTS) for row in panel.postures)
    if panel.postures and not (is_whole and panel.version == _VERSION):
        raise WindedError("The stored exercise is damaged; load it again, or suggest another.")


def _fill(row: Any, posture: ScriptPosture, frame: float) -> None:
    row.name, row.time, row.frame = posture.name, posture.time, frame
    row.planted, row.lift = [bool(is_down) for is_down in posture.planted], posture.lift
    row.place = posture.place
    for part, columns in COLUMNS.items():
        joint = row.joints.get(part) or row.joints.add()
        joint.name, joint.is_important = part, part in posture.important
        joint.angles[: len(columns)] = (posture.angles[columns].round(6) + 0).tolist()  # no -0°
        joint.tolerance = posture.important.get(part, joint.tolerance)
    row.joint_index = min(map(PARTS.index, posture.important), default=0)


def _posture(row: Any) -> ScriptPosture:
    angles: Array = np.zeros(len(ANGLES))
    for part, columns in COLUMNS.items():
        angles[columns] = row.joints[part].angles[: len(columns)]
    important = {j.name: j.tolerance for j in row.joints if j.is_important and j.name in JOINTS}
    time = round(row.time, _DIGITS)
    return ScriptPosture(row.name, time, angles, important, row.planted[:], row.lift, row.place[:])


def _content(row: Any) -> tuple[Any, ...]:
    joints = [(joint.is_important, joint.tolerance, joint.angles[:]) for joint in row.joints]
    return row.name, row.time, row.planted[:], row.lift, row.place[:], joints
