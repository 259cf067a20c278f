"""Translating between Winded's types and a program's messages, in the protocol of `docs/units.md`.

The program has a world and a skeleton of its own. Postures are retargeted to that skeleton, which
stands in for the character, and back.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ... import kinematics, rotation
from ...arrays import Array, Z
from ...errors import WindedError, unknown
from ...formats.bone_maps import read_bone_map
from ...motion.retargeting import with_same_turns
from ...skeleton import stance
from ...skeleton.calibration import figure_of, poses_of, take_of
from ...skeleton.clip import Clip
from ...skeleton.figure import Figure
from ...skeleton.humanoid import Humanoid
from ...skeleton.roles import LEGS
from ..changes import Attach, Change, Detach, Move
from ..checks import quaternion
from ..pins import Pin, goal_of
from ..posture import Posture
from ..scene import Thing
from .answers import Answer, checked

_DIGITS = 7  # decimals that are sent, which keeps the lines short
_UNMOVED = 1e-5  # metres: a foot this near to its goal needs no IK

_CHANGES = {
    "attach": ("role", "both_hands", "mass"),
    "detach": (),
    "move": ("position", "rotation"),
}


@dataclass(frozen=True, eq=False)
class ProgramSpace:
    """A program's world: ours, turned to its up axis, and scaled to its skeleton."""

    axes: Array
    """Its axes in our world, as the columns of a `(3, 3)` matrix."""
    metre: float
    """The length of a metre, in its units."""

    def point(self, ours: Array) -> Any:
        """Convert points to the program's world, as lists."""
        return (self.metre * ours @ self.axes).round(_DIGITS).tolist()

    def turn(self, ours: Array) -> Any:
        """Convert rotations to the program's world, as lists."""
        theirs = np.concatenate([ours[..., :1], ours[..., 1:] @ self.axes], -1)
        return theirs.round(_DIGITS).tolist()

    def our_point(self, theirs: Array) -> Array:
        return self.axes @ theirs / self.metre

    def our_turn(self, theirs: Array) -> Array:
        return np.r_[theirs[0], self.axes @ theirs[1:]]


@dataclass(frozen=True, eq=False)
class StandIn:
    """A program's skeleton, fitted to the character."""

    rest: Clip
    """Its rest pose, upright and with legs as long as the character's."""
    figure: Figure
    space: ProgramSpace

    @classmethod
    def of(cls, declared: object, character: Figure) -> StandIn:
        """Build one from the skeleton that a program declares."""
        skeleton = Answer("skeleton", declared, ("names", "parents", "offsets", "roles", "up"))
        rest = _rest(skeleton)
        roles = skeleton.get("roles", dict)
        bones = read_bone_map(roles, rest.skeleton()) if roles else None
        humanoid = Humanoid.of("skeleton", rest.skeleton(), bones)
        up = skeleton.get("up", str).upper() or stance.up_axis(humanoid, humanoid.rest())
        if up not in stance.AXES:
            raise unknown("up axis", up, stance.AXES)
        turn, bones = stance.to_upright(up), humanoid.roles

        def upright(scale: float) -> tuple[Clip, Figure]:
            clip = rest.transformed(turn, scale)
            return clip, figure_of(Humanoid.of("skeleton", clip.skeleton(), bones))

        unit = stance.likely_unit(stance.stature(humanoid, humanoid.rest()))
        unit *= character.size / upright(unit)[1].size
        return cls(*upright(unit), ProgramSpace(rotation.to_matrix(turn), 1 / unit))

    def retarget(self, postures: Sequence[Posture]) -> Clip:
        """Retarget postures to its skeleton. Joints that have no counterpart are left at rest."""
        ours, rest = Posture.stacked(postures), self.rest
        take = with_same_turns(ours.take(1.0), self.figure)
        lift = (self.figure.hip_height - ours.figure.hip_height) * Z
        poses = poses_of(replace(take, root=take.root + lift))
        world = rotation.identity(len(ours), len(rest.names))
        for joint, (name, parent) in enumerate(zip(rest.names, rest.parents, strict=True)):
            if name in poses.bones:
                world[:, joint] = poses.rotation(name)
            elif parent >= 0:
                world[:, joint] = world[:, parent]
        pelvis = rest.names.index(poses.bones[0])
        heads = kinematics.world_positions(rest.parents, world, rest.offsets)
        place = poses.heads[:, 0] - heads[:, pelvis] + heads[:, 0]
        local = kinematics.local_rotations(rest.parents, world)
        return replace(rest, rotations=local, positions={rest.names[0]: place})

    def write_postures(self, clip: Clip) -> list[dict[str, Any]]:
        """Write each frame as a posture of the protocol."""
        poses, space = clip.poses(), self.space
        parts = space.turn(clip.rotations), space.point(poses.heads), space.turn(poses.rotations)
        return [
            {
                "root": positions[0],
                "rotations": dict(zip(clip.names, local, strict=True)),
                "positions": dict(zip(clip.names, positions, strict=True)),
                "world": dict(zip(clip.names, world, strict=True)),
            }
            for local, positions, world in zip(*parts, strict=True)
        ]

    def read_posture(self, ours: Posture, sent: Clip, given: object) -> Posture:
        """Apply to `ours` the change that the program made to the first frame of `sent`.

        Only the change is retargeted, so that what its skeleton cannot show is not lost.
        """
        answer = Answer("posture", given, ("root", "rotations", "positions", "world"))
        local, places = sent.rotations[[0, 0]], sent.positions[sent.names[0]][[0, 0]]
        for name, turn in answer.get("rotations", dict).items():
            if name not in sent.names:
                raise unknown("joint", name[:60], sent.names)
            local[1, sent.names.index(name)] = self.space.our_turn(quaternion(f"'{name}'", turn))
        if "root" in answer:
            places[1] = self.space.our_point(answer.numbers("root", 3))
        both = replace(sent, rotations=local, positions={sent.names[0]: places})
        theirs = take_of(self.figure, both.poses(), 1.0)
        before, after = with_same_turns(theirs, ours.figure).world
        world = rotation.multiply(after, rotation.inverse(before), ours.world)
        posture = Posture(ours.figure, ours.root + theirs.root[1] - theirs.root[0], world)
        # Legs of other proportions, turned alike, would not keep a foot where the program's stays.
        for leg in LEGS:
            was, now = theirs.heads[:, self.figure.roles[leg.end]]
            goal = ours.position(leg.end) + now - was
            if abs(posture.position(leg.end) - goal).max() > _UNMOVED:
                posture = posture.reaching(leg.end, goal)
        return posture

    def our_rotation(self, role: str, theirs: Array) -> Array:
        """Convert the rotation of a program's joint, in its world, to that of our bone."""
        calibration = self.figure.calibration[self.figure.bone(role)]
        return rotation.multiply(self.space.our_turn(theirs), rotation.inverse(calibration))


def _rest(skeleton: Answer) -> Clip:
    names = tuple(skeleton.words("names"))
    if not names or len(set(names)) < len(names):
        raise WindedError("The skeleton needs 'names', one for each joint and no two alike.")
    given = skeleton.numbers("parents", len(names))
    parents = tuple(map(int, given))
    if parents[0] != -1 or not all(p in range(joint) for joint, p in list(enumerate(given))[1:]):
        raise WindedError("'parents' must be -1 and then, for each joint, an earlier one's index.")
    offsets = skeleton.numbers("offsets", len(names), 3)
    return Clip(names, parents, offsets, {}, 1.0, rotation.identity(1, len(names)), {})


def write_thing(thing: Thing, space: ProgramSpace) -> dict[str, Any]:
    return {
        "position": space.point(thing.position),
        "rotation": space.turn(thing.rotation),
        "centre": space.point(thing.centre),
        "bounds": np.sort(space.point(thing.bounds), axis=0).tolist(),
        "marks": {name: space.point(mark.position) for name, mark in thing.marks.items()},
        "mass": thing.mass,
        "hands": thing.hands,
    }


def write_pin(pin: Pin, posture: Posture, space: ProgramSpace) -> dict[str, Any]:
    position = space.point(goal_of(pin, posture)[0])
    return {"role": pin.role, "position": position, "weight": float(pin.weight)}


def read_pin(given: object, stand_in: StandIn) -> Pin | None:
    if given is None:
        return None
    pin = Answer("pin", given, ("role", "position", "rotation", "weight", "pole"))
    role, space = checked("'role'", pin["role"], str), stand_in.space
    stand_in.figure.limb(role)
    return Pin(
        role,
        space.our_point(pin.numbers("position", 3)),
        stand_in.our_rotation(role, pin.rotation("rotation")) if "rotation" in pin else None,
        pin.number("weight", 1.0),
        space.axes @ pin.numbers("pole", 3) if "pole" in pin else None,
    )


def read_change(given: object, space: ProgramSpace) -> Change:
    if (kind := str(checked("A change", given, dict).get("type"))) not in _CHANGES:
        raise unknown("type of change", kind[:60], _CHANGES)
    change = Answer(f"{kind} change", given, ("type", "thing", *_CHANGES[kind]))
    thing = checked("'thing'", change["thing"], str)
    if kind == "detach":
        return Detach(thing)
    if kind == "move":
        turn = space.our_turn(change.rotation("rotation")) if "rotation" in change else None
        return Move(thing, space.our_point(change.numbers("position", 3)), turn)
    role, both_hands = change["role"], change.get("both_hands", bool)
    return Attach(thing, role, both_hands, change.number("mass", None))


def read_event(word: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w{0,39}", word) or word.lower() in ("start", "end"):
        raise WindedError(
            f"An event must be one word, other than start and end, not {word[:60]!r}."
        )
    return word.lower()
