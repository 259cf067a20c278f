"""Read the atlas, whose format `atlas.txt` explains, and fit it to a rig."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, dot, norm, unit
from ..body.model import Physique
from ..body.segments import SIDES
from ..skeleton.humanoid import Humanoid
from ..skeleton.skeleton import Poses
from . import edits, parts, postures
from .binding import bind
from .model import CYLINDER_LENGTH, Binding, Cylinder, Muscle, MuscleSet, PathPoint, Wrap, vector
from .skin import fit_girth
from .tracing import Tracer

ATLAS = Path(__file__).with_name("atlas.txt")

# From forward, up and outward to the axes of the stance.
_AXES = {
    side: np.array([[0, 0, out], [-1.0, 0, 0], [0, 1, 0]])
    for side, out in zip(SIDES, (1, -1), strict=True)
}
_SWEEP_STEPS = 17  # poses through each joint's range: spans move about straight between them
_CORNERS = 128  # poses with every joint at one end of its range or the other, where points crowd
_ROOM = 0.95  # of the distance to the nearest point: a wider cylinder would swallow it
_SHARPEST = 0.0004  # metres per degree²: a span whose length curves more sharply is folding


def fit_atlas(
    humanoid: Humanoid,
    poses: Poses | None = None,
    physique: Physique | None = None,
    skin: Array | None = None,
) -> MuscleSet:
    """Fit the atlas to a rig, and give its lines room to move on that rig's proportions.

    `poses` of a clip help where the rest pose is odd or its limbs are straight.

    `skin` holds points `(n, 3)` on the character's meshes in the rest pose, in the skeleton's
    space. With it, the lines take the character's girth; without, that of an average person.
    """
    binding = bind(humanoid, poses, physique or Physique())
    if skin is not None:
        binding = fit_girth(binding, humanoid.skeleton, skin)
    muscles = _without_folds(read_atlas(binding, ATLAS.read_text("utf-8")))
    return edits.with_slimmer_cylinders(muscles, _extreme_poses(binding), _ROOM)


def read_atlas(binding: Binding, text: str) -> MuscleSet:
    """Parse an atlas into the muscles and cylinders of both sides of a bound rig."""
    muscles, cylinders = [], []
    for heading, name, fields in _entries(text):
        for side in SIDES:
            if heading == ["Cylinders"]:
                cylinders.append(_cylinder(binding, name, side, fields))
            else:
                stops = [_stop(binding, side, field) for field in fields[1:]]
                path = _within_limb(binding, side, stops)
                group, region = heading
                muscles.append(Muscle(f"{name}.{side}", group, path, float(fields[0]), region))
    return MuscleSet(binding, tuple(muscles), tuple(cylinders))


def _entries(text: str) -> Iterator[tuple[list[str], str, list[str]]]:
    """Yield each entry's heading, name and fields."""
    heading: list[str] = []
    for line in text.replace("\n    ", " ").splitlines():
        if line.startswith("["):
            heading = line.strip("[]").split(", ")
        elif line and not line.startswith("#"):
            name, _, rest = line.partition(":")
            yield heading, name, [field.strip() for field in rest.split(";")]


def _stop(binding: Binding, side: str, field: str) -> PathPoint | Wrap:
    if field[0] not in "+-":
        return _point(binding, side, field)
    name, _, middle = field[1:].rpartition(" ")
    return Wrap(f"{name}.{side}", int(field[0] + "1"), float(np.radians(float(middle))))


def _within_limb(
    binding: Binding, side: str, stops: list[PathPoint | Wrap]
) -> tuple[PathPoint | Wrap, ...]:
    """End a line at its last point above the wrist, if the rig has no bone for the hand."""
    hand = f"hand.{side}"
    if binding.parts[hand].bone == binding.parts[f"forearm.{side}"].bone:
        while isinstance(stops[-1], Wrap) or stops[-1].part == hand:
            stops.pop()
    return tuple(stops)


def _point(binding: Binding, side: str, field: str) -> PathPoint:
    kind, *millimetres = field.split()
    part = parts.sided(kind, side)
    place = parts.from_atlas(binding, part, _AXES[side] @ np.array(millimetres, float) / 1000)
    return parts.on_bone(binding, binding.parts[part].bone, place, part)


def _cylinder(binding: Binding, name: str, side: str, fields: list[str]) -> Cylinder:
    centre = _point(binding, side, fields[0])
    # The atlas's axes are right-handed on the right side only.
    axis = unit(_AXES[side] @ np.array(fields[1].split(), float)) * np.linalg.det(_AXES[side])
    axis = rotation.unrotate(np.array(binding.bones[centre.bone].rotation), axis)
    radius = float(fields[2]) / 1000 * parts.girth(binding, centre.part)
    return Cylinder(f"{name}.{side}", centre, vector(axis), radius, CYLINDER_LENGTH * radius)


def _without_folds(muscles: MuscleSet) -> MuscleSet:
    """Drop the via points that another point of their line can run into, folding it."""
    tracer, binding = Tracer(muscles), muscles.binding
    sweeps = postures.sweeps(binding, _SWEEP_STEPS)
    points = tracer.points(postures.one_at_a_time(binding, sweeps))
    spans = np.diff(points, axis=1).reshape(*sweeps.shape, -1, 3)
    starts, moves = spans[:, :-1], np.diff(spans, axis=1)
    squares = dot(moves, moves) + TINY**2
    nearest = norm(starts + np.clip(-dot(starts, moves) / squares, 0, 1)[..., None] * moves)
    degrees = np.degrees(np.diff(sweeps))[..., None]
    sharpness = (squares / degrees**2 / (nearest + TINY)).max(axis=(0, 1)) * binding.metres
    firsts = np.cumsum([len(muscle.points) for muscle in muscles.muscles])[:-1]
    by_line = np.split(np.append(sharpness, 0.0), firsts)
    return replace(muscles, muscles=tuple(map(_drop_folding_points, muscles.muscles, by_line)))


def _drop_folding_points(muscle: Muscle, sharpness: Array) -> Muscle:
    """Drop one end of each straight span that is too sharp, but never an attachment.

    `sharpness` is that of the span after each point, and means nothing after the last.
    """
    stops = [i for i, stop in enumerate(muscle.path) if isinstance(stop, PathPoint)]
    gone = set()
    for span in np.flatnonzero(sharpness[:-1] > _SHARPEST):
        before, after = stops[span : span + 2]
        if after == before + 1:
            gone.add(before if before else after)
    kept = (stop for i, stop in enumerate(muscle.path) if i not in gone - {stops[-1]})
    return replace(muscle, path=tuple(kept))


def _extreme_poses(binding: Binding) -> Poses:
    """Pose the rig with all its joints at the ends of their ranges, and halfway between those."""
    lower, upper = postures.sweeps(binding, 2).T
    shares = np.random.default_rng(0).integers(0, 2, (_CORNERS, len(lower)))
    shares = np.vstack([shares, (shares + shares[::-1]) / 2])
    return postures.pose_by_rows(binding, lower + shares * (upper - lower))
