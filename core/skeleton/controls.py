"""From what follows each nudged bone of a rig, to the controls that are in charge of the body."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from .. import rotation
from ..arrays import Array, Y, cross, norm
from . import roles
from .humanoid import Humanoid
from .links import Links
from .roles import ARMS, LEGS, Limb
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
    reaches: Limb | None = None
    """For an IK goal: the limb that reaches for it."""
    swivels: Limb | None = None
    """For the root of an IK chain with no pole: the limb whose elbow or knee it swings round."""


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
    turned: dict[str, list[float]]
    shifted: dict[str, list[float]]
    """The sizes of the turns and the shifts."""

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
            sizes = (norm(turns[rows]) / nudges.angle, norm(shifts[rows]) / nudges.reach)
            turned, shifted = (dict(zip(bones, size.T.tolist(), strict=True)) for size in sizes)
            yield cls(bone, turn, shift, axis, turned, shifted)

    def turning(self, bone: str | None) -> float:
        return max(self.turned[bone][:3]) if bone else 0.0

    def leads(self, bone: str) -> bool:
        """Whether `bone` swings just as the candidate does. Rigs spread twist over many bones."""
        if self.turning(bone) < _FOLLOWING - _NOTICEABLE:
            return False
        own = self.turn[self.bone][:3]
        swing, shortfall = (
            norm(cross(turn, self.axis[bone])) for turn in (own, self.turn[bone][:3] - own)
        )
        return bool(swing.max() > _FOLLOWING and shortfall.max() < _NOTICEABLE)

    def stretches(self, joint: str, *bones: str) -> bool:
        """Whether moving the candidate pulls `joint` along one of `bones`, as a tweak does."""
        return any(abs(self.shift[joint][3] @ self.axis[bone]) > _UNMOVED for bone in bones)

    def disturbs(self, bone: str, rows: slice = slice(None)) -> bool:
        return max(self.shifted[bone][rows]) > _UNMOVED


def choose_controls(
    humanoid: Humanoid, links: Links, nudges: Nudges, preference: Mapping[str, tuple[bool, bool]]
) -> list[Control]:
    """`preference` says of each candidate whether it is for animators, and whether it is keyed."""
    bones = humanoid.roles
    # Of two alike, the one further down the hierarchy is the more specific.
    every = list(_Effect.each(nudges))[::-1]
    hips = [bones[role] for role in roles.both_sides("thigh")]
    effects = [e for e in every if not any(map(e.disturbs, hips))]
    controls: dict[str, Control] = {}
    if (pelvis := bones["pelvis"]) in links:
        controls |= {c.bone: c for c in _pelvis_control(humanoid, every, preference)}
        # A thigh's own control moves its hip, when it is moved rather than turned.
        effects += [e for e in every if sum(map(e.disturbs, hips)) == 1]
    limbs = [limb for limb in (*ARMS, *LEGS) if bones[limb.upper] in links]
    led: dict[str, _Effect] = {}
    ends_below = {
        bones[role]: [end]
        for limb in limbs
        for role in (limb.upper, limb.lower)
        if (end := bones.get(limb.end))
    }

    def rank(effect: _Effect, link: str) -> tuple[bool, bool, int, bool]:
        for_animators, is_keyed = preference[effect.bone]
        reach = sum(
            effect.turning(other) > _NOTICEABLE or effect.disturbs(other) for other in links
        )
        return for_animators, effect.turning(links[link]) < _NOTICEABLE, reach, is_keyed

    def is_in_charge(effect: _Effect, link: str) -> bool:
        carrier = links[link]
        # A palm's control turns a finger too, but takes its knuckle away.
        is_displaced = link not in humanoid.bones and effect.disturbs(link, slice(3))
        if is_displaced or not effect.leads(link):
            return False
        # The root of an IK chain turns with its limb too, but leaves the end where it is.
        takes_end_along = all(effect.disturbs(end, slice(3)) for end in ends_below.get(link, ()))
        return not (carrier and effect.leads(carrier)) and takes_end_along

    for link in (link for link in links if link != pelvis):
        if leading := [e for e in effects if e.bone not in controls and is_in_charge(e, link)]:
            led[link] = chosen = max(leading, key=lambda effect: rank(effect, link))
            # Moving an elbow or a wrist that its arm already carries would pull the arm apart.
            above = links[link] or ""
            is_carried = above in ends_below and (
                above not in led or led[above].disturbs(chosen.bone)
            )
            controls[chosen.bone] = Control(chosen.bone, link, travels=not is_carried)
    for limb in (limb for limb in limbs if bones[limb.upper] not in led):
        end = bones.get(limb.end)
        free = [e for e in effects if e.bone not in controls or controls[e.bone].link == end]
        for control in _ik_controls(humanoid, limb, free):
            if control.link == end:
                controls = {bone: other for bone, other in controls.items() if other.link != end}
            own = controls.get(control.bone)
            controls[control.bone] = (
                replace(own, reaches=control.reaches, travels=True) if own else control
            )
    return list(controls.values())


def _pelvis_control(
    humanoid: Humanoid, effects: list[_Effect], preference: Mapping[str, tuple[bool, bool]]
) -> list[Control]:
    """The most specific one that carries the whole trunk: not the hips alone, nor the root."""
    pelvis, chest = humanoid.roles["pelvis"], humanoid.spine[-1]

    def rank(effect: _Effect) -> tuple[bool, bool, bool]:
        travels = effect.disturbs(pelvis, slice(3, 4))
        return travels, preference[effect.bone][0], effect.leads(chest)

    leading = [effect for effect in effects if effect.leads(pelvis)]
    return [Control(max(leading, key=rank).bone, pelvis)] if leading else []


def _ik_controls(humanoid: Humanoid, limb: Limb, effects: list[_Effect]) -> Iterator[Control]:
    """An IK limb's goal, and what aims its elbow or knee."""
    upper, lower = humanoid.roles[limb.upper], humanoid.roles[limb.lower]
    end = humanoid.roles.get(limb.end)
    effects = [effect for effect in effects if not effect.disturbs(upper, slice(3))]
    pushing = [
        effect
        for effect in effects
        if not effect.disturbs(upper)
        and min(effect.turned[bone][3] for bone in (upper, lower)) > _FELT
    ]
    goals = [effect for effect in pushing if end is None or effect.disturbs(end, slice(3, 4))]
    poles = [
        e for e in pushing if end and not (e.disturbs(end) or e.stretches(lower, upper, lower))
    ]
    swivels = [
        effect
        for effect in effects
        if end
        and not effect.disturbs(end, slice(3))
        and effect.turned[lower][1] > _NOTICEABLE
        and effect.turned[upper][1] > _FELT
    ]
    # A foot has pivots to roll on, which all hang from the control that places it.
    placing = [effect for effect in goals if limb in LEGS and end and effect.leads(end)]
    if placing:
        yield Control(placing[-1].bone, end, reaches=limb)
    elif goals:
        yield Control(goals[0].bone, lower, turns=False, reaches=limb)
    if poles:
        yield Control(poles[0].bone, upper, turns=False)
    elif swivels:
        yield Control(swivels[0].bone, upper, turns=False, travels=False, swivels=limb)
