"""Playing a clip on all of the body, or on parts of it over whatever else goes on."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ... import kinematics, rotation
from ...arrays import Array, Z
from ...contact.detection import Contacts
from ...errors import WindedError, unknown
from ...graph.stitching import Splice
from ...motion.root_motion import RootMotion, on_ground
from ...signals import smootherstep
from ...skeleton.figure import Figure
from ...skeleton.roles import ROLES
from ...skeleton.take import Take
from .. import joining
from ..instructions import LONGEST_SECONDS, plain
from ..posture import Posture
from ..scene import Scene
from ..unit import State, Step
from ..walking.dodging import Corridor
from ..walking.outlines import Outlines, headroom
from ..walking.routes import evenly
from .mover import RAN_OUT, Mover, seconds_to

_SIDED = {"arm": "clavicle", "hand": "hand", "leg": "thigh", "foot": "foot"}
_PARTS = {
    **{role.lower(): (role,) for role in ROLES},
    **dict.fromkeys(("all", "body", "whole_body", "full_body"), ("pelvis",)),
    **dict.fromkeys(("upper_body", "torso"), ("spine",)),
    **{f"left_{word}": (f"{part}.L",) for word, part in _SIDED.items()},
    **{f"right_{word}": (f"{part}.R",) for word, part in _SIDED.items()},
    **{f"{word}s": (f"{_SIDED[word]}.L", f"{_SIDED[word]}.R") for word in ("arm", "hand", "leg")},
    "lower_body": ("thigh.L", "thigh.R"),
    "head": ("neck",),
}
_SEAM_SECONDS = 0.2  # either side of a loop's seam, over which it is blended
_SPARE_SECONDS = 3.0  # of a loop beyond its end, to stop in


class PlayClip(Mover):
    type, priority = "clip", 20
    keys = ("clip", "action", "parts", "loop", "speed", "weight")
    blend_seconds = 0.4
    _may_run_out = False

    def initialise(self, scene: Scene) -> None:
        given, clips = self.instruction, self.character.clips
        if (name := given.get("clip") or given.get("action") or given.target) is None:
            raise WindedError("It has no clip; name an action.")
        if str(name) not in clips:
            raise unknown("clip", name, clips)
        take, self.loops = clips[str(name)], given.flag("loop")
        self.share = given.number("weight", 1.0, 0, 1)
        if len(take) < 4:  # a pose
            take = take[np.zeros(round(take.rate) + 4, int)]
            self.loops = bool(given.duration or given.end)
        take = replace(take, rate=take.rate * given.number("speed", 1.0, 0.05, 20))
        if take.seconds > LONGEST_SECONDS:
            raise WindedError(f"It would last over {LONGEST_SECONDS // 60} minutes; speed it up.")
        count = max(round(take.seconds * self.character.rate), 4) + 1
        self.take = take.at(np.linspace(0, take.seconds, count), self.character.rate)
        self.shares = _bone_mask(self.character.figure, given.get("parts", "all"))
        self.is_whole = bool(self.shares[0])
        if self.is_whole and self.loops and not (given.duration or given.end):
            raise WindedError("It loops for ever; give it a duration or an end.")
        if not self.is_whole:
            self.priority = 30
            self.takes_turns, self.is_open_ended = False, self.loops
            self.keeps_time = not self.loops
            if self.loops:
                self.take = _loop(self.take, 3)[count - 1 : 2 * (count - 1)]

    def prerequisites(self, state: State) -> str | None:
        return super().prerequisites(state) if self.is_whole else None

    def assign(self, state: State) -> None:
        if self.is_whole:
            super().assign(state)

    def abort(self, state: State) -> None:
        if self.is_whole:
            super().abort(state)

    def course(self, state: State) -> tuple[Posture | None, list[str]]:
        take, (standing, floor) = self.take, joining.on_the_level(state.course[0], state.scene)
        seconds = self.instruction.duration or take.seconds
        if self.loops:
            if (end := self.instruction.end) and not self.instruction.duration:
                seconds, self._may_run_out = seconds_to(end, state)
                seconds = seconds if self._may_run_out else max(seconds, 0) + _SPARE_SECONDS
            take = _loop(take, int(seconds / take.seconds) + 1)
        take = take[: max(round(seconds * take.rate), 3) + 1]
        take = replace(take, root=take.root + floor * Z)
        if self.share < 1:
            take = _weaken(take, standing, self.share)
        take = joining.opened(joining.settled(take), standing, floor)
        take = joining.closed(take, standing, floor)
        take = joining.eased(joining.grounded(take, state.course[0], state.scene)[0])
        return Posture.of(take), _collisions(take, state.scene)

    def step(self, state: State) -> Step:
        if self.is_whole:
            step = super().step(state)
            if step.done and self._may_run_out and state.stopping is None:
                return replace(step, warnings=[RAN_OUT])
            return step
        take, posture = self.take, state.current
        frame = round(state.elapsed * take.rate)
        seconds = np.inf if self.loops else min(self.instruction.duration or np.inf, take.seconds)
        left = (seconds - state.elapsed) / self.blend_seconds
        weight = self.share * self.weight(state) * smootherstep(left)
        parents = take.figure.parents
        local = rotation.slerp(
            kinematics.local_rotations(parents, posture.world[None]),
            take.rotations[frame % len(take) if self.loops else min(frame, len(take) - 1)],
            weight * self.shares,
        )
        posture = replace(posture, world=kinematics.world_rotations(parents, local)[0])
        return Step(posture, done=left <= 0 or self.has_faded(state))


def _bone_mask(figure: Figure, parts: object) -> Array:
    """Return a mask by bone: 1 for the named parts, and for all that they carry."""
    words = re.split(r"[,+]|\band\b", parts) if isinstance(parts, str) else parts
    if not isinstance(words, list | tuple) or not words:
        raise WindedError(f"Its parts are {parts!r}; give names, such as 'left arm, head'.")
    bones = []
    for word in (plain(word) for word in words if str(word).strip()):
        if word not in _PARTS:
            raise unknown("part", word, _PARTS)
        for role in _PARTS[word]:
            spare = {"neck": "head"}.get(role, role.replace("clavicle", "upper_arm"))
            bones.append(figure.bone(role if role in figure.roles else spare))
    return figure.carried[bones].max(axis=0, initial=0)


def _loop(take: Take, count: int) -> Take:
    """Loop a take `count` times, with its root motion going on from lap to lap."""
    is_down = Contacts.of(take).planted
    frames = np.r_[np.tile(np.arange(len(take) - 1), count), len(take) - 1]
    radii = np.full(count - 1, max(round(_SEAM_SECONDS * take.rate), 1))
    return Splice.stitch(take, RootMotion.of(take, is_down), is_down, frames, radii).foot_locked()


def _weaken(take: Take, standing: Posture, share: float) -> Take:
    """Blend a take towards `standing`, keeping `share` of it above the hips.

    Legs that did less would not carry the body where it goes.
    """
    figure = take.figure
    shares = np.where(figure.carried[figure.bone("spine")], share, 1.0)
    still = standing.repeated(1).take(take.rate).rotations
    return replace(take, rotations=rotation.slerp(still, take.rotations, shares))


def _collisions(take: Take, scene: Scene) -> list[str]:
    """Return a warning if the take goes through something."""
    size, line = take.figure.size, on_ground(take.root)
    box = headroom(line, 2 * size, take.figure, scene.floor)
    outlines = Outlines.for_walk(scene, box, Posture.of(take[:1])[0], line, None)
    corridor = Corridor.along(evenly(line, size), outlines, scene, take.figure)
    gap, name, *_ = corridor.closest_approach(take)
    return [f"The clip goes through '{name}'; play it elsewhere."] if gap < -0.01 * size else []
