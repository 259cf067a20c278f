"""Hands that rest on the body: where they lie, and how they get there and leave.

Directions are in the frame of the unrotated figure, for the left side: X is outward, -Y forward.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ... import rotation
from ...arrays import Array, X, Y, Z, cross, norm, unit
from ...body.segments import SIDES
from ...contact.limb_ik import HANDS, hinge_of, pose_limbs, swivel_to_pole
from ...skeleton.figure import Figure
from ...skeleton.take import Take
from .poses import POSES
from .rests import HEAD, HIPS, KNEEL
from .skin import Skin
from .stance import Stance

_MIRROR = np.array([(1.0, 1, 1), (-1, 1, 1)])
# On a person, in statures.
_THIGH, _WAIST, _SKULL = 0.036, 0.088, 0.056  # from the bone to the skin
_HALF_HAND, _HALF_FIST = 0.009, 0.025
_TO_PALM = 0.032  # from the wrist
_ABOVE_HIPS = 0.045  # to the crest of the pelvis
_ARC = 0.04  # by which a hand keeps off the body on its way
_PRESSED = 0.004  # by which flesh gives
_ABOVE_KNEE, _IN_THE_LAP = 0.86, 0.32  # of the way down a thigh
# Of an arm's length.
_EASY_REACH = 0.93
_STRAIGHTENING = 0.95, 0.04  # from the first on, an arm gives only the second
_OPEN = 0.8  # of the way from the take's fingers to resting ones
_SETTLINGS = 4
# Turns that a hand tries, in degrees: a thumb may stick out below, and a knee falls away.
_TILTS = np.radians([(0, pitch, roll) for pitch in (0, 22) for roll in (0, 20, -20)])


class PalmSpot(NamedTuple):
    """Where a palm lies on the body, in the frame of the bone that bears it."""

    role: str
    side: int
    start: Array
    """A point within the part."""
    way: Array
    """The way out from there to the palm."""
    usual: float
    """How far that is on a person, in statures."""
    fingers: Array

    @classmethod
    def on_thigh(cls, figure: Figure, side: int, along: float = _ABOVE_KNEE) -> PalmSpot:
        """Choose the front of a thigh, with the fingers turned in over it."""
        start, outward = along * figure.offsets[figure.pair("shin")[side]], X * _MIRROR[side]
        way, fingers = unit(0.2 * outward - Y), -0.45 * outward - Z
        return cls(f"thigh.{SIDES[side]}", side, start, way, _THIGH, fingers)

    def hand(self, figure: Figure, skin: Skin, turn: Array | None = None) -> tuple[Array, Array]:
        """Find the wrist's place and the hand's turn: flat on the skin, or as a fist at `turn`."""
        role, side, start, way, usual, fingers = self
        point = start + way * skin.depth(role, start, way, usual * figure.stature, figure.reach)
        if turn is None:
            turn = rotation.from_axes(-cross(way, cross(fingers, way)), way * _MIRROR[side, 0])
        flatness = abs(rotation.unrotate(turn, way)[0])
        thickness = figure.stature * (_HALF_FIST + (_HALF_HAND - _HALF_FIST) * flatness)
        return point + thickness * way + rotation.rotate(turn, _TO_PALM * figure.stature * Z), turn


@dataclass(frozen=True, eq=False)
class HandRests:
    """Where both hands lie, each in the frame of the bone that bears it. Arrays are `(2, ...)`."""

    bones: list[int]
    wrists: Array
    turns: Array
    normals: Array

    @classmethod
    def of(cls, stance: Stance, held: Take, fists: Sequence[int]) -> HandRests:
        """Lay both hands on the body in its `held` pose. The sides in `fists` keep their angle."""
        figure, skin, found = held.figure, stance.skin, []
        own = stance.standing.world[stance.beats.middle, figure.pair("hand")]
        for side in range(2):
            spot = _spot(stance, side)
            bone = figure.bone(spot.role)
            fist = rotation.relative(held.world[0, bone], own[side]) if side in fists else None
            found.append((bone, *spot.hand(figure, skin, fist), spot.way))
        bones, *rest = zip(*found, strict=True)
        return cls(list(bones), *map(np.array, rest))

    def on(self, take: Take) -> tuple[Array, Array, Array]:
        """Find the wrists' places on a take's body, the hands' turns, and the skin's normals."""
        world = take.world[:, self.bones]
        places = take.heads[:, self.bones] + rotation.rotate(world, self.wrists)
        return places, rotation.multiply(world, self.turns), rotation.rotate(world, self.normals)

    def settled(self, held: Take, skin: Skin, stretch: float, fists: Sequence[int]) -> HandRests:
        """Draw the hands in to that `stretch` of the arms in the `held` pose, and onto the skin."""
        lying = []
        for side, own in enumerate(
            zip(self.bones, *(each[0] for each in self.on(held)), strict=True)
        ):
            tilts = _TILTS[:1] if side in fists else _TILTS
            lying.append(_settled(held, skin, side, _Lying(*own), stretch, tilts))
        bones, wrists, turns, normals = map(np.array, zip(*lying, strict=True))
        back = rotation.inverse(held.world[0, bones])
        wrists = rotation.rotate(back, wrists - held.heads[0, bones])
        return HandRests(
            [*bones], wrists, rotation.multiply(back, turns), rotation.rotate(back, normals)
        )


class _Lying(NamedTuple):
    """One hand on a bone, in the world."""

    bone: int
    wrist: Array
    turn: Array
    normal: Array


def _settled(
    held: Take, skin: Skin, side: int, hand: _Lying, stretch: float, tilts: Array
) -> _Lying:
    """Lower a hand onto the skin, at that one of `tilts` at which it lies flattest."""
    figure, shoulders = held.figure, held.heads[0, held.figure.pair("upper_arm")]
    points = skin.points.get(f"hand.{SIDES[side]}", np.zeros((0, 3)))
    points = points[points[:, 2] < -_TO_PALM * figure.stature / 2]  # without the cuff
    if len(figure.below[figure.pair("hand")[side]]) > 1:  # its fingers will curl to fit
        points = points[points[:, 2] > -2 * _TO_PALM * figure.stature]
    parts = ["head"] if hand.bone in figure.neck else ["pelvis", "thigh.L", "thigh.R"]
    is_on_thigh = hand.bone in figure.pair("thigh")
    for _ in range(_SETTLINGS):
        reach = hand.wrist - shoulders[side]
        wrist = hand.wrist - unit(reach) * max(norm(reach) - stretch * figure.arm_length, 0)
        turns = rotation.multiply(hand.turn, rotation.from_rotvec(tilts * _MIRROR[side, 0]))
        palms = rotation.rotate(turns, -1.5 * _TO_PALM * figure.stature * Z) @ hand.normal
        found = [
            (met[1] + palms[index], met[1], met[0], index)
            for index, turn in enumerate(turns)
            if (met := skin.met_by(held, parts, wrist + rotation.rotate(turn, points), hand.normal))
        ]
        _, lift, bone, index = min(found, default=(0, _PRESSED * figure.stature, hand.bone, 0))
        if is_on_thigh and bone not in figure.pair("thigh"):  # a belly or a skirt is in the way
            spine = unit(shoulders.mean(axis=0) - held.root[0])
            outward = unit(cross(spine, cross(wrist - held.root[0], spine)))
            hand, is_on_thigh = _Lying(bone, wrist, hand.turn, outward), False
        else:
            wrist += (lift - _PRESSED * figure.stature) * hand.normal
            hand, tilts = _Lying(bone, wrist, turns[index], hand.normal), tilts[:1]
    if not found:
        return hand
    # A steep surface meets the way down sooner than it meets the hand.
    gap = skin.gap_from(held, parts, hand.wrist + rotation.rotate(hand.turn, points))
    return hand._replace(wrist=hand.wrist + gap)


def laid(take: Take, stance: Stance, rests: HandRests, shares: Array, curling: Array) -> Take:
    """Take each hand by `(frames, 2)` shares of the way to its rest. Those `curling` open."""
    figure, pose = take.figure, POSES[stance.beats.rest.kind]
    shoulders, hands = take.heads[:, figure.pair("upper_arm")], figure.pair("hand")
    places, lying, normals = rests.on(take)
    goals = shoulders + _swung(stance, take.heads[:, hands] - shoulders, places - shoulders, shares)
    goals += (_ARC * figure.stature * 4 * shares * (1 - shares))[..., None] * normals
    turns = rotation.slerp(take.world[:, hands], lying, shares)
    take = take.posed(pose_limbs(figure, take.world, take.heads, HANDS, goals))
    poles = _poles(take, stance, rotation.rotate(stance.facing, pose.elbows * _MIRROR), shares)
    take = take.posed(pose_limbs(figure, take.world, take.heads, HANDS, goals, turns, poles))
    rotations = take.rotations.copy()
    for side in np.flatnonzero(curling):
        fingers = figure.below[hands[side]][1:]
        curled = _curled(figure, hands[side], np.radians(pose.curl) * _MIRROR[side, 0])
        rotations[:, fingers] = rotation.slerp(
            rotations[:, fingers], curled, _OPEN * shares[:, [side]]
        )
    return replace(take, rotations=rotations)


def _poles(take: Take, stance: Stance, wanted: Array, shares: Array) -> Array:
    """Swivel the elbows by `shares` of the way to `wanted`, and the same way round throughout."""
    figure = take.figure
    hinges = np.stack([hinge_of(figure, take.world, hand) for hand in HANDS], axis=1)
    lines = unit(take.heads[:, figure.pair("hand")] - take.heads[:, figure.pair("upper_arm")])
    angles = np.unwrap(swivel_to_pole(hinges, lines, wanted), axis=0)
    angles += rotation.wrap(angles[stance.beats.middle]) - angles[stance.beats.middle]
    swivels = rotation.from_rotvec(lines * (angles * shares)[..., None])
    return rotation.rotate(swivels, cross(lines, hinges))


def _swung(stance: Stance, old: Array, new: Array, shares: Array) -> Array:
    """Take wrists round their shoulders and by the front, lest an arm fold flat on the way."""
    near, far, share = norm(old), norm(new), shares[..., None]
    free, give = (own * stance.standing.figure.arm_length for own in _STRAIGHTENING)
    far = np.minimum(far, free) + give * np.tanh((far - free).clip(0) / give)
    change = unit(new) - unit(old)
    ahead = norm(change)[..., None] ** 2 * rotation.rotate(stance.facing, -Y)
    way = unit(unit(old) + share * change + share * (1 - share) * ahead)
    return way * (near + shares * (far - near))[..., None]


def _curled(figure: Figure, hand: int, angle: float) -> Array:
    """Bend each joint of the fingers by an angle. A thumb and the bones of the palm stay."""
    spans = figure.standing[figure.below[hand][1:]] - figure.standing[hand]
    is_finger = (-spans[:, 2] > 1.2 * _TO_PALM * figure.stature) & (unit(spans)[:, 2] < -0.9)
    return rotation.from_rotvec(np.outer(angle * is_finger, Y))


def _spot(stance: Stance, side: int) -> PalmSpot:
    figure, kind, mirror = stance.standing.figure, stance.beats.rest.kind, _MIRROR[side]
    if kind == HIPS:
        waist = _ABOVE_HIPS * figure.stature * Z - figure.standing[figure.bone("pelvis")]
        return PalmSpot("pelvis", side, waist, X * mirror, _WAIST, np.array([0, -0.72, -0.7]))
    if kind == HEAD:
        fingers = np.array([-1, 0.3, 0.45]) * mirror
        return PalmSpot("head", side, *_on_the_head(figure, stance.skin, side), _SKULL, fingers)
    is_down = kind == KNEEL and side == stance.beats.kneeling
    return PalmSpot.on_thigh(figure, side, _IN_THE_LAP if is_down else _ABOVE_KNEE)


def _on_the_head(figure: Figure, skin: Skin, side: int) -> tuple[Array, Array]:
    """Find the skull's middle, and the way from it to the highest place that a hand gets to."""
    head, stature = figure.standing[figure.bone("head")], figure.stature
    skull = figure.skull(rotation.identity(1, len(figure.names)), figure.standing[None])[0, 0]
    middle = skin.middle("head", skull - head) * (1 - X)
    shoulder = figure.standing[figure.pair("upper_arm")[side]] - head
    for rise in np.linspace(1.3, -0.6, 8):
        way = unit(np.array([0.8, 0.5, rise]) * _MIRROR[side])
        place = middle + way * skin.depth("head", middle, way, _SKULL * stature, figure.reach)
        if norm(place - shoulder) < _EASY_REACH * figure.arm_length + _TO_PALM * stature:
            break
    return middle, way
