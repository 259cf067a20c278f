"""A model's bodies, joints and coordinates, and their forward kinematics."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ... import rotation
from ...arrays import Array, X, Y, Z, unit
from ...errors import Malformed
from ..frames import affine, transform_points
from . import document
from .document import last_name, link_of, name_of, number, numbers, offset_of, text_of, triple
from .functions import Function, function_in

MAX_BODIES = 300
MAX_COORDINATES = 1_000
GROUND = "ground"

# What each of a plain joint's coordinates does, in order: whether it turns, and its axis.
_BALL = ((True, X), (True, Y), (True, Z))
_PLAIN_JOINTS = {
    "WeldJoint": (),
    "PinJoint": ((True, Z),),
    "SliderJoint": ((False, X),),
    "UniversalJoint": _BALL[:2],
    "PlanarJoint": ((True, Z), (False, X), (False, Y)),
    "FreeJoint": (*_BALL, (False, X), (False, Y), (False, Z)),
    "ScapulothoracicJoint": ((True, Y), (True, -X), (True, Z)),
    **dict.fromkeys(("BallJoint", "GimbalJoint", "EllipsoidJoint"), _BALL),
}


class Freedom(NamedTuple):
    """A coordinate's default value and its range."""

    default: float
    lower: float
    upper: float


class JointAxis(NamedTuple):
    turns: bool
    direction: Array
    coordinate: str
    function: Function


@dataclass(frozen=True, eq=False)
class Articulation:
    """A joint, as the way from a parent body to its child."""

    name: str
    parent: str
    child: str
    in_parent: Array
    in_child: Array
    coordinates: tuple[str, ...]
    axes: list[JointAxis]
    radii: Array
    """The radii of the ellipsoid that the child glides on, or zeros."""
    winging: tuple[Array, Array] | None
    """The point and the axis about which a scapula lifts off the ribs."""
    is_reversed: bool

    def matrices(self, values: Mapping[str, Array], count: int) -> Array:
        """Return the child's frame in the parent's, `(count, 4, 4)`."""
        turn, shift = rotation.identity(count), np.zeros((count, 3))
        for axis in self.axes:
            move = axis.function(values.get(axis.coordinate, np.zeros(count)))[:, None]
            if not axis.turns:
                shift = shift + move * axis.direction
            elif move.any():
                turn = rotation.multiply(turn, rotation.from_rotvec(move * axis.direction))
        across = affine(shift + self.radii * rotation.rotate(turn, Z), turn)
        if self.winging:
            point, direction = self.winging
            lift = rotation.from_rotvec(values[self.coordinates[3]][:, None] * direction)
            across = across @ affine(point - rotation.rotate(lift, point), lift)
        across = np.linalg.inv(across) if self.is_reversed else across
        return self.in_parent @ across @ np.linalg.inv(self.in_child)


class BodyTree:
    """The tree of a model's bodies. `unread` gathers the kinds of element that are not known."""

    def __init__(self, model: Element, file: str, unread: set[str]) -> None:
        self._unread = unread
        bodies = list(model.iter("Body"))
        document.check_count(file, "bodies", len(bodies), MAX_BODIES)
        self._bodies = {GROUND, *map(name_of, bodies)}
        self._grounds = {GROUND, *map(name_of, model.findall("Ground"))}
        self._offsets = {
            key: (owner, frame)
            for owner in model.iter()
            for holder in owner
            if holder.tag in ("frames", "components")
            for frame in holder.findall("PhysicalOffsetFrame")
            for key in (name_of(frame), f"{name_of(owner)}/{name_of(frame)}")
        }
        coordinates = list(model.iter("Coordinate"))
        document.check_count(file, "coordinates", len(coordinates), MAX_COORDINATES)
        self.coordinates = {name_of(element): _freedom(element) for element in coordinates}
        couplers = (c for c in model.iter("CoordinateCouplerConstraint") if not document.is_off(c))
        self.couplings = dict(filter(None, map(self._coupling, couplers)))
        """For each dependent coordinate, the one that it follows, its function and a factor."""
        # Up to OpenSim 3, each body holds the joint to its parent.
        found = [(joint, name_of(body)) for body in bodies for joint in body.findall("Joint/*")]
        found += [(e, "") for e in model.iter() if e.tag.endswith("Joint") and _has_sockets(e)]
        document.check_count(file, "joints", len(found), 2 * MAX_BODIES)
        self.joints = _tree([self._joint(*each) for each in found], self._bodies)
        """The joint above each body. Parents come before their children."""

    def frame(self, path: str, user: Element) -> tuple[str, Array]:
        """Return the body that a frame is on, and the frame's matrix in it."""
        matrix, owner = np.eye(4), user
        for _ in range(document.MAX_DEPTH):
            name = name_of(owner) if path == ".." else last_name(path)
            keys = "/".join(path.split("/")[-2:]), f"{name_of(owner)}/{name}"
            key = next((key for key in keys if "/" in key and key in self._offsets), None)
            if not key and (name in self._bodies or name in self._grounds):
                return GROUND if name in self._grounds else name, matrix
            if (key or name) not in self._offsets:
                break
            owner, frame = self._offsets[key or name]
            matrix = offset_of(frame, "translation", "orientation") @ matrix
            path = link_of(frame, "parent")
        raise Malformed(f"puts '{name_of(user)}' on the body '{path[:80]}', which it does not have")

    def leader(self, coordinate: str) -> str:
        """Return the independent coordinate that this one follows, or else itself."""
        for _ in range(len(self.couplings)):
            if coordinate not in self.couplings:
                break
            coordinate = self.couplings[coordinate][0]
        return coordinate

    def completed(self, values: Mapping[str, Array | float]) -> dict[str, Array]:
        """Give every coordinate as many values, and work out those that are coupled."""
        count = max(map(np.size, values.values()), default=1)
        full = {name: np.zeros(count) + values.get(name, 0.0) for name in self.coordinates}
        for _ in range(2):  # a coupled coordinate may lead another
            for name, (leader, function, factor) in self.couplings.items():
                full[name] = np.clip(factor * function(full[leader]), -1e3, 1e3)
        return full | {"": np.zeros(count)}

    def pose(self, values: Mapping[str, Array | float]) -> dict[str, Array]:
        """Return each body's frames in the ground's, `(poses, 4, 4)`."""
        full = self.completed(values)
        count = len(full[""])
        frames = {GROUND: np.tile(np.eye(4), (count, 1, 1))}
        for body, joint in self.joints.items():
            frames[body] = frames[joint.parent] @ joint.matrices(full, count)
        return frames

    def centre(self, body: str, frames: Mapping[str, Array]) -> Array:
        """Return where the joint above a body is, `(poses, 3)`."""
        local = self.joints[body].in_child[:3, 3] if body in self.joints else np.zeros(3)
        return transform_points(frames[body], local)

    def _coupling(self, element: Element) -> tuple[str, tuple[str, Function, float]] | None:
        name = text_of(element, "dependent_coordinate_name")
        leader = text_of(element, "independent_coordinate_names").split()[:1]
        function = function_in(element.find("coupled_coordinates_function"), self._unread)
        if not (function and leader and {name, *leader} <= self.coordinates.keys()):
            return None
        return name, (leader[0], function, number(element, "scale_factor", default=1.0))

    def _joint(self, element: Element, child: str) -> Articulation:
        if child:
            parent = self.frame(text_of(element, "parent_body"), element)[0]
            in_parent = offset_of(element, "location_in_parent", "orientation_in_parent")
            in_child = offset_of(element, "location", "orientation")
        else:
            parent, in_parent = self.frame(link_of(element, "parent_frame"), element)
            child, in_child = self.frame(link_of(element, "child_frame"), element)
        names = tuple(map(name_of, element.iter("Coordinate")))
        if element.tag == "CustomJoint":
            axes = [self._axis(axis) for axis in element.iter("TransformAxis")][:6]
        else:
            if element.tag not in _PLAIN_JOINTS:
                self._unread.add(element.tag)
            plain = zip(_PLAIN_JOINTS.get(element.tag, ()), names, strict=False)
            axes = [JointAxis(*kind, name, np.positive) for kind, name in plain]
        radii, winging = triple(element, "radii_x_y_z", "thoracic_ellipsoid_radii_x_y_z"), None
        if element.tag == "ScapulothoracicJoint" and len(names) > 3:
            point = numbers(element, "scapula_winging_axis_origin", default=(0.0, 0.0))
            slant = number(element, "scapula_winging_axis_direction")
            winging = np.append(point, 0.0), np.array([-np.sin(slant), np.cos(slant), 0.0])
        is_reversed = text_of(element, "reverse").lower() == "true"
        ends = name_of(element), parent, child, in_parent, in_child
        return Articulation(*ends, names, axes, radii, winging, is_reversed)

    def _axis(self, element: Element) -> JointAxis:
        turns = text_of(element, "is_rotation").lower() == "true"
        turns = turns or name_of(element).startswith("rotation")
        coordinate = "".join(text_of(element, "coordinates", "coordinate").split()[:1])
        function = function_in(element, self._unread) or np.positive
        return JointAxis(turns, unit(triple(element, "axis")), coordinate, function)


def _has_sockets(element: Element) -> bool:
    return bool(link_of(element, "child_frame"))


def _freedom(element: Element) -> Freedom:
    # An open range is written as infinite, which is refused anywhere else.
    is_open = "inf" in text_of(element, "range").lower()
    limits = (-np.pi, np.pi) if is_open else numbers(element, "range", default=(-np.pi, np.pi))
    return Freedom(number(element, "default_value"), min(limits), max(limits))


def _tree(joints: list[Articulation], bodies: set[str]) -> dict[str, Articulation]:
    """Order the joints outward from the ground. One that closes a loop is passed over."""
    ways = joints + [
        replace(
            joint,
            parent=joint.child,
            child=joint.parent,
            in_parent=joint.in_child,
            in_child=joint.in_parent,
            is_reversed=not joint.is_reversed,
        )
        for joint in joints
    ]
    tree: dict[str, Articulation] = {}
    reached = [GROUND]
    for body in reached:
        for way in ways:
            if way.parent == body and way.child != GROUND and way.child not in tree:
                tree[way.child] = way
                reached.append(way.child)
    if loose := sorted(bodies - set(reached)):
        raise Malformed(f"has no joints that lead from the ground to the body '{loose[0]}'")
    return tree
