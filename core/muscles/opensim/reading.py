"""Read an OpenSim model's paths and wrap objects, in the layout of any version from 1.9 on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ...arrays import Array
from ...errors import Malformed, WindedError, listing
from ...files import StrPath
from ..frames import transform_points
from ..model import Muscle
from . import document
from .document import last_name, link_of, name_of, number, numbers, text_of, triple
from .functions import Function, function_in
from .linkage import BodyTree

MAX_LINES = 1_500
MAX_LINE_POINTS = 64
MAX_LINE_WRAPS = 8
MAX_WRAP_OBJECTS = 1_000
MAX_MOVING_POINTS = 2_000
MAX_DRIVERS = 64  # coordinates that move points, each of which is swept
_SUFFIXES = (".osim", ".xml")


@dataclass(frozen=True, eq=False)
class ModelPoint:
    """A path point on a body."""

    body: str
    location: Array
    number: float
    """Its place along the path in the file, from 1. A point that stands in lies between two."""
    moves: tuple[tuple[int, str, Function], ...] = ()
    """For a moving point, each axis that moves, with its coordinate and its function."""
    condition: tuple[str, float, float] | None = None
    """For a conditional point, a coordinate and the range in which the point counts."""
    frame: Array | None = None
    """The matrix in the body of the frame that `location` is in."""

    @property
    def driver(self) -> str:
        """The coordinate that it depends on, if any."""
        names = [self.condition[0]] if self.condition else [name for _, name, _ in self.moves]
        return next(filter(None, names), "")

    def at(self, values: Mapping[str, Array], frames: Mapping[str, Array]) -> Array:
        """Return its positions in the ground's frame, `(poses, 3)`."""
        local = np.tile(self.location, (len(values[""]), 1))
        for axis, coordinate, function in self.moves:
            local[:, axis] = function(values[coordinate])
        local = local if self.frame is None else transform_points(self.frame, local)
        return transform_points(frames[self.body], local)

    def counts(self, values: Mapping[str, Array]) -> Array:
        """Test in which poses the path goes through it."""
        coordinate, lower, upper = self.condition or ("", 0.0, 0.0)
        return (lower - 1e-5 <= values[coordinate]) & (values[coordinate] <= upper + 1e-5)


@dataclass(frozen=True, eq=False)
class WrapShape:
    """A wrap object. A cylinder's axis is the Z axis of `matrix`."""

    name: str
    kind: str
    """Such as `cylinder` or `ellipsoid`."""
    body: str
    matrix: Array
    radii: Array
    length: float
    quadrant: Array
    """The direction, in its own frame, of the side that lines must take; zero for either side."""


class WrapUse(NamedTuple):
    """A path's use of a wrap object, between the points that are numbered `first` and `last`."""

    shape: WrapShape
    first: float
    last: float


@dataclass(frozen=True, eq=False)
class ModelLine:
    name: str
    force: float
    points: tuple[ModelPoint, ...]
    wraps: tuple[WrapUse, ...]


@dataclass(frozen=True, eq=False)
class OpenSimModel:
    name: str
    """The file's name."""
    linkage: BodyTree
    lines: list[ModelLine]
    shapes: list[WrapShape]
    warnings: list[str]


def is_model(path: StrPath) -> bool:
    """Test whether a file is meant as a model, and not as a muscle set."""
    return Path(path).suffix.lower() in _SUFFIXES


def read_model(path: StrPath) -> OpenSimModel:
    name = Path(path).name
    try:
        return _model(document.parse_model(path), name)
    except Malformed as error:
        raise error.of(name) from None


def _model(root: Element, name: str) -> OpenSimModel:
    unread: set[str] = set()
    linkage = BodyTree(root, name, unread)
    held = [(o, e) for o in root.iter() for e in o.findall("WrapObjectSet/objects/*")]
    document.check_count(name, "wrap objects", len(held), MAX_WRAP_OBJECTS)
    shapes = {name_of(element): _shape(linkage, owner, element) for owner, element in held}
    muscles, passive, disabled, pathless = _forces(root)
    document.check_count(name, "muscles", len(muscles), MAX_LINES)
    if not muscles:
        raise WindedError(
            f"'{name}' holds no enabled muscle with path points; choose a model that has some."
        )
    lines = [_line(linkage, shapes, element, name, unread) for element in muscles]
    moving = [point for line in lines for point in line.points if point.driver]
    document.check_count(name, "moving and conditional points", len(moving), MAX_MOVING_POINTS)
    drivers = {linkage.leader(point.driver) for point in moving}
    document.check_count(name, "coordinates that move points", len(drivers), MAX_DRIVERS)
    notes = {
        "Ligaments and springs are left out": passive,
        "Muscles that are disabled are left out": disabled,
        "Muscles with no path points are left out": pathless,
        "These kinds of joint or function are not read, and count as zero": sorted(unread),
    }
    warnings = [f"{note}: {listing(names, 6)}." for note, names in notes.items() if names]
    return OpenSimModel(name, linkage, lines, [*filter(None, shapes.values())], warnings)


def _forces(root: Element) -> tuple[list[Element], list[str], list[str], list[str]]:
    """Find the muscles, and name the forces that are passive, disabled or without points."""
    muscles, passive, disabled, pathless = [], [], [], []
    for element in (e for tag in ("objects", "components") for h in root.iter(tag) for e in h):
        points = _members(element, "PathPointSet", "MusclePointSet")
        if not points and element.find("max_isometric_force") is None:
            continue
        if "Ligament" in element.tag or "Spring" in element.tag:
            passive.append(name_of(element))
        elif document.is_off(element):
            disabled.append(name_of(element))
        elif len(points) < 2:
            pathless.append(name_of(element))
        else:
            muscles.append(element)
    return muscles, passive, disabled, pathless


def _members(force: Element, *sets: str) -> list[Element]:
    holders = [force, *force.findall("GeometryPath"), *force.findall("path/GeometryPath")]
    return [e for holder in holders for tag in sets for e in holder.findall(f"{tag}/objects/*")]


def _line(
    linkage: BodyTree,
    shapes: Mapping[str, WrapShape | None],
    element: Element,
    file: str,
    unread: set[str],
) -> ModelLine:
    name, stops = name_of(element), _members(element, "PathPointSet", "MusclePointSet")
    uses = _members(element, "PathWrapSet", "MuscleWrapSet")
    document.check_count(file, f"points in '{name}'", len(stops), MAX_LINE_POINTS)
    document.check_count(file, f"wraps in '{name}'", len(uses), MAX_LINE_WRAPS)
    points = tuple(_point(linkage, stop, index, unread) for index, stop in enumerate(stops, 1))
    wraps = {}
    for use in uses:
        if (wanted := last_name(text_of(use, "wrap_object"))) not in shapes:
            raise Malformed(f"wraps '{name}' over '{wanted[:80]}', which it does not have")
        if shape := shapes[wanted]:
            first, last = numbers(use, "range", default=(-1.0, -1.0))
            wraps[wanted] = WrapUse(shape, max(first, 1), last if last > 0 else len(points))
    force = number(element, "max_isometric_force", "optimal_force")
    return ModelLine(name, force if force > 0 else Muscle.force, points, tuple(wraps.values()))


def _point(linkage: BodyTree, element: Element, index: int, unread: set[str]) -> ModelPoint:
    def coordinate(socket: str) -> str:
        name = last_name(link_of(element, socket, socket))
        if name and name not in linkage.coordinates:
            raise Malformed(
                f"moves '{name_of(element)}' by the coordinate '{name[:80]}', which it does not"
                " have"
            )
        return name

    body, frame = linkage.frame(link_of(element, "parent_frame", "body"), element)
    moves, condition = [], None
    for axis, letter in enumerate("xyz"):
        for tag in (f"{letter}_location", f"{letter.upper()}Attachment"):
            if function := function_in(element.find(tag), unread):
                moves.append((axis, coordinate(f"{letter}_coordinate"), function))
    if element.find("range") is not None and (name := coordinate("coordinate")):
        lower, upper = numbers(element, "range", default=(0.0, 0.0))
        condition = name, lower, upper
    # A moving point's stored location is stale, and may be NaN.
    location = np.zeros(3) if len(moves) == 3 else triple(element, "location", "attachment")
    return ModelPoint(body, location, index, tuple(moves), condition, frame)


def _shape(linkage: BodyTree, owner: Element, element: Element) -> WrapShape | None:
    """Read a wrap object, unless it is switched off."""
    if document.is_off(element):
        return None
    body, frame = linkage.frame(name_of(owner), element)
    matrix = frame @ document.offset_of(element, "translation", "xyz_body_rotation")
    kind = element.tag.removeprefix("Wrap").removesuffix("Obst").lower()
    radii = numbers(element, "dimensions", default=(number(element, "radius"),) * 3)
    if (radii < 0).any():
        raise Malformed(f"gives the wrap object '{name_of(element)}' a negative radius")
    side = text_of(element, "quadrant").lower()
    quadrant = np.array([side.lstrip("+-") == letter for letter in "xyz"], float)
    quadrant *= -1 if side.startswith("-") else 1
    length = abs(number(element, "length", default=1.0))
    return WrapShape(name_of(element), kind, body, matrix, radii, length, quadrant)
