"""A film of a bake: fresh beside tired, each at its own pace, with the camera keeping up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..core import rotation, signals
from ..core.arrays import Array, X, Z, norm
from ..core.files import StrPath
from ..core.progress import Job, in_turn, part
from ..core.skeleton import stance
from ..core.skeleton.humanoid import Humanoid
from ..core.skeleton.skeleton import Poses
from ..scene.actions.sources import Source, scene_rate
from ..scene.drawing.film import Shape, render_film
from ..scene.rigs import GivenBoneMap, read_humanoid
from ..scene.sampling.stage import staged
from .analysis import Result
from .before_after import COLOURS, VIEW, sample, shapes_of

LONGEST_SECONDS = 120.0
_FASTEST_RATE = 30.0
_SHORTEST_SECONDS = 3.0  # a shorter loop is repeated
_BLOCK_FRAMES = 24  # of vertices that are held at once
_CALM_SECONDS = 0.3  # over which the camera's path is smoothed
_TILT = rotation.from_rotvec(np.radians(12) * X)  # the camera looks down, to see the floor
# In statures.
_HEAD = 0.2  # over the highest joint
_SOLE = 0.015  # under the lowest
_TILE, _MARK, _FLOOR_RADIUS = 0.15, 0.012, 0.52
_DIAMOND = np.array([[1, 0, 0], [0, 2, 0], [-1, 0, 0], [0, -2, 0]])


class FilmSide(NamedTuple):
    """One side of a film."""

    source: Source
    frames: Array
    is_tired: bool


def render_side_by_side(
    armature: Object,
    result: Result,
    path: StrPath,
    bone_map: GivenBoneMap = None,
    most_seconds: float = np.inf,
) -> Job[None]:
    """Film a result beside its source, for at most `LONGEST_SECONDS`.

    Whichever ends first waits. A loop in place is played on.
    """
    fresh = Source.of(armature, result.action)
    tired = Source.as_it_plays(armature, result.action) or fresh
    first, count = result._timing.first_frame, len(result.time_map)
    spans = np.array([[result.time_map.min(), result.time_map.max()], [first, first + count - 1]])
    lengths, take = np.ptp(spans, axis=1), result._outcome.take
    seconds, rate = lengths.max() / scene_rate(), min(scene_rate(), _FASTEST_RATE)
    is_loop = result._outcome.loop and norm(take.root[-1] - take.root[0]) < _TILE
    seconds = np.clip(
        seconds, _SHORTEST_SECONDS if is_loop else 0, min(most_seconds, LONGEST_SECONDS)
    )
    played = np.arange(round(seconds * rate) + 1) * scene_rate() / rate
    sides = [
        FilmSide(source, start + (played % length if is_loop else played.clip(0, length)), own)
        for source, start, length, own in zip(
            (fresh, tired), spans[:, 0], lengths, (False, True), strict=True
        )
    ]
    yield from render_sides(read_humanoid(armature, bone_map), sides, rate, path)


def render_sides(
    humanoid: Humanoid, sides: Sequence[FilmSide], rate: float, path: StrPath
) -> Job[None]:
    """Film sides of as many frames each, from the angle that suits the first."""
    sampling = in_turn(
        [sample(side.source, side.is_tired, humanoid, side.frames) for side in sides]
    )
    poses = yield from part(sampling, 0.0, 0.05)
    upright = stance.to_upright(stance.up_axis(humanoid, poses[0]))
    left = rotation.rotate(upright, humanoid.across(poses[0], "thigh")).mean(axis=0)
    heading = rotation.from_rotvec((VIEW - np.arctan2(left[1], left[0])) * Z)
    view = rotation.to_matrix(rotation.multiply(heading, upright)).T
    view /= stance.stature(humanoid, poses[0])
    tracks = [_camera_track(humanoid, own, view, rate) for own in poses]
    top = max(
        ((own.heads @ view)[..., 2].T - t[:, 2]).max() for own, t in zip(poses, tracks, strict=True)
    )
    frames = zip(
        *(_lane(humanoid, *own, view) for own in zip(sides, poses, tracks, strict=True)),
        strict=True,
    )
    lanes = [("Tired" if side.is_tired else "Fresh", COLOURS[side.is_tired]) for side in sides]
    filming = render_film(lanes, frames, len(poses[0]), top + _HEAD, rate, path)
    yield from part(filming, 0.05, 1.0)


def _camera_track(humanoid: Humanoid, poses: Poses, view: Array, rate: float) -> Array:
    """Find the place on the ground that the camera keeps to, which a jump does not lift."""
    radius = max(round(_CALM_SECONDS * rate), 1)
    track, lowest = poses.head(humanoid.roles["pelvis"]) @ view, (poses.heads @ view)[..., 2].min(1)
    track[:, 2] = -signals.widened(-lowest, 2 * radius) - _SOLE
    return signals.rounded(signals.extend(track, 2 * radius), radius)[2 * radius : -2 * radius]


def _lane(
    humanoid: Humanoid, side: FilmSide, poses: Poses, track: Array, view: Array
) -> Iterator[tuple[Shape, Shape]]:
    """Yield each frame's figure and floor. The two lanes take turns to have the rig."""
    for first in range(0, len(poses), _BLOCK_FRAMES):
        block = slice(first, first + _BLOCK_FRAMES)
        with staged(side.source, with_layers=side.is_tired) as stage:
            shapes = list(shapes_of(stage, humanoid, side.frames[block], poses[block]))
        for (vertices, faces), place in zip(shapes, track[block], strict=True):
            yield (rotation.rotate(_TILT, vertices @ view - place), faces), _floor(place)


def _floor(place: Array) -> Shape:
    """Mark the floor round a place. The marks stay put, so that steps can be judged by them."""
    steps = np.arange(-4, 6) * _TILE
    spots = np.stack(np.meshgrid(steps, steps, 0), axis=-1).reshape(-1, 3)
    spots -= place % _TILE * (1, 1, 0)
    sizes = _MARK * signals.eased(norm(spots), (_FLOOR_RADIUS, 0.6 * _FLOOR_RADIUS))
    corners = (spots[:, None] + sizes[:, None, None] * _DIAMOND).reshape(-1, 3)
    return rotation.rotate(_TILT, corners), np.arange(len(corners)).reshape(-1, 4)
