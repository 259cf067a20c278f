"""Keying a take as a new action of an armature, which plays without Winded.

The take is a change to the rest pose, so it is keyed as fatigue is: through the rig's controls.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, PoseBone

from ...core import limits, rotation
from ...core.arrays import Array
from ...core.progress import Job, finish, part
from ...core.skeleton.calibration import hinged_poses_of, poses_of
from ...core.skeleton.channels import REST_VALUES, rotation_property
from ...core.skeleton.controls import Control
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import Links, whole_body
from ...core.skeleton.roles import ROLES
from ...core.skeleton.skeleton import Poses
from ...core.skeleton.take import Take
from ..actions.sources import Source, metres_per_unit, scene_rate
from ..actions.tracks import Track, bone_in, bone_path
from ..arguments import check_first_frame, check_name
from ..rigs import GivenBoneMap, check_armature, is_plain, read_humanoid
from ..sampling.figures import fit_take
from ..sampling.samples import Sample
from ..sampling.stage import Stage, animated_paths, staged
from ..temporary import rollback_on_error
from . import results
from .controls import find_controls, with_idle_goals
from .ik_limbs import MECHANISM_PREFIXES, cycles_in_fk
from .posing import Poser, posing_bones

_STILL_FINGER = np.radians(0.5)  # fingers that turn less than this are left out, which saves time


@dataclass(frozen=True)
class Draft:
    """An action that has no name and does not play yet."""

    track: Track
    frames: Array
    warnings: list[str]


@dataclass(frozen=True)
class KeyedMotion:
    """Generated motion: its action, any warnings, and its first and last frame."""

    action: Action
    warnings: list[str]
    frame_range: tuple[float, float]


def check_new_motion(armature: Object, frame_start: object = None, name: object = None) -> None:
    """Check what `key_take` and `publish_take` need, before the motion is worked out."""
    results.check_can_show(Source(check_armature(armature), None, None), as_layer=False)
    check_first_frame(frame_start)
    check_name(name)
    bpy.context.view_layer.update()  # a script may just have moved the rig or a target


def key_take(
    armature: Object, take: Take, frame_start: float = 1, bone_map: GivenBoneMap = None
) -> Job[Draft]:
    """Key a take on the armature's controls, as an action that does not play yet.

    The take is in the world's coordinates. It is resampled to the scene's rate, and retargeted if
    it is on another figure.
    """
    results.check_can_show(Source(check_armature(armature), None, None), as_layer=False)
    limits.check_frames("The motion", take.seconds * scene_rate())
    take = fit_take(armature, take, bone_map).resampled(scene_rate())
    frames = frame_start + np.arange(len(take))
    goal, humanoid = target_poses(armature, take), read_humanoid(armature, bone_map)
    links, posed = links_of(armature, humanoid, take), posed_bones(armature)
    with rollback_on_error():
        source = Source(armature, track := key_current_switches(armature, frames[0]), None)
        with staged(source) as stage, cycles_in_fk(armature, humanoid, track, frames[:1]) as notes:
            finding = controls_at_rest(stage, source, humanoid, frames[0], links)
            controls, still = yield from part(finding, 0.0, 0.2)
            held = still.held(len(frames))
            poser = Poser(stage, humanoid, controls, frames, held, places_hands=False)
            following = poser.follow(goal.only(links), track)
            changes, warnings = yield from part(following, 0.2, 0.9)
        yield 0.9
        for path, values in changes.items():
            is_turn = path.endswith("quaternion")
            track.key(path, frames, rotation.continuous(values) if is_turn else values)
        # Channels with no keys would keep whatever played before.
        for bone in posed:
            for name in ("location", rotation_property(bone.rotation_mode), "scale"):
                if (path := bone_path(bone.name, name)) not in changes:
                    track.key(path, frames[:1], np.array([REST_VALUES[name]]))
    return Draft(track, frames, notes + warnings)


def publish_take(
    armature: Object,
    draft: Draft,
    name: str,
    *,
    markers: Iterable[tuple[str, float]] = (),
    recipe: Mapping[str, Any] | None = None,
    warnings: Sequence[str] = (),
) -> KeyedMotion:
    """Name a draft and play it.

    `markers` are names with seconds from the start, and `recipe` is JSON that says how it was made.
    It replaces earlier motion of that name, unless that has been edited or is in other use.
    """
    action, (first, last) = draft.track.action, draft.frames[[0, -1]].tolist()
    for title, seconds in markers:
        action.pose_markers.new(title).frame = round(min(first + seconds * scene_rate(), last))
    kept = results.publish_new(armature, draft.track, name, dict(recipe or {}))
    results.show(armature, action)
    return KeyedMotion(action, [*warnings, *draft.warnings, *kept], (first, last))


def target_poses(armature: Object, take: Take) -> Poses:
    """Return the poses that the take asks of the rig's bones, in the scene's units."""
    poses = poses_of(take) if is_plain(armature) else hinged_poses_of(take)
    return poses.transformed(rotation.IDENTITY, 1 / metres_per_unit())


def key_current_switches(armature: Object, frame: float) -> Track:
    """Start a new action that holds the rig's switches and the object's transform as they are."""
    track = Track.new(".winded", armature)
    for path, value in _held_values(armature).items():
        track.key(path, np.array([frame]), value[None])
    return track


def controls_at_rest(
    stage: Stage, source: Source, humanoid: Humanoid, frame: float, links: Links
) -> Job[tuple[list[Control], Sample]]:
    """Put the staged rig at rest, and return the controls of its whole body with their pose."""
    armature, frames = stage.armature, np.array([frame])
    for bone in posed_bones(armature):
        for name, rest in REST_VALUES.items():
            setattr(bone, name, rest)
    found = yield from find_controls(stage, source, humanoid, frames, links)
    controls = with_idle_goals(armature, humanoid, found)
    bones, posed = posing_bones(armature, humanoid, controls, links)
    return controls, finish(stage.sample(frames, bones, posed))


def links_of(armature: Object, humanoid: Humanoid, take: Take) -> Links:
    """Choose the bones that must follow the take, each with the one that it hangs from.

    A control rig works the bones between its joints by itself, and still fingers are left out.
    """
    figure = take.figure
    names, own = figure.names, armature.data.bones
    above = {
        name: names[parent] for name, parent in zip(names[1:], figure.parents[1:], strict=True)
    }
    if is_plain(armature):
        return {names[0]: None} | {name: top for name, top in above.items() if name in own}
    knuckles = [bone for role, bone in figure.roles.items() if role not in ROLES]
    if not (rotation.angle(take.rotations[:, knuckles]) > _STILL_FINGER).any():
        knuckles = []
    return {**whole_body(humanoid), **{names[bone]: above[names[bone]] for bone in knuckles}}


def posed_bones(armature: Object) -> list[PoseBone]:
    """List the bones that animators pose, as against a control rig's mechanism."""
    is_all = is_plain(armature)
    return [
        bone
        for bone in armature.pose.bones
        if is_all or not (bone.name.startswith(MECHANISM_PREFIXES) and _is_mechanism_driven(bone))
    ]


def _is_mechanism_driven(bone: PoseBone) -> bool:
    return bool(bone.constraints) or not bone.name.startswith("DEF-")


def _held_values(armature: Object) -> dict[str, Array]:
    """Read, by data path, the rig's switches and the object's animated transform as they are."""
    playing = Source.as_it_plays(armature)
    paths = [
        path
        for path in (animated_paths(playing) if playing else [])
        if not (bone_in(path) and path.rpartition(".")[2] in REST_VALUES)
    ]
    drivers = armature.animation_data.drivers if armature.animation_data else []
    targets = (t for curve in drivers for v in curve.driver.variables for t in v.targets)
    paths += [t.data_path for t in targets if t.id == armature and t.data_path.endswith('"]')]
    values = {}
    for path in set(paths) - {curve.data_path for curve in drivers}:
        with suppress(ValueError, TypeError):  # a driver may name what is gone, or no number
            values[path] = np.array(armature.path_resolve(path), float, ndmin=1)
    return dict(sorted(values.items()))
