"""A change to a rig: one rigid move in the world for each of its `links`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, X, norm, unit
from ..body.segments import INDEX
from ..contact import limb_ik
from ..fatigue.pose.sag import Sag
from ..skeleton import roles, stance
from ..skeleton.links import whole_body
from ..skeleton.performance import Performance
from ..skeleton.roles import Limb
from ..skeleton.skeleton import Poses

_THERE = 1e-7


@dataclass(frozen=True)
class Displacement:
    """By link, over time: a point `x` that rides on it goes to `turn · x + shift`."""

    turns: dict[str, Array]
    shifts: dict[str, Array]

    @classmethod
    def of(cls, performance: Performance, sag: Sag) -> Displacement:
        """Of the whole body, over the performance's poses."""
        humanoid, poses = performance.humanoid, performance.poses
        link_turns, pelvis = _link_turns(performance, sag), humanoid.roles["pelvis"]
        hips = humanoid.between(poses, "thigh")
        turns = {pelvis: link_turns[pelvis]}
        shifts: dict[str, Array] = {
            pelvis: hips + performance.in_rig(sag.root) - rotation.rotate(turns[pelvis], hips)
        }
        for link, carrier in list(whole_body(humanoid).items())[1:]:
            head, carrier = poses.head(link), carrier or pelvis
            turns[link] = link_turns.get(link, rotation.identity(len(poses)))
            moved = rotation.rotate(turns[carrier], head) + shifts[carrier]
            shifts[link] = moved - rotation.rotate(turns[link], head)
        made = cls(turns, shifts)
        for leg, lift in zip(roles.LEGS, sag.feet.swapaxes(0, 1), strict=True):
            goal = humanoid.joint(poses, leg.end) + performance.in_rig(lift)
            made = made.reaching(performance, leg, goal)
        return made

    def after(self, frames: int) -> Displacement:
        """With that many frames before it, in which nothing moves."""
        still, level = rotation.identity(frames), np.zeros((frames, 3))
        turns = {link: np.concatenate([still, turn]) for link, turn in self.turns.items()}
        shifts = {link: np.concatenate([level, shift]) for link, shift in self.shifts.items()}
        return Displacement(turns, shifts)

    def only(self, links: Collection[str]) -> Displacement:
        turns = {link: self.turns[link] for link in links}
        return Displacement(turns, {link: self.shifts[link] for link in links})

    def point(self, link: str, points: Array) -> Array:
        """Where `points` go that ride on a link."""
        return rotation.rotate(self.turns[link], points) + self.shifts[link]

    def turned(self, links: Iterable[str], turn: Array, pivot: Array) -> Displacement:
        """With `links` turned further, as one, about a place in the world."""
        turns, shifts = dict(self.turns), dict(self.shifts)
        for link in links:
            turns[link] = rotation.multiply(turn, turns[link])
            shifts[link] = pivot + rotation.rotate(turn, shifts[link] - pivot)
        return Displacement(turns, shifts)

    def reaching(self, performance: Performance, limb: Limb, goal: Array) -> Displacement:
        """With a limb bent so that its end is at `goal`. The hand or foot keeps its rotation."""
        humanoid, poses = performance.humanoid, performance.poses
        upper, lower = humanoid.roles[limb.upper], humanoid.roles[limb.lower]
        old = [humanoid.joint(poses, joint) for joint in limb.joints]
        root, middle, end = map(self.point, (upper, lower, lower), old)
        across = rotation.rotate(performance.motion.rotations[:, INDEX[limb.upper]], X)
        hinge = rotation.rotate(self.turns[upper], unit(performance.in_rig(across)))
        bends = limb_ik.two_bone_ik(
            root, middle, end, goal, hinge if limb in roles.LEGS else -hinge
        )
        # Near a straight limb, rounding alone would bend it a little.
        is_there = (norm(goal - end) < _THERE * norm(middle - root))[:, None]
        turns, shifts = dict(self.turns), dict(self.shifts)
        for link, bend, head in zip((upper, lower), bends, old, strict=False):
            turns[link] = rotation.multiply(
                np.where(is_there, rotation.IDENTITY, bend), turns[link]
            )
            place = root if link == upper else rotation.rotate(turns[upper], head) + shifts[upper]
            shifts[link] = place - rotation.rotate(turns[link], head)
        gained: Array = rotation.rotate(turns[lower], old[2]) + shifts[lower] - end
        for role in (limb.end, limb.end.replace("foot", "toe")):
            if below := humanoid.roles.get(role):
                shifts[below] = self.shifts[below] + gained
        return Displacement(turns, shifts)

    @classmethod
    def between(cls, old: Poses, new: Poses, links: Collection[str]) -> Displacement:
        """What takes the `links` from their `old` poses to the `new`."""
        turns = {
            link: rotation.multiply(new.rotation(link), rotation.inverse(old.rotation(link)))
            for link in links
        }
        shifts = {
            link: new.head(link) - rotation.rotate(turns[link], old.head(link)) for link in links
        }
        return cls(turns, shifts)

    def moved(self, poses: Poses, link_of: Mapping[str, str | None]) -> Poses:
        """`poses`, with each bone riding on its link."""
        heads, rotations = poses.heads.copy(), poses.rotations.copy()
        for column, bone in enumerate(poses.bones):
            if link := link_of.get(bone):
                heads[:, column] = self.point(link, heads[:, column])
                rotations[:, column] = rotation.multiply(self.turns[link], rotations[:, column])
        return Poses(poses.bones, heads, rotations)


def _link_turns(performance: Performance, sag: Sag) -> dict[str, Array]:
    humanoid, fresh = performance.humanoid, performance.motion
    change = rotation.multiply(sag.upper_body(fresh).rotations, rotation.inverse(fresh.rotations))
    change[..., 1:] = rotation.unrotate(stance.to_upright(performance.up_axis), change[..., 1:])
    spine, chest, head = (change[:, INDEX[name]] for name in ("spine", "chest", "head"))
    turns = {
        humanoid.roles[role]: change[:, INDEX[role]]
        for role in ("pelvis", *roles.both_sides(*roles.ARM))
        if role in humanoid.roles
    }
    for bone, share in zip(humanoid.spine, _spine_shares(performance), strict=True):
        turns[bone] = rotation.slerp(spine, chest, share)
    # A neck bone that carries the arms, as in 3ds Max, belongs to the chest.
    carries_arms = humanoid.skeleton.lineage(humanoid.roles["upper_arm.L"])
    neck = [bone for bone in humanoid.neck if bone not in carries_arms]
    turns |= dict.fromkeys(humanoid.neck, chest)
    for bone, share in zip(neck, np.linspace(1, 0.6, len(neck))[::-1], strict=True):
        turns[bone] = rotation.slerp(chest, head, share)
    return turns


def _spine_shares(performance: Performance) -> Array:
    """How much of the chest's own bend each spine bone shows, so that many bones make a curve."""
    humanoid, pose = performance.humanoid, performance.poses[:1]
    if len(humanoid.spine) == 1:
        return np.array([0.5])
    top = pose.head(humanoid.neck[0]) if humanoid.neck else humanoid.between(pose, "upper_arm")
    joints = np.vstack([*map(pose.head, humanoid.spine), top])
    heights = np.concatenate([[0.0], np.cumsum(norm(np.diff(joints, axis=0)))])
    middles, ribs = (heights[:-1] + heights[1:]) / 2, heights[performance.chest_bone]
    shares = np.clip((middles - ribs / 2) / max(heights[-1] / 2, TINY), 0, 1)
    shares[-1] = 1.0
    return shares
