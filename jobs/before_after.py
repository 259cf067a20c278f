"""A before-and-after picture of a bake."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from bpy.types import Action, Object

from ..core import rotation
from ..core.arrays import Array, Z, norm
from ..core.files import StrPath
from ..core.progress import Job, part
from ..core.skeleton import stance
from ..core.skeleton.humanoid import Humanoid
from ..core.skeleton.mannequin import mannequin
from ..core.skeleton.skeleton import Poses
from ..scene.actions.sources import Source
from ..scene.drawing.lineup import PosedMesh, render_row
from ..scene.drawing.meshes import attached_objects, triangles
from ..scene.rigs import GivenBoneMap, read_humanoid
from ..scene.sampling.stage import Stage, staged

_MOMENTS = 3  # pairs of figures, one from each equal part of the clip
_SAMPLES = 90  # frames that are searched for those moments
_COLOURS = (0.52, 0.58, 0.66), (0.95, 0.38, 0.13)  # linear RGB: fresh, tired
_VIEW = np.radians(60)  # the camera's angle round from the character's front


def render_before_after(
    armature: Object, result: Action, path: StrPath, bone_map: GivenBoneMap = None
) -> Job[None]:
    """Render source and result side by side, at the moments where the hands differ most."""
    humanoid = read_humanoid(armature, bone_map)
    fresh = Source.of(armature, result)
    sides = [(fresh, False), (Source.as_it_plays(armature, result) or fresh, True)]
    frames = np.linspace(*fresh.span(), _SAMPLES)[1:]
    poses = []
    for index, (source, with_layers) in enumerate(sides):
        with staged(source, with_layers=with_layers) as stage:
            sampling = stage.sample(frames, humanoid.bones)
            poses.append((yield from part(sampling, index / 4, (index + 1) / 4)).poses)
    gaps = norm(humanoid.between(poses[0], "hand") - humanoid.between(poses[1], "hand"))
    moments = [
        span[gaps[span].argmax()] for span in np.array_split(np.arange(len(frames)), _MOMENTS)
    ]

    rows: list[list[PosedMesh]] = []
    for (source, with_layers), own, colour, word in zip(
        sides, poses, _COLOURS, ("Fresh", "Tired"), strict=True
    ):
        with staged(source, with_layers=with_layers) as stage:
            shapes = list(_shapes(stage, humanoid, frames[moments], own[np.array(moments)]))
        rows.append(
            [
                PosedMesh(
                    _face_camera(humanoid, poses[0], at, vertices),
                    faces,
                    colour,
                    f"{word}, {frames[at]:.0f}",
                    0.25 if with_layers else 0.03,
                )
                for at, (vertices, faces) in zip(moments, shapes, strict=True)
            ]
        )
    yield 0.6
    render_row([figure for pair in zip(*rows, strict=True) for figure in pair], path)


def _shapes(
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
    heading = rotation.from_rotvec((_VIEW - np.arctan2(left[1], left[0])) * Z)
    feet = humanoid.between(poses, "foot")[at]
    turned = rotation.rotate(rotation.multiply(heading, upright), vertices - feet)
    return turned / stance.stature(humanoid, poses)
