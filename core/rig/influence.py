"""From what follows each nudged bone of a rig, to the controls that are in charge of the body."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from .. import rotation
from ..arrays import Array, Y, cross, norm
from ..body.segments import SIDES
from . import roles
from .displacement import carriers
from .humanoid import Humanoid
from .skeleton import Poses

# In shares of the nudge.
_FELT = 0.001
_UNMOVED = 0.05
_NOTICEABLE = 0.25
_FOLLOWING = 0.75


@dataclass(frozen=True)
class Control:
    """A bone to key, so that it rides on a link of the body."""

    bone: str
    link: str | None
    turns: bool = True
    travels: bool = True
    reaches: str = ""
    """For an IK goal: the side of the arm that reaches for it."""
    swivels: str = ""
    """For the root of an IK chain with no pole: the side of the arm whose elbow it swings round."""


@dataclass(frozen=True)
class Nudges:
    candidates: tuple[str, ...]
    """Parents first."""
    still: Poses
    nudged: Poses
    """Four frames for each candidate: turned about its X, Y and Z, and moved."""
    angle: float
    reach: float


@dataclass(frozen=True)
class _Effect:
    """Of one candidate, by bone: `(4, 3)` turns and shifts, in shares of the nudge."""

    bone: str
    turn: dict[str, Array]
    shift: dict[str, Array]
    axis: dict[str, Array]
    """Along each bone."""

    @classmethod
    def each(cls, nudges: Nudges) -> Iterator[_Effect]:
        still, bones = nudges.still, nudges.still.bones
        turns = rotation.to_rotvec(
            rotation.multiply(nudges.nudged.rotations, rotation.inverse(still.rotations))
        )
        shifts = nudges.nudged.heads - still.heads
        axis = dict(zip(bones, rotation.rotate(still.rotations[0], Y), strict=True))
        for index, bone in enumerate(nudges.candidates):
            rows = slice(4 * index, 4 * index + 4)
            turn = dict(zip(bones, turns[rows].swapaxes(0, 1) / nudges.angle, strict=True))
            shift = dict(zip(bones, shifts[rows].swapaxes(0, 1) / nudges.reach, strict=True))
            yield cls(bone, turn, shift, axis)

    def turning(self, bone: str | None) -> float:
        return float(norm(self.turn[bone][:3]).max()) if bone else 0.0

    def leads(self, bone: str) -> bool:
        """Whether `bone` swings just as the candidate does. Rigs spread twist over many bones."""
        own = self.turn[self.bone][:3]
        swing, shortfall = (
            norm(cross(turn, self.axis[bone])) for turn in (own, self.turn[bone][:3] - own)
        )
        return bool(swing.max() > _FOLLOWING and shortfall.max() < _NOTICEABLE)

    def stretches(self, joint: str, *bones: str) -> bool:
        """Whether moving the candidate pulls `joint` along one of `bones`, as a tweak does."""
        return any(abs(self.shift[joint][3] @ self.axis[bone]) > _UNMOVED for bone in bones)

    def disturbs(self, bone: str, rows: slice = slice(None)) -> bool:
        return bool(norm(self.shift[bone][rows]).max() > _UNMOVED)


def choose_controls(
    humanoid: Humanoid, nudges: Nudges, preference: Mapping[str, tuple[bool, bool]]
) -> list[Control]:
    """`preference` says of each candidate whether it is for animators, and whether it is keyed."""
    carrier_of = carriers(humanoid)
    legs = [humanoid.roles[role] for role in roles.both_sides("thigh")]
    effects = [e for e in _Effect.each(nudges) if not any(map(e.disturbs, legs))]
    effects = effects[::-1]  # of two alike, the one further down the hierarchy is the more specific
    controls: dict[str, Control] = {}
    led: dict[str, _Effect] = {}
    hands_below = {
        humanoid.roles[f"{part}.{side}"]: [hand]
        for side in SIDES
        for part in ("upper_arm", "forearm")
        if (hand := humanoid.roles.get(f"hand.{side}"))
    }

    def rank(effect: _Effect, link: str) -> tuple[bool, bool, int, bool]:
        for_animators, is_keyed = preference[effect.bone]
        reach = sum(
            effect.turning(other) > _NOTICEABLE or effect.disturbs(other) for other in carrier_of
        )
        return for_animators, effect.turning(carrier_of[link]) < _NOTICEABLE, reach, is_keyed

    def is_in_charge(effect: _Effect, link: str) -> bool:
        carrier = carrier_of[link]
        # The root of an IK chain turns with its arm too, but leaves the hand where it is.
        takes_hands_along = all(
            effect.disturbs(hand, slice(3)) for hand in hands_below.get(link, ())
        )
        return effect.leads(link) and not (carrier and effect.leads(carrier)) and takes_hands_along

    for link in carrier_of:
        if leading := [e for e in effects if e.bone not in controls and is_in_charge(e, link)]:
            led[link] = chosen = max(leading, key=lambda effect: rank(effect, link))
            # Moving an elbow or a wrist that its arm already carries would pull the arm apart.
            above = carrier_of[link] or ""
            is_carried = above in hands_below and (
                above not in led or led[above].disturbs(chosen.bone)
            )
            controls[chosen.bone] = Control(chosen.bone, link, travels=not is_carried)
    for side in SIDES:
        if humanoid.roles[f"upper_arm.{side}"] not in led:
            hand = humanoid.roles.get(f"hand.{side}")
            free = [e for e in effects if e.bone not in controls or controls[e.bone].link == hand]
            for control in _ik_controls(humanoid, side, free):
                own = controls.get(control.bone)
                controls[control.bone] = (
                    replace(own, reaches=control.reaches, travels=True) if own else control
                )
    return list(controls.values())


def _ik_controls(humanoid: Humanoid, side: str, effects: list[_Effect]) -> Iterator[Control]:
    """An IK arm's goal, and what aims its elbow."""
    upper_arm, forearm = (humanoid.roles[f"{part}.{side}"] for part in ("upper_arm", "forearm"))
    hand = humanoid.roles.get(f"hand.{side}")
    effects = [effect for effect in effects if not effect.disturbs(upper_arm, slice(3))]
    pushing = [
        effect
        for effect in effects
        if not effect.disturbs(upper_arm)
        and min(norm(effect.turn[bone][3]) for bone in (upper_arm, forearm)) > _FELT
    ]
    goals = [effect for effect in pushing if hand is None or effect.disturbs(hand, slice(3, 4))]
    poles = [
        e
        for e in pushing
        if hand and not (e.disturbs(hand) or e.stretches(forearm, upper_arm, forearm))
    ]
    swivels = [
        effect
        for effect in effects
        if hand
        and not effect.disturbs(hand, slice(3))
        and norm(effect.turn[forearm][1]) > _NOTICEABLE
        and norm(effect.turn[upper_arm][1]) > _FELT
    ]
    if goals:
        yield Control(goals[0].bone, forearm, turns=False, reaches=side)
    if poles:
        yield Control(poles[0].bone, upper_arm, turns=False)
    elif swivels:
        yield Control(swivels[0].bone, upper_arm, turns=False, travels=False, swivels=side)
