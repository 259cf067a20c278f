"""Fit an OpenSim model's muscles to a bound rig."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from ... import rotation
from ...arrays import unit
from ...errors import WindedError, listing
from ...progress import Job
from .. import edits, parts, postures
from ..model import Binding, Cylinder, Muscle, MuscleSet, PathPoint, Wrap, vector
from . import naming
from .obstacles import WrapFinder
from .reading import ModelLine, OpenSimModel, WrapShape
from .scaling import StandingModel
from .sliding import PointPlacer

_FARTHEST = 3.0  # metres from the hips: a point beyond is on no person
_ROOM = 0.98  # of the distance to the nearest point that leads round a cylinder
_SLIMMEST = 0.6  # of a radius: a point that lies deeper is inside it in the model too
_PLURALS = {"torus": "tori"}


def fit_model(model: OpenSimModel, binding: Binding) -> Job[tuple[MuscleSet, list[str]]]:
    """Build the model's lines and cylinders in the rig's proportions, and list what is lost."""
    standing = StandingModel(model, binding)
    placer, finder = PointPlacer(standing), WrapFinder(standing)
    cylinders: dict[str, Cylinder] = {}
    for shape in model.shapes:
        if shape.kind == "cylinder" and shape.body in standing.parts:
            cylinders[shape.name] = _cylinder(placer, shape, {c.name for c in cylinders.values()})
    lines: dict[str, Muscle] = {}
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    for index, line in enumerate(model.lines):
        if any(point.body not in standing.parts for point in line.points):
            notes["Muscles on bodies that are no part of a person are left out"][line.name] = None
            continue
        line = _with_stand_ins(placer.without_idle_points(line), finder, standing, notes)
        points = [placer.point(line, stop) for stop in range(len(line.points))]
        _check_near(model, line, binding, points)
        name = naming.sided_name(line.name, binding, points, lines)
        lines[name] = Muscle(name, "", _path(line, points, finder, cylinders), line.force)
        yield index / len(model.lines)
    if not lines:
        raise WindedError(
            f"No muscle of '{model.name}' lies wholly on bodies that are known as parts of a"
            " person; give them names such as pelvis, femur_r or humerus_l."
        )
    notes["Points whose coordinate the rig lacks stay as in the neutral pose, in"] = placer.held
    warnings = [f"{note}: {listing(names, 6)}." for note, names in notes.items() if names]
    grouped = naming.grouped(binding, list(lines.values()))
    muscles = edits.validate(MuscleSet(binding, grouped, tuple(cylinders.values())))
    # The rig's proportions may have brought a cylinder over a point.
    muscles = edits.with_slimmer_cylinders(muscles, postures.pose(binding, {}), _ROOM, _SLIMMEST)
    return muscles, [*model.warnings, *warnings, *_merged_bodies(model, standing)]


def _cylinder(placer: PointPlacer, shape: WrapShape, taken: Collection[str]) -> Cylinder:
    standing, binding = placer.standing, placer.standing.binding
    matrix = standing.frames[shape.body][0] @ shape.matrix
    place, half = matrix[:3, 3], matrix[:3, 2] * 0.01
    part = standing.part_at(shape.body, place)
    centre, size = placer.fixed(part, place), standing.girth(part)
    axis = unit(standing.on_rig(part, place + half) - standing.on_rig(part, place - half))
    axis = rotation.unrotate(np.array(binding.bones[centre.bone].rotation), axis)
    name = naming.sided_name(shape.name, binding, [centre], taken)
    return Cylinder(name, centre, vector(axis), float(shape.radii[0] * size), shape.length * size)


def _with_stand_ins(
    line: ModelLine, finder: WrapFinder, standing: StandingModel, notes: dict[str, dict[str, None]]
) -> ModelLine:
    """Stand points in for the shapes that are not cylinders, and note what became of each."""
    for use in line.wraps:
        shape, before = use.shape, line
        if shape.body in standing.parts:
            if shape.kind == "cylinder":
                continue
            line = finder.with_stand_ins(line, use)
        fate = "left out of lines that miss them at rest"
        fate = fate if line is before else "approximated by fixed points"
        kinds = _PLURALS.get(shape.kind, f"{shape.kind}s")
        notes[f"Wrap {kinds} are {fate}"][shape.name] = None
    return line


def _path(
    line: ModelLine, points: list[PathPoint], finder: WrapFinder, cylinders: dict[str, Cylinder]
) -> tuple[PathPoint | Wrap, ...]:
    """Put the line's wraps among its points, in order."""
    stops: list[tuple[tuple[int, float], PathPoint | Wrap]]
    stops = [((index, -1.0), point) for index, point in enumerate(points)]
    for use in line.wraps:
        if use.shape.name in cylinders and (found := finder.wrap(line, use)):
            span, share, side, middle = found
            stops.append(((span, share), Wrap(cylinders[use.shape.name].name, side, middle)))
    return tuple(stop for _, stop in sorted(stops, key=lambda each: each[0]))


def _check_near(
    model: OpenSimModel, line: ModelLine, binding: Binding, points: list[PathPoint]
) -> None:
    places = [parts.in_stance(binding, point) for point in points]
    if not np.abs(places).max() / binding.parts["head"].scale[0] < _FARTHEST:
        raise WindedError(
            f"In '{model.name}', a point of '{line.name}' is metres away from the body; correct"
            " its location, which must be in metres."
        )


def _merged_bodies(model: OpenSimModel, standing: StandingModel) -> list[str]:
    """Warn of bodies that carry points, and turn in the model but not in their own right here."""
    used = {point.body for line in model.lines for point in line.points}
    merged, seen = [], set()
    for body, joint in model.linkage.joints.items():
        if body in used and (part := standing.parts.get(body)):
            if part in seen and joint.coordinates:
                merged.append(body)
            seen.add(part)
    note = "Bodies with no part of their own on the rig move with the nearest"
    return [f"{note}: {listing(merged, 6)}."] if merged else []
