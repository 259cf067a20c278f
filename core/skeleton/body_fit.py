"""The one adapter between a figure's takes and the body that the dynamics solve."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import kinematics, rotation
from ..arrays import TINY, Array, X, Z, arc_lengths, norm, unit
from ..body.model import Body, Physique, build_body
from ..body.motion import Motion
from ..body.segments import INDEX, PARENTS, SEGMENTS, UPPER, pair
from . import hinges
from .collision import Posed
from .figure import Figure
from .take import Take

_GLANCES = 300  # frames; more tell nothing new of a constant
_NECK_SHARE = 0.6  # of the head's turn, made at the base of the neck, so that it curves
_TRUNK = [INDEX[name] for name in ("pelvis", "spine", "chest", "head")]
_LIMBS = [
    pair(arm) + pair(leg)
    for arm, leg in (("upper_arm", "thigh"), ("forearm", "shin"), ("hand", "foot"))
]


@dataclass(frozen=True, eq=False)
class BodyFit:
    """A body fitted to a figure: it reads takes as motion, and puts its turns back on bones."""

    figure: Figure
    physique: Physique
    offsets: Array
    """Each segment's joint in its parent's frame, `(segments, 3)`, at the figure's size."""

    @classmethod
    def of(cls, take: Take, physique: Physique) -> BodyFit:
        """Fit a body to the proportions that a figure has, on average, during a take."""
        fit = cls(take.figure, physique, np.zeros((len(SEGMENTS), 3)))
        glances = take[:: len(take) // _GLANCES + 1]
        joints = fit.joints(glances)
        spans = joints - joints.take(PARENTS, 1)
        frames = fit.motion(glances).rotations

        def measured() -> BodyFit:
            above = kinematics.parent_rotations(PARENTS, frames)
            return replace(fit, offsets=rotation.unrotate(above, spans).mean(axis=0))

        # The clavicles' frames need the offsets, and the shoulders' offsets need those.
        measured()._aim_clavicles(frames, joints)
        return measured()

    @property
    def scale(self) -> float:
        """The body's metres in one of the figure's."""
        return self.physique.height / self.figure.stature

    @cached_property
    def body(self) -> Body:
        """The body, with its masses, at the height of the physique."""
        standing = Take.standing(self.figure)
        skull = self.figure.skull(standing.world, standing.heads)[0, 0]
        head_reach = float(norm(skull - self._base_of_neck))
        return build_body(self.physique, self.scale * self.offsets, self.scale * head_reach)

    @cached_property
    def bones(self) -> list[int]:
        """The bone that most nearly has each segment's rotation."""
        figure, chest = self.figure, self.figure.back[-1]
        trunk = {"spine": figure.back[0], "chest": chest, "head": [chest, *figure.neck][-1]}
        return [(figure.roles | trunk).get(name, chest) for name in SEGMENTS]

    def joints(self, take: Posed) -> Array:
        """Locate the segments' joints in the take's world, `(frames, segments, 3)`."""
        figure, heads = self.figure, take.heads
        joints = heads.take(self.bones, 1)
        pelvis, spine, chest, head = _TRUNK
        joints[:, pelvis] = take.root
        joints[:, head] = heads[:, figure.neck[:1] or figure.pair("upper_arm")].mean(axis=1)
        ribs = heads[:, figure.back[self.chest_bone]]
        joints[:, chest] = ribs if self.chest_bone else joints[:, [spine, head]].mean(axis=1)
        lacking = [s for s in pair("clavicle") if SEGMENTS[s] not in figure.roles]
        joints[:, lacking] = joints[:, [head]]
        return joints

    def motion(self, take: Take) -> Motion:
        """Read a take as the body's motion, with each segment aimed at the next joint."""
        joints = self.joints(take)
        frames = rotation.multiply(take.world.take(self.bones, 1), self._axes)
        pelvis, _, chest, head = _TRUNK
        hip_line = np.subtract(*joints[:, pair("thigh")].swapaxes(0, 1))
        frames[:, pelvis] = rotation.aimed(frames[:, pelvis], X, hip_line)
        ends = np.hstack([joints[:, [chest, head]], self.figure.skull(take.world, take.heads)])
        frames[:, _TRUNK[1:]] = rotation.aimed(
            frames[:, _TRUNK[1:]], Z, ends - joints[:, _TRUNK[1:]]
        )
        self._aim_clavicles(frames, joints)
        # Both arms and then both legs, at once.
        upper, lower, end = (joints.take(bones, 1) for bones in _LIMBS)
        up, lower_up = unit(upper - lower), unit(lower - end)
        aimed = rotation.aimed(frames.take(_LIMBS[0], 1), Z, up)
        elbows = hinges.bend_normal(aimed[:, :2], up[:, :2], lower_up[:, :2], -1)
        knees = hinges.knee_normal(aimed[:, 2:], up[:, 2:], lower_up[:, 2:])
        hinged = hinges.hinged(aimed, lower_up, np.hstack([elbows, knees]))
        frames[:, _LIMBS[0]], frames[:, _LIMBS[1]] = hinged
        return Motion(take.rate, self.scale * take.root, frames)

    def _aim_clavicles(self, frames: Array, joints: Array) -> None:
        """Swing the clavicles' `frames` from the chest's towards the shoulders, in place."""
        clavicles, shoulders = pair("clavicle"), pair("upper_arm")
        frames[:, clavicles] = frames[:, [INDEX["chest"]]]
        if self.offsets.any():
            girdles = joints.take(shoulders, 1) - joints.take(clavicles, 1)
            frames[:, clavicles] = rotation.aimed(
                frames.take(clavicles, 1), self.offsets[shoulders], girdles
            )

    def bone_turns(self, turns: Array) -> Array:
        """Spread the upper body's joint turns over the figure's bones.

        `turns` are `(frames, UPPER, 3)` rotation vectors about the world's axes. Returns how each
        bone turns in the world, `(frames, bones, 4)`. The legs do not.
        """
        segments, shares = self._shares
        chained = kinematics.world_rotations(PARENTS[:UPPER], rotation.from_rotvec(turns))
        made = chained.take(segments, 1)
        made[:, shares == 0] = rotation.IDENTITY
        partial = np.flatnonzero(shares % 1)
        rest = (shares[partial, None] - 1) * turns[:, segments[partial]]
        made[:, partial] = rotation.multiply(made[:, partial], rotation.from_rotvec(rest))
        return made

    @cached_property
    def chest_bone(self) -> int:
        """The place in `Figure.back` where the chest starts: nearest halfway to the neck."""
        figure = self.figure
        heads, neck = figure.standing[figure.back], self._base_of_neck
        lopsided = np.abs(norm(heads - heads[0]) - norm(heads - neck))
        return 1 + int(lopsided[1:].argmin()) if len(heads) > 1 else 0

    @property
    def _base_of_neck(self) -> Array:
        figure = self.figure
        return figure.standing[figure.neck[:1] or figure.pair("upper_arm")].mean(axis=0)

    @cached_property
    def _axes(self) -> Array:
        """Each segment's frame within its bone's: the trunk's follow the curve of the back."""
        joints, axes = self.joints(Take.standing(self.figure))[0], rotation.identity(len(SEGMENTS))
        pelvis, spine, chest, head = joints[_TRUNK]
        ups = np.array([head - pelvis, chest - spine, head - chest, Z])
        hips, shoulders = (np.subtract(*joints[pair(part)]) for part in ("thigh", "upper_arm"))
        axes[_TRUNK] = rotation.from_axes(ups, np.array([hips, hips, shoulders, shoulders]))
        return axes

    @cached_property
    def _shares(self) -> tuple[Array, Array]:
        """The segment whose joint each bone bends with, and the share of that bend it shows."""
        figure = self.figure
        own = {figure.roles[n]: (INDEX[n], 1.0) for n in SEGMENTS[:UPPER] if n in figure.roles}
        own = {bone: own[bone] for bone in own if bone not in figure.spine + figure.neck}
        own |= dict.fromkeys(figure.pair("thigh"), (INDEX["pelvis"], 0.0))
        for bone, share in zip(figure.back, self._curve(), strict=True):
            own[bone] = (INDEX["chest"], share) if share else (INDEX["spine"], 1.0)
        # A neck bone that carries the arms, as in 3ds Max, belongs to the chest.
        neck = [b for b in figure.neck if b not in figure.lineage(figure.roles["upper_arm.L"])]
        for bone, share in zip(neck[::-1], np.linspace(1, _NECK_SHARE, len(neck)), strict=True):
            own[bone] = INDEX["head"], share
        for bone, parent in enumerate(figure.parents[1:], 1):
            own.setdefault(bone, own[parent])
        segments, shares = zip(*(own[bone] for bone in range(len(own))), strict=True)
        return np.array(segments), np.array(shares)

    def _curve(self) -> Array:
        """Share the chest's bend among the back's bones, so that many of them make a curve."""
        joints = np.vstack([self.figure.standing[self.figure.back], self._base_of_neck])
        heights = arc_lengths(joints)
        middles, ribs = (heights[:-1] + heights[1:]) / 2, heights[self.chest_bone]
        shares = np.clip((middles - ribs / 2) / max(heights[-1] / 2, TINY), 0, 1)
        shares[-1] = 1.0 if len(shares) > 1 else 0.5
        return shares
