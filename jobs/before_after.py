"""A before-and-after picture of a bake."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ..core import rotation
from ..core.arrays import Array, Z, norm
from ..core.files import StrPath
from ..core.progress import Job, part
from ..core.skeleton import stance
from ..core.skeleton.humanoid import Humanoid
from ..core.skeleton.mannequin import mannequin
from ..core.skeleton.skeleton import Poses
from ..scene.actions.sources import Source, scene_rate
from ..scene.drawing.lineup import PosedMesh, render_row
from ..scene.drawing.meshes import attached_objects, triangles
from ..scene.rigs import GivenBoneMap, read_humanoid
from ..scene.sampling.stage import Stage, staged
from .analysis import Result

_MOMENTS = 3  # pairs of figures, one from each equal part of the clip
_SAMPLES = 90  # frames that are searched for those moments
_STRIDING = 0.15  # of `Intent.stride`, above which a body walks or runs
_HALF_STRIDE_SECONDS = 0.6  # of a slow walk, so that every phase is this near
_PHASES = 25  # frames that are searched for the same phase
COLOURS = (0.52, 0.58, 0.66), (0.95, 0.38, 0.13)  # linear RGB: fresh, tired
VIEW = np.radians(60)  # the camera's angle round from the character's front


def render_before_after(
    armature: Object, result: Result, path: StrPath, bone_map: GivenBoneMap = None
) -> Job[None]:
    """Render source and result side by side, at the moments where the hands differ most.

    Each moment of a retimed result stands beside the source's frame that it shows.
    """
    humanoid = read_humanoid(armature, bone_map)
    fresh = Source.of(armature, result.action)
    tired = Source.as_it_plays(armature, result.action) or fresh
    rows = np.linspace(0, len(result.time_map) - 1, _SAMPLES)[1:].round().astype(int)
    frames, shown = result._timing.first_frame + rows * 1.0, result.time_map[rows]
    before = yield from part(sample(fresh, False, humanoid, shown), 0.0, 0.2)
    after = yield from part(sample(tired, True, humanoid, frames), 0.2, 0.4)
    gaps = norm(_hands(humanoid, before) - _hands(humanoid, after))
    spans = np.array_split(np.arange(len(frames)), _MOMENTS)
    moments = np.array([span[gaps[span].argmax()] for span in spans])
    frames, shown, after = frames[moments], shown[moments], after[moments]
    if result._outcome.shot.time_map:
        strides = np.interp(frames, result._outcome.shot.frames, result._outcome.intent.stride)
        shown = yield from part(_in_step(fresh, humanoid, shown, strides, after), 0.4, 0.5)
    before = yield from part(sample(fresh, False, humanoid, shown), 0.5, 0.55)

    sides = [(fresh, False, shown, before, "Fresh"), (tired, True, frames, after, "Tired")]
    figures: list[list[PosedMesh]] = []
    for (source, with_layers, own, poses, word), colour in zip(sides, COLOURS, strict=True):
        with staged(source, with_layers=with_layers) as stage:
            shapes = list(shapes_of(stage, humanoid, own, poses))
        feet = humanoid.between(poses, "foot")
        figures.append(
            [
                PosedMesh(
                    _face_camera(humanoid, before, at, vertices - feet[at]),
                    faces,
                    colour,
                    f"{word}, {own[at]:.0f}",
                    0.25 if with_layers else 0.03,
                )
                for at, (vertices, faces) in enumerate(shapes)
            ]
        )
    yield 0.6
    render_row([figure for pair in zip(*figures, strict=True) for figure in pair], path)


def sample(source: Source, with_layers: bool, humanoid: Humanoid, frames: Array) -> Job[Poses]:
    with staged(source, with_layers=with_layers) as stage:
        return (yield from stage.sample(frames, humanoid.bones)).poses


def _hands(humanoid: Humanoid, poses: Poses) -> Array:
    """Locate the hands from the feet, so that a result's other travel does not count."""
    return humanoid.between(poses, "hand") - humanoid.between(poses, "foot")


def _in_step(
    fresh: Source, humanoid: Humanoid, frames: Array, strides: Array, tired: Poses
) -> Job[Array]:
    """Move the source's frames to where its legs are in the phase of the `tired` poses.

    Extra strides put a result out of step with its time map. `strides` is its `Intent.stride`.
    """
    reach = (strides > _STRIDING) * _HALF_STRIDE_SECONDS * scene_rate()
    near = (frames[:, None] + np.outer(reach, np.linspace(-1, 1, _PHASES))).clip(*fresh.span())
    poses = yield from sample(fresh, False, humanoid, near.ravel())
    misses = np.zeros(near.shape)
    for part_of_leg in ("shin", "foot"):
        own = humanoid.across(poses, part_of_leg).reshape(*near.shape, 3)
        misses += norm(own - humanoid.across(tired, part_of_leg)[:, None])
    return near[np.arange(len(near)), misses.argmin(axis=1)]


def shapes_of(
    stage: Stage, humanoid: Humanoid, frames: Array, poses: Poses
) -> Iterator[tuple[Array, Array]]:
    """Yield each frame's vertices and faces: the character's meshes, or else a mannequin."""
    meshes = [
        item
        for item in attached_objects(stage.armature)
        if item.type == "MESH" and item.visible_get()
    ]
    for mesh in meshes:
        stage.scene.collection.objects.link(mesh)
    for index, frame in enumerate(frames):
        stage.at(frame)
        parts = [triangles(mesh.evaluated_get(stage.depsgraph)) for mesh in meshes]
        starts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
        if starts[-1]:
            faces = [faces + start for (_, faces), start in zip(parts, starts, strict=False)]
            yield np.concatenate([vertices for vertices, _ in parts]), np.concatenate(faces)
        else:
            figure = mannequin(humanoid, poses[index : index + 1])
            yield figure.vertices, figure.faces


def _face_camera(humanoid: Humanoid, poses: Poses, at: int, vertices: Array) -> Array:
    """Stand the vertices upright and one unit tall, and turn them to a fixed heading."""
    upright = stance.to_upright(stance.up_axis(humanoid, poses))
    left = rotation.rotate(upright, humanoid.across(poses, "thigh")[at])
    heading = rotation.from_rotvec((VIEW - np.arctan2(left[1], left[0])) * Z)
    turned = rotation.rotate(rotation.multiply(heading, upright), vertices)
    return turned / stance.stature(humanoid, poses)
