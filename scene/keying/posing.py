"""Solve the channel values of a rig's controls that put its links in given poses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core import rotation
from ...core.arrays import Array, Y, norm
from ...core.motion.limb_refit import refit_limbs
from ...core.progress import Job, part
from ...core.skeleton import channels, followers, stance
from ...core.skeleton.controls import Control
from ...core.skeleton.evening import mapped_poses
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.links import ride, riders
from ...core.skeleton.roles import ARMS, LEGS, Limb
from ...core.skeleton.skeleton import Poses
from ..actions.tracks import Track, bone_path
from ..rigs import is_plain
from ..sampling.mirrors import sample_unmirrored
from ..sampling.samples import Sample
from ..sampling.stage import Stage
from . import retiming
from .misses import misses
from .spaces import (
    as_solved,
    handedness,
    in_location_space,
    in_rotation_space,
    is_distorted,
    location_in_world,
)
from .steering import CLOSE_DISTANCE, Steering

_MOST_PASSES = 12  # each plays the whole clip, and a limb that is held never arrives
_SETTLING_PASSES = 2  # until then, a gap may be only the constraints catching up
_CLOSE_ANGLE = np.radians(0.05)  # a smaller gap does not show
_UNCHANGED_ANGLE = np.radians(0.002)  # a smaller turn is rounding, and its curve is left alone
_ROUNDING = 1e-6  # statures; Blender's own numbers are no finer

Channels = dict[str, Array]
"""Values over frames, `(frames, n)`, by data path."""


def posing_bones(
    armature: Object, humanoid: Humanoid, controls: Sequence[Control], also: Iterable[str] = ()
) -> tuple[list[str], list[str]]:
    """List the bones whose matrices a `Poser` needs, and `also`; and those whose values it does."""
    posed = [control.bone for control in controls]
    parents = (armature.data.bones[bone].parent for bone in posed)
    bones = [*humanoid.bones, *also, *posed, *(parent.name for parent in parents if parent)]
    return list(dict.fromkeys(bones)), posed


def sample_controls(
    stage: Stage, humanoid: Humanoid, controls: Sequence[Control], frames: Array
) -> Job[Sample]:
    """Sample all that a `Poser` needs to change the motion that the stage plays."""
    bones, posed = posing_bones(stage.armature, humanoid, controls)
    return sample_unmirrored(stage, humanoid, frames, bones, posed)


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
        if (evening := self._evening()) is not None:
            untimed = self.untimed and mapped_poses(evening, self.untimed)
            even = replace(self, source=self.source.mapped(evening), untimed=untimed)
            if not even._is_distorted:
                start = start and start.mapped(evening)
                return (yield from even.follow(mapped_poses(evening, links), base, start))
        steering = self._steering(links)
        goal, stature = steering.goal, steering.stature
        values, _ = self._correct(start or self.source, steering)
        if is_plain(self.stage.armature) and not self._is_distorted:
            return self._changes(values, stature), []
        ends = {limb: self.humanoid.joint(goal, limb.end).copy() for limb in (*ARMS, *LEGS)}
        loose = {limb: ends[limb] for limb in self._limbs_to_refit(links)}
        for arm in () if self.places_hands else loose.keys() & ARMS:
            del loose[arm], ends[arm]
        link_of, tolerance = self._link_of(links), CLOSE_DISTANCE * stature
        bones, posed = posing_bones(self.stage.armature, self.humanoid, self.controls)
        keyed: set[str] = set()
        rehearsal = self.stage.rehearsing(base, bones, len(self.frames), self.source.mirror)
        with rehearsal as (stage, trial):
            for attempt in range(_MOST_PASSES):
                # A channel that an earlier pass changed may since have gone back to its old values.
                keyed |= self._changes(values, stature).keys()
                for path in keyed:
                    retiming.rekey_channel(trial, path, self.frames, values[path])
                sampling = stage.sample(self.frames, bones, posed)
                current = yield from part(sampling, 1 - 0.7**attempt, 1 - 0.7 ** (attempt + 1))
                now, is_settled = current.poses, attempt >= _SETTLING_PASSES
                is_blended = is_settled and steering.steer_by_fk(now)
                steering.draw_in_feet(now)
                is_short = bool(loose) and (
                    not attempt or refit_limbs(self.humanoid, now, goal, loose, link_of, tolerance)
                )
                corrected, is_close = self._correct(current, steering)
                is_done = is_close and not (is_blended or is_short)
                if is_done and is_settled:
                    break
                values = corrected
                if is_done and steering.has_arrived(now):
                    break
        warnings = misses(self.humanoid, now, goal, ends, self.frames, self._is_distorted)
        return self._changes(values, stature), warnings

    def approach(self, links: Poses, current: Sample) -> Channels:
        """Make one pass of `follow` from the `current` pose, and return all controls' values."""
        return self._correct(current, self._steering(links))[0]

    @cached_property
    def _is_distorted(self) -> bool:
        return is_distorted(self.stage.armature, self.source, self.controls)

    def _evening(self) -> Array | None:
        """Find what evens a plain skeleton out, if its goal was worked out on the even body."""
        is_wanted = self.places_hands and is_plain(self.stage.armature)
        return self.source.evening(self.humanoid.bones) if is_wanted else None

    def _limbs_to_refit(self, links: Poses) -> list[Limb]:
        """List the posed limbs that a scale distorts, and that no IK constraint puts right."""
        in_ik = {control.reaches for control in self.controls}
        limbs = [limb for limb in (*ARMS, *LEGS) if self._is_distorted and limb not in in_ik]
        return [limb for limb in limbs if self.humanoid.roles[limb.upper] in links.bones]

    def _link_of(self, links: Poses) -> dict[str, str | None]:
        return riders(self.humanoid, links.bones) | {c.bone: c.link for c in self.controls}

    def _steering(self, links: Poses) -> Steering:
        """Find every bone's goal as it rides on `links`."""
        source = self.source.poses
        goal = ride(source, links, self._link_of(links))
        steering = Steering(
            self.humanoid, self.controls, goal, stance.stature(self.humanoid, source)
        )
        for control in self.controls:
            if control.reaches and control.reaches in ARMS:
                steering.keep_overreach(control.bone, control.reaches, source)
            if control.follows and control.link and self.untimed:
                followers.attach(goal, self.untimed, control.bone, control.link)
        return steering

    def _correct(self, current: Sample, steering: Steering) -> tuple[Channels, bool]:
        """Find channel values that close the gap to the goal, and whether it was closed."""
        goal, stature = steering.goal, steering.stature
        pose, now = self.stage.armature.pose.bones, current.poses
        values, is_close = dict(current.values), True
        unturned = rotation.identity(len(now))
        # Each control's turn in the world, and its new head.
        made: dict[str, tuple[Array, Array]] = {}
        for control in self.controls:
            bone = pose[control.bone]
            head, turned = now.head(bone.name), now.rotation(bone.name)
            above = [each.name for each in bone.parent_recursive if each.name in made]
            inherited = next((made[b][0] for b in above if b not in control.ignores), unturned)
            if above:
                turn, place = made[above[0]]
                head = place + rotation.rotate(turn, head - now.head(above[0]))
                if above[0] in control.ignores:  # nor does its own location swing with that bone
                    offset = location_in_world(self.stage.armature, current, bone.name)
                    head += rotation.rotate(inherited, offset) - rotation.rotate(turn, offset)
            carried = rotation.multiply(inherited, turned)
            own = unturned
            if control.turns:
                own = rotation.relative(carried, goal.rotation(control.bone))
            elif control.swivels:
                angles = steering.swivel(control.swivels, now)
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
                is_close &= bool(distance < CLOSE_DISTANCE)
            is_close = is_close and bool(rotation.angle(own).max() < _CLOSE_ANGLE)
            made[control.bone] = rotation.multiply(carried, own, rotation.inverse(turned)), head
        return values, is_close

    def _is_moved(self, control: Control, goal: Poses) -> bool:
        old, new = (poses.rotation(control.bone) for poses in (self.source.poses, goal))
        return bool(rotation.angle(rotation.relative(old, new)).max() > _CLOSE_ANGLE)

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
            if distance > CLOSE_DISTANCE * stature:
                changes[move] = values[move]
        return changes


def _differ(old: Array, new: Array, mode: str) -> bool:
    """Tell whether two rotation channels ever differ. A few frames mostly show that they do."""
    for rows in (slice(None, None, len(old) // 8 + 1), slice(None)):
        turn = rotation.relative(*(channels.to_quaternions(v[rows], mode) for v in (old, new)))
        if rotation.angle(turn).max() > _UNCHANGED_ANGLE:
            return True
    return False
