"""Moment arms, as the shortening of each line for a small turn of each joint.

That takes in all that a joint moves, the sliding scapula and kneecap too. Joints that share no line
are turned at once, so a pose costs about twenty tracings, however many joints there are.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array, skew
from ..body.segments import INDEX, KINDS, PARENTS, SEGMENTS
from ..dynamics.inverse import CARRIED
from ..skeleton.skeleton import Poses
from . import postures
from .frames import applied
from .parts import PARTS
from .tracing import Placements, Tracer, blocks

_STEP = 1e-6  # radians
_BLOCK_FRAMES = 8
_PART_OF = {"spine": "waist", "head": "neck"}
SEGMENT_ROWS = [PARTS.index(_PART_OF.get(name, name)) for name in SEGMENTS]
"""The row of `Frames` that turns as each segment does."""


class Levers:
    def __init__(self, tracer: Tracer) -> None:
        binding = tracer.muscles.binding
        self.tracer, self.coordinates = tracer, postures.coordinates_of(binding)
        self._segments = [coordinate.segment for coordinate in self.coordinates]
        crosses = _crossings(tracer)[:, self._segments]
        self.lines, self.turns = np.nonzero(crosses)
        """For each column, the index of its line and that of its coordinate."""
        self.columns = tuple(
            (tracer.names[line], self.coordinates[turn].name)
            for line, turn in zip(self.lines, self.turns, strict=True)
        )
        """A line and a joint angle that it crosses, such as `("Soleus.L", "ankle_inversion.L")`."""
        self._rounds = _rounds(crosses)
        carriers = [INDEX[binding.bones[bone].segment] for bone in tracer.bones]
        in_round = self._rounds == np.arange(-1, self._rounds.max() + 1)[:, None]
        moves = in_round[:, None] * CARRIED[self._segments][:, carriers].T
        self._moves = moves.reshape(-1, len(self.coordinates))
        self._joints = np.array([binding.joints[name] for name in SEGMENTS])

    def moment_arms(self, poses: Poses, placements: Placements | None = None) -> Array:
        """`(frames, columns)`. A positive arm pulls its angle upward."""
        arms = np.empty((len(poses), len(self.columns)))
        for block in blocks(len(poses), _BLOCK_FRAMES):
            bones = self.tracer.of_bones(poses[block])
            lengths = self._turned_lengths(bones, placements and placements[block])
            change = (
                lengths[:, 0, self.lines] - lengths[:, self._rounds[self.turns] + 1, self.lines]
            )
            arms[block] = change / _STEP
        return arms

    def joints(self, moved: Array) -> Array:
        """`(frames, segments, 3)`, from the matrices of `Frames.derived`."""
        return applied(moved[:, [SEGMENT_ROWS[max(p, 0)] for p in PARENTS]], self._joints)

    def axes(self, moved: Array) -> Array:
        """`(frames, coordinates, 3)`"""
        rows = [SEGMENT_ROWS[s if KINDS[s] == "hand" else PARENTS[s]] for s in self._segments]
        local = np.array([coordinate.axis for coordinate in self.coordinates])
        return (moved[:, rows, :3, :3] @ local[..., None])[..., 0]

    def _turned_lengths(self, bones: Array, placements: Placements | None) -> Array:
        """`(frames, 1 + rounds, lines)`: as posed, then with each round's joints turned."""
        frames, count = self.tracer.frames, len(bones)
        moved = frames.derived(bones)
        rates = np.zeros((count, len(self.coordinates), 4, 4))
        rates[..., :3, :3] = skew(self.axes(moved))
        rates[..., :3, 3] = -applied(rates, self.joints(moved)[:, self._segments])
        steps = (self._moves @ rates.reshape(count, -1, 16)).reshape(count, -1, *bones.shape[1:])
        steps = np.eye(4) + _STEP * steps
        turned = (steps @ bones[:, None]).reshape(-1, *bones.shape[1:])
        placements = placements and self._carried(placements, steps)
        lengths = self.tracer.measure(frames.derived(turned), placements)
        return lengths.reshape(*steps.shape[:2], len(self.tracer.names))

    def _carried(self, placements: Placements, steps: Array) -> Placements:
        bones = [self.tracer.muscles.cylinder(name).centre.bone for name in placements.names]
        again = placements[np.repeat(np.arange(len(steps)), steps.shape[1])]
        steps = steps.reshape(-1, *steps.shape[2:])[:, [*map(self.tracer.bones.index, bones)]]
        axes = (steps[..., :3, :3] @ again.axes[..., None])[..., 0]
        return Placements(again.names, applied(steps, again.centres), axes, again.radii)


def _crossings(tracer: Tracer) -> Array:
    """`(lines, segments)`: whether the segment's joint carries some of the line, but not all."""
    muscles = tracer.muscles
    touches = np.zeros((len(muscles.muscles), len(SEGMENTS)))
    for line, muscle in enumerate(muscles.muscles):
        centres = [muscles.cylinder(wrap.cylinder).centre for wrap in muscle.wraps]
        for point in (*muscle.points, *centres):
            touches[line, [INDEX[name] for name in tracer.frames.segments(point)]] = 1
    carried = touches @ CARRIED.T
    return (carried > 0) & (carried < touches.sum(axis=1, keepdims=True))


def _rounds(crosses: Array) -> Array:
    """For each coordinate, the first round in which no line of its own is changed by another."""
    clashes = crosses.T @ crosses
    rounds: list[int] = []
    for row in clashes:
        taken = {earlier for earlier, clash in zip(rounds, row, strict=False) if clash}
        rounds.append(min(set(range(len(taken) + 1)) - taken))
    return np.array(rounds)
