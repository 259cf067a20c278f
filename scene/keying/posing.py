"""Solve the channel values of a rig's controls that put its links in given poses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core import rotation
from ...core.arrays import Array, Y, angle_between, dot, norm, unit
from ...core.motion.limb_refit import refit_limbs
from ...core.progress import Job, part
from ...core.skeleton import channels, followers, stance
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
from .misses import MISSED_DISTANCE, misses
from .spaces import as_solved, handedness, in_location_space, in_rotation_space, is_distorted

_MOST_PASSES = 12  # each plays the whole clip, and a limb that is held never arrives
_SETTLING_PASSES = 2  # until then, a gap may be only the constraints catching up
_CLOSE_ANGLE = np.radians(0.05)  # a smaller gap does not show
_IN_LINE = np.radians(5)  # an IK goal further off its arm's line is offset, not out of reach
_UNCHANGED_ANGLE = np.radians(0.002)  # a smaller turn is rounding, and its curve is left alone
_CLOSE_DISTANCE = 1e-4  # statures; a smaller gap does not show
_ROUNDING = 1e-6  # statures; Blender's own numbers are no finer

Channels = dict[str, Array]
"""Values over frames, `(frames, n)`, by data path."""


def sample_controls(
    stage: Stage,
    humanoid: Humanoid,
    controls: Sequence[Control],
    frames: Array,
    also: Iterable[str] = (),
) -> Job[Sample]:
    """Sample all that a `Poser` needs: the body, the controls and their parents, and `also`."""
    posed = [control.bone for control in controls]
    parents = (stage.armature.data.bones[bone].parent for bone in posed)
    bones = dict.fromkeys(
        [*humanoid.bones, *also, *posed, *(parent.name for parent in parents if parent)]
    )
    return stage.sample(frames, list(bones), posed)


@dataclass(frozen=True)
class Poser:
    """A solver for a staged rig's controls, which starts from their poses in `source`."""

    stage: Stage
    humanoid: Humanoid
    controls: Sequence[Control]
    frames: Array
    source: Sample
    untimed: Poses | None = None
    """The poses before `source` was retimed, in which followers are still on hands and feet."""
    places_hands: bool = True
    """Whether arms that a scale distorts must reach for their hands' places, and not just turn."""

    def follow(
        self, links: Poses, base: Track, start: Sample | None = None
    ) -> Job[tuple[Channels, list[str]]]:
        """Solve the channels that must change to reach `links`, and warn of limbs that cannot.

        One pass is exact for a plain skeleton. Constraints and uneven scales can undo or repeat a
        part of each change, so there a copy of `base` is played with it, measured and corrected.
        `start` is how `base` poses the rig, if its root motion is no longer that of `source`.
        """
        goal, stature = self._goal(links)
        values, _ = self._correct(start or self.source, goal, stature)
        if is_plain(self.stage.armature) and not self._is_distorted:
            return self._changes(values, stature), []
        ends = {limb: self.humanoid.joint(goal, limb.end).copy() for limb in (*ARMS, *LEGS)}
        loose = {limb: ends[limb] for limb in self._limbs_to_refit(links)}
        for arm in () if self.places_hands else loose.keys() & ARMS:
            del loose[arm], ends[arm]
        link_of, tolerance = self._link_of(links), _CLOSE_DISTANCE * stature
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
                is_blended = attempt >= _SETTLING_PASSES and self._steer_by_fk(
                    current.poses, goal, stature
                )
                self._draw_in_feet(current.poses, goal, stature)
                is_short = bool(loose and attempt) and refit_limbs(
                    self.humanoid, current.poses, goal, loose, link_of, tolerance
                )
                corrected, is_close = self._correct(current, goal, stature)
                if is_close and not (is_blended or is_short) and attempt >= _SETTLING_PASSES:
                    break
                values = corrected
        finally:
            trial.discard()
        warnings = misses(self.humanoid, current.poses, goal, ends, self.frames, self._is_distorted)
        return self._changes(values, stature), warnings

    def approach(self, links: Poses, current: Sample) -> Channels:
        """Make one pass of `follow` from the `current` pose, and return all controls' values."""
        return self._correct(current, *self._goal(links))[0]

    @cached_property
    def _is_distorted(self) -> bool:
        return is_distorted(self.stage.armature, self.source, self.controls)

    def _limbs_to_refit(self, links: Poses) -> list[Limb]:
        """List the posed limbs that a scale distorts, and that no IK constraint puts right."""
        in_ik = {control.reaches for control in self.controls}
        limbs = [limb for limb in (*ARMS, *LEGS) if self._is_distorted and limb not in in_ik]
        return [limb for limb in limbs if self.humanoid.roles[limb.upper] in links.bones]

    def _link_of(self, links: Poses) -> dict[str, str | None]:
        return riders(self.humanoid, links.bones) | {c.bone: c.link for c in self.controls}

    def _goal(self, links: Poses) -> tuple[Poses, float]:
        """Find every bone's goal as it rides on `links`, and the body's stature."""
        goal = ride(self.source.poses, links, self._link_of(links))
        stature = stance.stature(self.humanoid, self.source.poses)
        for control in self.controls:
            if control.reaches and control.reaches in ARMS:
                self._keep_overreach(control.bone, control.reaches, goal, stature)
            if control.follows and control.link and self.untimed:
                followers.attach(goal, self.untimed, control.bone, control.link)
        return goal, stature

    def _correct(self, current: Sample, goal: Poses, stature: float) -> tuple[Channels, bool]:
        """Find channel values that close the gap to `goal`, and whether it was closed already."""
        pose, now = self.stage.armature.pose.bones, current.poses
        values, is_close = dict(current.values), True
        unturned = rotation.identity(len(now))
        # Each control's turn in the world, and its new head.
        made: dict[str, tuple[Array, Array]] = {}
        for control in self.controls:
            bone = pose[control.bone]
            head, turned = now.head(bone.name), now.rotation(bone.name)
            inherited = unturned
            if above := next((b.name for b in bone.parent_recursive if b.name in made), None):
                inherited = made[above][0]
                head = made[above][1] + rotation.rotate(inherited, head - now.head(above))
            carried = rotation.multiply(inherited, turned)
            own = unturned
            if control.turns:
                own = rotation.relative(carried, goal.rotation(control.bone))
            elif control.swivels:
                angles = self._swivel(control.swivels, now, goal)
                angles *= handedness(self.stage.armature, current, bone.name)
                own = rotation.from_rotvec(angles[:, None] * Y)
            path = bone_path(control.bone, channels.rotation_property(bone.rotation_mode))
            if control.seeds and self._is_moved(control, goal):
                values[path] = as_solved(self.stage.armature, current, bone.name, values[path])
            is_skewed = control.turns and self._is_distorted
            local = in_rotation_space(current, bone.name, own) if is_skewed else own
            values[path] = channels.turned(values[path], bone.rotation_mode, local)
            if control.travels:
                gap, head = goal.head(control.bone) - head, goal.head(control.bone)
                if (distance := norm(gap).max() / stature) > _ROUNDING:
                    path, gap = bone_path(bone.name, "location"), rotation.unrotate(inherited, gap)
                    move = in_location_space(self.stage.armature, current, bone.name, gap)
                    values[path] = values[path] + move
                is_close &= bool(distance < _CLOSE_DISTANCE)
            is_close = is_close and bool(rotation.angle(own).max() < _CLOSE_ANGLE)
            made[control.bone] = rotation.multiply(carried, own, rotation.inverse(turned)), head
        return values, is_close

    def _is_moved(self, control: Control, goal: Poses) -> bool:
        old, new = (poses.rotation(control.bone) for poses in (self.source.poses, goal))
        return bool(rotation.angle(rotation.relative(old, new)).max() > _CLOSE_ANGLE)

    def _keep_overreach(self, control: str, arm: Limb, goal: Poses, stature: float) -> None:
        """Keep an IK goal that is beyond a straight arm in line with it, until the elbow bends."""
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
            1 - (norm(span) - norm(new_span)) / (MISSED_DISTANCE * stature / 2), 0, 1
        )
        place = new_wrist + unit(new_span) * (straight * norm(beyond))[:, None]
        goal.head(control)[is_beyond] = place[is_beyond]

    def _draw_in_feet(self, now: Poses, goal: Poses, stature: float) -> None:
        """Draw in an IK goal that is beyond a straight leg, or the knee would not bend at all.

        A foot's control need not be at its ankle, so only trying shows how far beyond it is.
        """
        for control in self.controls:
            if (leg := control.reaches) and leg in LEGS:
                hip, ankle = (self.humanoid.joint(now, joint) for joint in (leg.upper, leg.end))
                gap = self.humanoid.joint(goal, leg.end) - ankle
                is_placed = norm(now.head(control.bone) - goal.head(control.bone)) < norm(gap) / 4
                is_drawn_out = dot(gap, unit(hip - ankle)) > MISSED_DISTANCE * stature / 8
                goal.head(control.bone)[:] += gap * (is_placed & is_drawn_out)[:, None]

    def _steer_by_fk(self, now: Poses, goal: Poses, stature: float) -> bool:
        """Turn the FK goals of limbs that miss, and return whether any frame needed that.

        A limb that is blended midway between differing IK and FK poses follows neither.
        """
        is_needed, bones = False, self.humanoid.roles
        in_fk = [control for control in self.controls if control.turns and not control.seeds]
        for limb in filter(None, {control.reaches for control in self.controls}):
            joints = limb.joints
            reached, wanted = (
                np.array([self.humanoid.joint(p, j) for j in joints]) for p in (now, goal)
            )
            is_off = norm(reached[-1] - wanted[-1]) > MISSED_DISTANCE * stature / 4
            gaps = rotation.between(np.diff(reached, axis=0), np.diff(wanted, axis=0))
            for joint, gap in zip(joints, gaps, strict=False):
                for control in (c for c in in_fk if c.link == bones[joint]):
                    aim = goal.rotation(control.bone)
                    aim[is_off] = rotation.multiply(gap, aim)[is_off]
                    is_needed |= bool(is_off.any())
        return is_needed

    def _swivel(self, limb: Limb, now: Poses, goal: Poses) -> Array:
        """Measure the angle that an elbow or a knee must still swivel about its limb's line."""
        upper, lower = self.humanoid.roles[limb.upper], self.humanoid.roles[limb.lower]
        line = unit(self.humanoid.joint(goal, limb.end) - goal.head(upper))
        gap = rotation.multiply(goal.rotation(lower), rotation.inverse(now.rotation(lower)))
        return dot(rotation.to_rotvec(gap), line)

    def _changes(self, values: Channels, stature: float) -> Channels:
        """Select the channels whose `values` differ from the source's."""
        changes = {}
        for control in self.controls:
            mode = self.stage.armature.pose.bones[control.bone].rotation_mode
            turn, move = (
                bone_path(control.bone, name)
                for name in (channels.rotation_property(mode), "location")
            )
            if _differ(self.source.values[turn], values[turn], mode):
                changes[turn] = values[turn]
            if values[move] is self.source.values[move]:
                continue
            scale = norm(self.source.matrices[0, self.source.bones.index(control.bone), :, 1])
            distance = norm(values[move] - self.source.values[move]).max() * scale
            if distance > _CLOSE_DISTANCE * stature:
                changes[move] = values[move]
        return changes


def _differ(old: Array, new: Array, mode: str) -> bool:
    """Tell whether two rotation channels ever differ. A few frames mostly show that they do."""
    for rows in (slice(None, None, len(old) // 8 + 1), slice(None)):
        turn = rotation.relative(*(channels.to_quaternions(v[rows], mode) for v in (old, new)))
        if rotation.angle(turn).max() > _UNCHANGED_ANGLE:
            return True
    return False
