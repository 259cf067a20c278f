"""Retargeting: one skeleton's motion, keyed on another armature."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from bpy.types import Action, Object

from ..core.arrays import Z
from ..core.contact import detection
from ..core.errors import unknown
from ..core.files import StrPath
from ..core.formats.takes import read_recording
from ..core.motion.recordings import pooled_takes
from ..core.progress import Job, finish, part
from ..core.skeleton.take import Take
from ..scene.actions.sources import active_action, scene_rate
from ..scene.actions.tracks import find_action
from ..scene.drawing.meshes import skin_points
from ..scene.keying.takes import KeyedMotion, check_new_motion, key_take, publish_take
from ..scene.rigs import GivenBoneMap, check_armature, read_humanoid
from ..scene.sampling import figures
from ..scene.sampling.figures import NamedTake


def retarget(
    source: Object | StrPath,
    armature: Object,
    action: Action | str | None = None,
    *,
    name: str | None = None,
    bone_map: GivenBoneMap = None,
    frame_start: int = 1,
) -> Job[KeyedMotion]:
    """Key the motion of an armature or a file on `armature`, at its place and on its floor.

    `action` is the source's, and `bone_map` is for `armature`.
    """
    check_new_motion(armature, frame_start, name)
    humanoid = read_humanoid(armature, bone_map)  # before a long file is read in vain
    if isinstance(source, str | os.PathLike):
        reading = _read_file(Path(source), action)
    else:
        reading = yield from part(_read_rig(check_armature(source), action), 0.0, 0.4)
    take = figures.fit_take(armature, reading.take, bone_map)
    take = replace(take, root=take.root + figures.place_of(armature))
    draft = yield from part(key_take(armature, take, frame_start, bone_map), 0.4, 1.0)
    return publish_take(
        armature,
        draft,
        name or f"{reading.name}_retargeted",
        recipe={"retargeted": reading.name},
        warnings=(*reading.warnings, *humanoid.map_warnings(armature.name)),
    )


def _read_rig(source: Object, action: Action | str | None) -> Job[NamedTake]:
    """Read an armature's action as a take.

    A skin shows where the floor is. Bare bones are put on the floor that their contacts suggest.
    """
    reading = yield from figures.read_take(source, action, scene_rate())
    is_bare = skin_points(source) is None
    return replace(reading, take=_put_on_floor(reading.take)) if is_bare else reading


def _read_file(file: Path, action: Action | str | None) -> NamedTake:
    wanted = action.name if isinstance(action, Action) else action
    if file.suffix.lower() == ".bvh":
        recording = read_recording(file, scene_rate())
        if wanted not in (None, file.stem):
            raise unknown("action", wanted, [file.stem])
        return NamedTake(
            file.stem, 0, _put_on_floor(pooled_takes([recording])[0]), recording.warnings
        )
    with figures.temporary_import(file) as (source, actions):
        names = {held: title for title, held in actions.items()}
        if wanted is None:
            chosen = active if (active := active_action(source)) in names else next(iter(names))
        else:
            chosen = actions.get(wanted) or find_action(wanted, names)
        reading = finish(_read_rig(source, chosen))
        return replace(reading, name=names[chosen] if len(names) > 1 else file.stem)


def _put_on_floor(take: Take) -> Take:
    """Lower or raise the root so that the floor under the feet is at height 0."""
    floor = detection.floor_under(take.soles(), take.rate, take.figure.size)
    return replace(take, root=take.root - floor[:, None] * Z)
