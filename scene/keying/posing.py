"""The channel values that take a rig's controls where its links are wanted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core import rotation
from ...core.arrays import Array, Y, angle_between, dot, norm, unit
from ...core.progress import Job, part
from ...core.skeleton import channels, stance
from ...core.skeleton.controls import Control
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import ride, riders
from ...core.skeleton.roles import ARMS, LEGS, Limb
from ...core.skeleton.skeleton import Poses
from ..actions import nla
from ..actions.tracks import Track, bone_path
from ..rigs import is_plain
from ..sampling.samples import Sample
from ..sampling.stage import Stage

_MOST_PASSES = 12
_SETTLING_PASSES = 2
_CLOSE_ANGLE = np.radians(0.05)
_IN_LINE = np.radians(5)
_UNCHANGED_ANGLE = np.radians(0.002)
# In statures.
_CLOSE_DISTANCE = 1e-4
_MISSED_DISTANCE = 0.006


Channels = dict[str, Array]
"""Values over frames, `(frames, n)`, by data path."""


def sample_controls(
    stage: Stage,
    humanoid: Humanoid,
    controls: Sequence[Control],
    frames: Array,
    also: Iterable[str] = (),
) -> Job[Sample]:
    posed = [control.bone for control in controls]
    parents = (stage.armature.data.bones[bone].parent for bone in posed)
    bones = dict.fromkeys(
        [*humanoid.bones, *also, *posed, *(parent.name for parent in parents if parent)]
    )
    return stage.sample(frames, list(bones), posed)


@dataclass(frozen=True)
class Poser:
    stage: Stage
    humanoid: Humanoid
    controls: Sequence[Control]
    frames: Array
    source: Sample

    def follow(self, links: Poses, base: Track) -> Job[tuple[Channels, list[str]]]:
        """The changes by data path, and a warning for each limb that could not follow.

        One pass is exact for a plain skeleton. Constraints can undo or repeat a part of each
        change, so there a copy of `base` is played with the changes, measured and corrected.
        """
        goal, stature = self._goal(links)
        values, _ = self._corrected(self.source, goal, stature)
        if is_plain(self.stage.armature):
            return self._changes(values, stature), []
        trial = base.copy()
        keyed: set[str] = set()
        try:
            for attempt in range(_MOST_PASSES):
                # A channel that an earlier pass changed may since have gone back to its old values.
                keyed |= self._changes(values, stature).keys()
                for path in keyed:
                    trial.key(path, self.frames, values[path])
                with nla.playing(self.stage.armature, trial, None):
                    sampling = sample_controls(
                        self.stage, self.humanoid, self.controls, self.frames
                    )
                    current = yield from part(sampling, 1 - 0.7**attempt, 1 - 0.7 ** (attempt + 1))
                is_blended = attempt >= _SETTLING_PASSES and self._lean_on_fk(
                    current.poses, goal, stature
                )
                self._draw_in_feet(current.poses, goal, stature)
                corrected, is_close = self._corrected(current, goal, stature)
                if is_close and not is_blended and attempt >= _SETTLING_PASSES:
                    break
                values = corrected
        finally:
            trial.discard()
        return self._changes(values, stature), self._misses(current.poses, goal, stature)

    def approach(self, links: Poses, current: Sample) -> dict[str, Array]:
        """One pass of `follow` from wherever the rig is: the values of all controls, by path."""
        return self._corrected(current, *self._goal(links))[0]

    def _goal(self, links: Poses) -> tuple[Poses, float]:
        """With the body's stature."""
        link_of = riders(self.humanoid, links.bones)
        link_of |= {control.bone: control.link for control in self.controls}
        goal = ride(self.source.poses, links, link_of)
        stature = stance.stature(self.humanoid, self.source.poses)
        for control in self.controls:
            if control.reaches and control.reaches in ARMS:
                self._keep_overreach(control.bone, control.reaches, goal, stature)
        return goal, stature

    def _corrected(
        self, current: Sample, goal: Poses, stature: float
    ) -> tuple[dict[str, Array], bool]:
        """Channel values that close the gap to `goal`, and whether it was closed already."""
        pose, now = self.stage.armature.pose.bones, current.poses
        values, is_close = dict(current.values), True
        made: dict[
            str, tuple[Array, Array]
        ] = {}  # each control's turn in the world, and its new head
        for control in self.controls:
            bone, head, turned = (
                pose[control.bone],
                now.head(control.bone),
                now.rotation(control.bone),
            )
            inherited = rotation.identity(len(now))
            if above := next((b.name for b in bone.parent_recursive if b.name in made), None):
                inherited = made[above][0]
                head = made[above][1] + rotation.rotate(inherited, head - now.head(above))
            carried = rotation.multiply(inherited, turned)
            own = rotation.identity(len(now))
            if control.turns:
                own = rotation.relative(carried, goal.rotation(control.bone))
            elif control.swivels:
                own = rotation.from_rotvec(self._swivel(control.swivels, now, goal)[:, None] * Y)
            path = bone_path(control.bone, channels.rotation_property(bone.rotation_mode))
            values[path] = channels.turned(values[path], bone.rotation_mode, own)
            if control.travels:
                gap = rotation.unrotate(inherited, goal.head(control.bone) - head)
                path = bone_path(control.bone, "location")
                values[path] = values[path] + in_location_space(
                    self.stage.armature, current, control.bone, gap
                )
                is_close &= bool(norm(gap).max() < _CLOSE_DISTANCE * stature)
                head = goal.head(control.bone)
            is_close &= bool(rotation.angle(own).max() < _CLOSE_ANGLE)
            made[control.bone] = rotation.multiply(carried, own, rotation.inverse(turned)), head
        return values, is_close

    def _keep_overreach(self, control: str, arm: Limb, goal: Poses, stature: float) -> None:
        """An IK goal beyond a straight arm stays in line with it, until the elbow bends."""
        shoulder, wrist, new_shoulder, new_wrist = (
            self.humanoid.joint(poses, joint)
            for poses in (self.source.poses, goal)
            for joint in (arm.upper, arm.end)
        )
        span, beyond = wrist - shoulder, self.source.poses.head(control) - wrist
        is_beyond = (angle_between(span, beyond) < _IN_LINE) & (
            norm(beyond) > _CLOSE_DISTANCE * stature
        )
        new_span = new_wrist - new_shoulder
        straight = np.clip(
            1 - (norm(span) - norm(new_span)) / (_MISSED_DISTANCE * stature / 2), 0, 1
        )
        place = new_wrist + unit(new_span) * (straight * norm(beyond))[:, None]
        goal.head(control)[is_beyond] = place[is_beyond]

    def _draw_in_feet(self, now: Poses, goal: Poses, stature: float) -> None:
        """An IK goal beyond a straight leg must come nearer before the knee bends at all.

        A foot's control need not be at its ankle, so only trying shows how far beyond it is.
        """
        for control in self.controls:
            if (leg := control.reaches) and leg in LEGS:
                hip, ankle = (self.humanoid.joint(now, joint) for joint in (leg.upper, leg.end))
                gap = self.humanoid.joint(goal, leg.end) - ankle
                is_placed = norm(now.head(control.bone) - goal.head(control.bone)) < norm(gap) / 4
                is_drawn_out = dot(gap, unit(hip - ankle)) > _MISSED_DISTANCE * stature / 8
                goal.head(control.bone)[:] += gap * (is_placed & is_drawn_out)[:, None]

    def _lean_on_fk(self, now: Poses, goal: Poses, stature: float) -> bool:
        """Midway between IK and FK poses that differ, a limb is neither: steer it by its FK goals.

        Returns whether any frame needed that.
        """
        is_needed, bones = False, self.humanoid.roles
        for limb in filter(None, {control.reaches for control in self.controls}):
            joints = limb.joints
            reached, wanted = (
                np.array([self.humanoid.joint(p, j) for j in joints]) for p in (now, goal)
            )
            is_off = norm(reached[-1] - wanted[-1]) > _MISSED_DISTANCE * stature / 4
            gaps = rotation.between(np.diff(reached, axis=0), np.diff(wanted, axis=0))
            for joint, gap in zip(joints, gaps, strict=False):
                for control in (c for c in self.controls if c.turns and c.link == bones[joint]):
                    aim = goal.rotation(control.bone)
                    aim[is_off] = rotation.multiply(gap, aim)[is_off]
                    is_needed |= bool(is_off.any())
        return is_needed

    def _swivel(self, limb: Limb, now: Poses, goal: Poses) -> Array:
        """How far the middle joint must still swing round the line through the limb's ends."""
        upper, lower = self.humanoid.roles[limb.upper], self.humanoid.roles[limb.lower]
        line = unit(self.humanoid.joint(goal, limb.end) - goal.head(upper))
        gap = rotation.multiply(goal.rotation(lower), rotation.inverse(now.rotation(lower)))
        return dot(rotation.to_rotvec(gap), line)

    def _changes(self, values: dict[str, Array], stature: float) -> Channels:
        changes = {}
        for control in self.controls:
            mode = self.stage.armature.pose.bones[control.bone].rotation_mode
            turn, move = (
                bone_path(control.bone, name)
                for name in (channels.rotation_property(mode), "location")
            )
            old, new = (
                channels.to_quaternions(v[turn], mode) for v in (self.source.values, values)
            )
            if rotation.angle(rotation.relative(old, new)).max() > _UNCHANGED_ANGLE:
                changes[turn] = values[turn]
            scale = norm(self.source.matrices[0, self.source.bones.index(control.bone), :, 1])
            if (
                norm(values[move] - self.source.values[move]).max() * scale
                > _CLOSE_DISTANCE * stature
            ):
                changes[move] = values[move]
        return changes

    def _misses(self, reached: Poses, goal: Poses, stature: float) -> list[str]:
        warnings = []
        for limb in (*ARMS, *LEGS):
            ends = (self.humanoid.joint(poses, limb.end) for poses in (reached, goal))
            gaps = norm(np.subtract(*ends)) / stature
            if gaps.max() > _MISSED_DISTANCE:
                bone = self.humanoid.roles.get(limb.end) or self.humanoid.roles[limb.lower]
                warnings.append(
                    f"The {limb.name} could not follow: '{bone}' is off by {gaps.max():.0%} of"
                    f" the body's height at frame {self.frames[gaps.argmax()]:g}. A constraint or a"
                    " driver holds it; turn that off, or bake it to keys first."
                )
        return warnings


def in_location_space(armature: Object, sample: Sample, name: str, vectors: Array) -> Array:
    """World `vectors`, as changes to a bone's location channel."""
    bone = armature.data.bones[name]
    space = (
        sample.matrices[:, sample.bones.index(bone.parent.name), :, :3]
        if bone.parent
        else sample.world[:, :3, :3]
    )
    if bone.use_local_location:
        space = space @ np.array(bone.matrix)
    is_flat = np.linalg.det(space) == 0  # a bone that is hidden by scaling it to nothing
    return np.linalg.solve(np.where(is_flat[:, None, None], np.eye(3), space), vectors[..., None])[
        ..., 0
    ]
