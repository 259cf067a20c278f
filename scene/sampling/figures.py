"""Reading armatures as figures, and any clip as a take. `keying.takes` goes the other way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core import rotation
from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.files import StrPath
from ...core.formats.takes import read_recording
from ...core.motion.recordings import RATE, Recording, pooled_takes
from ...core.motion.retargeting import retarget
from ...core.progress import Job, finish, part
from ...core.skeleton import stance
from ...core.skeleton.calibration import figure_bones, figure_of, is_figure_of, take_of
from ...core.skeleton.figure import Figure
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.skeleton import Poses
from ...core.skeleton.take import Take
from ..actions.sources import Source, active_action, bakeable_actions, metres_per_unit
from ..actions.tracks import Track
from ..drawing.meshes import skin_points
from ..io.importing import import_file
from ..io.origins import origin_of
from ..rigs import GivenBoneMap, check_armature, read_humanoid
from ..storage import records
from ..temporary import selecting, watch_new_data
from .stage import staged

_CALIBRATING_CLIPS = 3  # actions read to calibrate a rig; each must be sampled whole


@dataclass(frozen=True)
class NamedTake:
    """A take that was read from a clip, with its name and any warnings."""

    name: str
    """The action's name, or the file's if it holds only one action."""
    clip: int
    """The index of the clip that it came from, among those given."""
    take: Take
    """The motion, on the clip's own figure and not yet put on the floor."""
    warnings: tuple[str, ...] = ()


def read_figure(armature: Object, bone_map: GivenBoneMap = None) -> Figure:
    """Calibrate a figure from the rig's rest pose, and from its actions if that is not upright."""
    humanoid = _in_metres(read_humanoid(check_armature(armature), bone_map))
    clips = []
    if not stance.rests_upright(humanoid):
        # Motion that Winded made would only hand back the calibration that it was made with.
        own = [action for action in bakeable_actions(armature) if not records.making_of(action)]
        sources = filter(None, (Source.as_it_plays(armature, a) for a in own[:_CALIBRATING_CLIPS]))
        recordings = (finish(_record(source, bone_map, RATE)) for source in sources)
        clips = [recording.poses for recording in recordings if not recording.is_mirrored]
    poses = clips[0] if clips else humanoid.rest()
    humanoid = stance.with_true_sides(humanoid, poses)
    skin = skin_points(armature)
    skin = None if skin is None else skin * metres_per_unit()
    return figure_of(humanoid, clips, RATE, floor_of(armature), skin)


def fit_take(armature: Object, take: Take, bone_map: GivenBoneMap = None) -> Take:
    """Retarget a take to the armature, unless it is on those very bones already."""
    if is_figure_of(take.figure, _in_metres(read_humanoid(check_armature(armature), bone_map))):
        return take
    return retarget(take, read_figure(armature, bone_map))


def floor_of(armature: Object) -> float:
    """Return the floor's height in metres: the resting skin's lowest point, or else the origin."""
    skin = skin_points(armature)
    height = armature.matrix_world[2][3] if skin is None else skin[:, 2].min()
    return float(height) * metres_per_unit()


def place_of(armature: Object) -> Array:
    """Return the point of the floor under the armature's origin, in metres."""
    x, y, _ = np.array(armature.matrix_world.translation) * metres_per_unit()
    return np.array([x, y, floor_of(armature)])


def read_takes(
    armature: Object,
    clips: Sequence[StrPath | Action],
    *,
    bone_map: GivenBoneMap = None,
    rate: float = RATE,
    left_out: dict[int, str] | None = None,
) -> Job[list[NamedTake]]:
    """Read all the motion in `clips`, which are files or actions. The scene is left as it was.

    An action is read on `armature`, or else on the rig in the scene that it was made for. With
    `left_out`, a clip that cannot be read is noted there by its index, and is no error.
    """
    found: list[tuple[str, int, Recording]] = []
    own: set[int] = set()
    for index, clip in enumerate(clips):
        try:
            if isinstance(clip, Action):
                owner = owner_of(armature, clip)
                source = Source.required(owner, clip)
                reading = _record(source, bone_map if owner == armature else None, rate)
                recording = yield from part(reading, index / len(clips), (index + 1) / len(clips))
                own |= {index} if owner == armature and not recording.is_mirrored else set()
                named = {clip.name: recording}
            else:
                named = _file_recordings(clip, rate)
        except WindedError as error:
            if left_out is None:
                raise
            left_out[index], named = str(error), {}
        found += [(name, index, recording) for name, recording in named.items()]
        yield (index + 1) / len(clips)

    others = [recording for _, index, recording in found if index not in own]
    takes = dict(zip(others, pooled_takes(others), strict=True))
    if len(others) < len(found):
        figure = read_figure(armature, bone_map)
        takes |= {r: take_of(figure, r.poses, rate) for _, index, r in found if index in own}
    return [NamedTake(name, index, takes[r], r.warnings) for name, index, r in found]


def read_take(
    armature: Object, action: Action | str | None, rate: float, then: Poses | None = None
) -> Job[NamedTake]:
    """Read an action of this armature, or all that it is playing, relative to `place_of` it.

    `then` are more poses to end the take with, in metres from that place.
    """
    source = Source.required(check_armature(armature), action)
    recording = yield from _record(source, None, rate)
    poses = replace(recording.poses, heads=recording.poses.heads - place_of(armature))
    poses = poses if then is None else Poses.joined([poses, then.only(poses.bones)])
    if recording.is_mirrored or skin_points(armature) is None:
        return NamedTake(source.name, 0, pooled_takes([replace(recording, poses=poses)])[0])
    return NamedTake(source.name, 0, take_of(read_figure(armature), poses, rate))


def frames_of(armature: Object, action: Action | str | None, take: Take) -> Array:
    """Return the action's frame for each frame of `read_take`, which may skip a reference pose."""
    return _drop_short_step(Source.required(armature, action).timeline(rate=take.rate).frames)[
        -len(take) :
    ]


def _file_recordings(path: StrPath, rate: float = RATE) -> dict[str, Recording]:
    """Read all the motion in a file, by name."""
    file = Path(path)
    if file.suffix.lower() == ".bvh":
        return {file.stem: read_recording(file, rate)}
    with temporary_import(file) as (armature, actions):
        sources = {name: Source.required(armature, action) for name, action in actions.items()}
        warnings = tuple(origin_of(armature).warnings)
        return {
            name if len(sources) > 1 else file.stem: replace(
                finish(_record(source, None, rate)), warnings=warnings
            )
            for name, source in sources.items()
        }


@contextmanager
def temporary_import(file: Path) -> Iterator[tuple[Object, dict[str, Action]]]:
    """Import a file for the length of the block.

    It yields the armature, and its actions by the names that the file gives them.
    """
    taken, libraries = set(bpy.data.actions.keys()), set(bpy.data.libraries)
    with selecting([]):
        new = watch_new_data()
        try:
            armature = import_file(file)[0]
            actions = [a for a in bakeable_actions(armature) if a in new("actions")]
            if not actions:
                raise WindedError(f"'{file.name}' holds no motion; export it with its animation.")
            yield armature, {_own_name(action, armature, taken): action for action in actions}
        finally:
            bpy.data.batch_remove(new())
            bpy.data.batch_remove(set(bpy.data.libraries) - libraries)


def _own_name(action: Action, armature: Object, taken: set[str]) -> str:
    """Strip what importers add to an action's name: the armature's name, and a number."""
    stem, _, number = action.name.rpartition(".")
    name: str = stem if number.isdecimal() and stem in taken else action.name
    prefixes = armature.name, armature.name.rpartition(".")[0]
    return "|".join(word for word in name.split("|") if word not in prefixes) or name


def owner_of(armature: Object, action: Action) -> Object:
    """Find the rig with most of the action's bones; of equals, `armature`, or one playing it."""

    def fitness(rig: Object) -> tuple[int, bool, bool]:
        track = Track.of(rig, action)
        shared = len(track.bones() & set(rig.data.bones.keys())) if track else 0
        return shared, rig == armature, active_action(rig) == action

    return max([armature, *(o for o in bpy.data.objects if o.type == "ARMATURE")], key=fitness)


def _record(source: Source, bone_map: GivenBoneMap, rate: float) -> Job[Recording]:
    """Sample a source at `rate`, in metres."""
    frames = _drop_short_step(source.timeline(rate=rate).frames)
    with staged(source, with_layers=source.stack is not None) as stage:
        humanoid = read_humanoid(source.armature, bone_map, stage.world_at(frames[0]))
        sample = yield from stage.sample(frames, figure_bones(humanoid))
    poses = sample.poses.transformed(rotation.IDENTITY, metres_per_unit())
    rest = sample.rest_of(humanoid)
    recording = Recording.of(_in_metres(rest), poses, rate, rate)
    return replace(recording, is_mirrored=rest is not humanoid)


def _drop_short_step(frames: Array) -> Array:
    """Drop the last frame if its step is cut short, where the motion would seem to stall."""
    steps = np.diff(frames)
    return frames[:-1] if steps[-1] < 0.9 * steps[0] else frames


def _in_metres(humanoid: Humanoid) -> Humanoid:
    skeleton = humanoid.skeleton.transformed(rotation.IDENTITY, metres_per_unit())
    return replace(humanoid, skeleton=skeleton)
