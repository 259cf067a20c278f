"""Choose which of a rig's controls to key, from how the body follows a nudge of each.

`scene.keying.controls` turns and moves each candidate bone a little, and samples the result.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from .. import rotation
from ..arrays import Array, Y, cross, norm
from . import roles
from .humanoid import Humanoid
from .links import Links
from .roles import ARMS, LEGS, Limb
from .skeleton import Poses

Preference = Mapping[str, tuple[bool, bool]]
"""Two flags for each candidate: whether it is meant for animators, and whether it is keyed."""

# In shares of the nudge.
_FELT = 0.001  # above rounding error: a goal or a pole turns its limb only slightly
_UNMOVED = 0.05  # a joint that shifts less counts as still
_NOTICEABLE = 0.25  # a bone that turns more is affected by the candidate
_FOLLOWING = 0.75  # a bone that swings more may be driven by the candidate


@dataclass(frozen=True)
class Control:
    """A bone to key so that it follows a link of the body."""

    bone: str
    link: str | None
    turns: bool = True
    """Whether its rotation is keyed."""
    travels: bool = True
    """Whether its location is keyed."""
    reaches: Limb | None = None
    """The limb whose IK goal it is, if any."""
    swivels: Limb | None = None
    """The limb whose elbow or knee it swivels, if it is the root of an IK chain with no pole."""
    seeds: bool = False
    """Whether it is in an IK chain with no pole, whose solver starts from its keyed pose."""
    follows: bool = False
    """Whether it only mirrors a hand or a foot, and moves none of the body."""
    holds: bool = False
    """Whether it moves an ankle alone, to make up for what its leg's IK misses by."""
    ignores: frozenset[str] = frozenset()
    """The controls whose turns do not turn it, as a neck's may not turn the head on it."""


@dataclass(frozen=True)
class Influence:
    """The response of every sampled bone to four nudges of one candidate control.

    The nudges are turns about its X, Y and Z, and a move. Values are in shares of the nudge.
    """

    bone: str
    """The candidate."""
    turn: dict[str, Array]
    """Each bone's rotation vectors, `(4, 3)`."""
    shift: dict[str, Array]
    """Each bone's displacements, `(4, 3)`."""
    axis: dict[str, Array]
    """Each bone's direction before the nudges."""
    turned: dict[str, list[float]]
    """The sizes of the turns."""
    shifted: dict[str, list[float]]
    """The sizes of the shifts."""

    @classmethod
    def measure(
        cls, candidates: Sequence[str], still: Poses, nudged: Poses, angle: float, distance: float
    ) -> list[Influence]:
        """Compare `nudged`, which has four frames for each candidate, with the `still` pose."""
        changes = rotation.multiply(nudged.rotations, rotation.inverse(still.rotations))
        turns, shifts = rotation.to_rotvec(changes) / angle, (nudged.heads - still.heads) / distance
        axes, found = rotation.rotate(still.rotations[0], Y), []
        for index, bone in enumerate(candidates):
            turn, shift = (a[4 * index : 4 * index + 4].swapaxes(0, 1) for a in (turns, shifts))
            fields = turn, shift, axes, norm(turn).tolist(), norm(shift).tolist()
            found.append(cls(bone, *(dict(zip(still.bones, f, strict=True)) for f in fields)))
        return found

    def turning(self, bone: str | None) -> float:
        """Return the most that `bone` turns when the candidate is turned."""
        return max(self.turned[bone][:3]) if bone else 0.0

    def leads(self, bone: str) -> bool:
        """Test whether `bone` swings as the candidate does. Twist is ignored: rigs spread it."""
        if self.turning(bone) < _FOLLOWING - _NOTICEABLE:
            return False
        own, axis = self.turn[self.bone][:3], self.axis[bone]
        swing, shortfall = (norm(cross(turn, axis)) for turn in (own, self.turn[bone][:3] - own))
        return bool(swing.max() > _FOLLOWING and shortfall.max() < _NOTICEABLE)

    def stretches(self, joint: str, *bones: str) -> bool:
        """Test whether moving the candidate pulls `joint` along one of `bones`, like a tweak."""
        return any(abs(self.shift[joint][3] @ self.axis[bone]) > _UNMOVED for bone in bones)

    def disturbs(self, bone: str, rows: slice = slice(None)) -> bool:
        """Test whether any of the nudges in `rows` moves the head of `bone`."""
        return max(self.shifted[bone][rows]) > _UNMOVED


def choose_controls(
    humanoid: Humanoid, links: Links, influences: list[Influence], preference: Preference
) -> list[Control]:
    """Choose the FK or IK controls that drive `links`. `influences` lists parents first."""
    bones = humanoid.roles
    # Of two alike, the one further down the hierarchy is the more specific.
    every = influences[::-1]
    hips = [bones[role] for role in roles.both_sides("thigh")]
    effects = [e for e in every if not any(map(e.disturbs, hips))]
    controls: dict[str, Control] = {}
    if (pelvis := bones["pelvis"]) in links:
        if bone := _pelvis_control(humanoid, every, preference):
            controls[bone] = Control(bone, pelvis)
        # A thigh's own control moves its hip, when it is moved rather than turned.
        effects += [e for e in every if sum(map(e.disturbs, hips)) == 1]
    limbs = [limb for limb in (*ARMS, *LEGS) if bones[limb.upper] in links]
    led: dict[str, Influence] = {}
    ends_below = {
        bones[role]: [end]
        for limb in limbs
        for role in (limb.upper, limb.lower)
        if (end := bones.get(limb.end))
    }

    def rank(effect: Influence, link: str) -> tuple[bool, bool, int, bool]:
        for_animators, is_keyed = preference[effect.bone]
        reach = sum(effect.turning(bone) > _NOTICEABLE or effect.disturbs(bone) for bone in links)
        return for_animators, effect.turning(links[link]) < _NOTICEABLE, reach, is_keyed

    def is_in_charge(effect: Influence, link: str) -> bool:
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


def with_ankle_holds(
    humanoid: Humanoid, controls: list[Control], influences: list[Influence]
) -> list[Control]:
    """Add, for each leg in IK, any control that moves the ankle but neither knee nor toe."""
    found = {control.bone: control for control in controls}
    for leg, toe in zip(LEGS, roles.both_sides("toe"), strict=True):
        if (foot := humanoid.roles.get(leg.end)) and any(c.reaches == leg for c in controls):
            others = [*filter(None, map(humanoid.roles.get, (leg.upper, leg.lower, toe)))]
            holding = [
                effect.bone
                for effect in influences
                if effect.bone not in found
                and effect.shifted[foot][3] > _FOLLOWING
                and not any(effect.disturbs(bone, slice(3, 4)) for bone in others)
            ]
            found |= {bone: Control(bone, foot, turns=False, holds=True) for bone in holding[-1:]}
    return list(found.values())


def with_hinges(controls: list[Control], influences: list[Influence]) -> list[Control]:
    """Note which of the other controls each one `ignores`."""
    chosen = {control.bone for control in controls}
    effects = [effect for effect in influences if effect.bone in chosen]
    return [
        replace(c, ignores=frozenset(e.bone for e in effects if e.turning(c.bone) < _FELT))
        for c in controls
    ]


def on_sides_of(controls: Sequence[Control], old: Humanoid, new: Humanoid) -> list[Control]:
    """Rename the controls' limbs for a humanoid whose left and right may have been swapped."""
    limbs = (*ARMS, *LEGS)
    by_bone = {new.roles[limb.upper]: limb for limb in limbs}
    same: dict[Limb | None, Limb | None] = {limb: by_bone[old.roles[limb.upper]] for limb in limbs}
    return [replace(c, reaches=same.get(c.reaches), swivels=same.get(c.swivels)) for c in controls]


def _pelvis_control(humanoid: Humanoid, effects: list[Influence], preference: Preference) -> str:
    """Name the most specific control of the whole trunk, if any: not the hips' own or the root."""
    pelvis, chest = humanoid.roles["pelvis"], humanoid.spine[-1]

    def rank(effect: Influence) -> tuple[bool, bool, bool]:
        travels = effect.disturbs(pelvis, slice(3, 4))
        return travels, preference[effect.bone][0], effect.leads(chest)

    leading = [effect for effect in effects if effect.leads(pelvis)]
    return max(leading, key=rank).bone if leading else ""


def _ik_controls(humanoid: Humanoid, limb: Limb, effects: list[Influence]) -> Iterator[Control]:
    """Yield an IK limb's goal, and the pole or swivel that aims its elbow or knee."""
    upper, lower = humanoid.roles[limb.upper], humanoid.roles[limb.lower]
    end = humanoid.roles.get(limb.end)
    effects = [effect for effect in effects if not effect.disturbs(upper, slice(3))]
    bending = [e for e in effects if min(e.turned[upper][3], e.turned[lower][3]) > _FELT]
    pushing = [effect for effect in bending if not effect.disturbs(upper)]
    goals = [effect for effect in pushing if end is None or effect.disturbs(end, slice(3, 4))]
    poles = [
        e for e in pushing if end and not (e.disturbs(end) or e.stretches(lower, upper, lower))
    ]
    rolls = [e for e in effects if e.turned[lower][1] > _NOTICEABLE and e.turned[upper][1] > _FELT]
    swivels = [effect for effect in rolls if end and not effect.disturbs(end, slice(3))]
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
