"""Compute moment arms, as the shortening of each line for a small turn of each joint.

That includes all that a joint moves, the sliding scapula and kneecap too. Joints that share no line
are turned at once, so a pose costs about twenty tracings, however many joints there are.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array, skew
from ..body.segments import CARRIED, INDEX, KINDS, PARENTS, SEGMENTS
from ..skeleton.skeleton import Poses
from . import postures
from .frames import transform_points
from .parts import PARTS
from .tracing import Placements, Tracer, blocks

_STEP = 1e-6  # radians, for the finite difference: well above rounding error, and still linear
_BLOCK_FRAMES = 8  # few, as each frame is traced about twenty times
_PART_OF = {"spine": "waist", "head": "neck"}
SEGMENT_ROWS = [PARTS.index(_PART_OF.get(name, name)) for name in SEGMENTS]
"""The row of `PartFrames` that turns as each segment does."""


class MomentArmSolver:
    """A solver for the moment arm of each line about each joint angle that it crosses."""

    def __init__(self, tracer: Tracer) -> None:
        binding = tracer.muscles.binding
        self.tracer, self.coordinates = tracer, postures.coordinates_of(binding)
        self._segments = [coordinate.segment for coordinate in self.coordinates]
        crosses = _crossings(tracer)[:, self._segments]
        self.lines, self.angles = np.nonzero(crosses)
        """The index of each column's line, and that of its coordinate."""
        self.columns = tuple(
            (tracer.names[line], self.coordinates[turn].name)
            for line, turn in zip(self.lines, self.angles, strict=True)
        )
        """Each column's line and joint angle, such as `("Soleus.L", "ankle_inversion.L")`."""
        self._rounds = _rounds(crosses)
        carriers = [INDEX[binding.bones[bone].segment] for bone in tracer.bones]
        in_round = self._rounds == np.arange(-1, self._rounds.max() + 1)[:, None]
        moves = in_round[:, None] * CARRIED[self._segments][:, carriers].T
        self._moves = moves.reshape(-1, len(self.coordinates))
        self._joints = np.array([binding.joints[name] for name in SEGMENTS])

    def moment_arms(self, poses: Poses, placements: Placements | None = None) -> Array:
        """Compute the moment arms, `(frames, columns)`. A positive arm increases its angle."""
        arms = np.empty((len(poses), len(self.columns)))
        for block in blocks(len(poses), _BLOCK_FRAMES):
            bones = self.tracer.frames.of_bones(poses[block])
            lengths = self._turned_lengths(bones, placements and placements[block])
            turned = lengths[:, self._rounds[self.angles] + 1, self.lines]
            arms[block] = (lengths[:, 0, self.lines] - turned) / _STEP
        return arms

    def joints(self, moved: Array) -> Array:
        """Return the joints' positions, `(frames, segments, 3)`, from `PartFrames.at`."""
        return transform_points(moved[:, [SEGMENT_ROWS[max(p, 0)] for p in PARENTS]], self._joints)

    def axes(self, moved: Array) -> Array:
        """Return the joint angles' axes, `(frames, coordinates, 3)`, from the same matrices."""
        rows = [SEGMENT_ROWS[s if KINDS[s] == "hand" else PARENTS[s]] for s in self._segments]
        local = np.array([coordinate.axis for coordinate in self.coordinates])
        return (moved[:, rows, :3, :3] @ local[..., None])[..., 0]

    def _turned_lengths(self, bones: Array, placements: Placements | None) -> Array:
        """Trace the lengths as posed, then with each round's joints turned.

        The result is `(frames, 1 + rounds, lines)`.
        """
        frames, count = self.tracer.frames, len(bones)
        moved = frames.derive(bones)
        rates = np.zeros((count, len(self.coordinates), 4, 4))
        rates[..., :3, :3] = skew(self.axes(moved))
        rates[..., :3, 3] = -transform_points(rates, self.joints(moved)[:, self._segments])
        steps = (self._moves @ rates.reshape(count, -1, 16)).reshape(count, -1, *bones.shape[1:])
        steps = np.eye(4) + _STEP * steps
        turned = (steps @ bones[:, None]).reshape(-1, *bones.shape[1:])
        placements = placements and self._turned_placements(placements, steps)
        lengths = self.tracer.measure(frames.derive(turned), placements)
        return lengths.reshape(*steps.shape[:2], len(self.tracer.names))

    def _turned_placements(self, placements: Placements, steps: Array) -> Placements:
        """Move the placed cylinders with their bones, once for each round."""
        bones = [self.tracer.muscles.cylinder(name).centre.bone for name in placements.names]
        again = placements[np.repeat(np.arange(len(steps)), steps.shape[1])]
        steps = steps.reshape(-1, *steps.shape[2:])[:, [*map(self.tracer.bones.index, bones)]]
        axes = (steps[..., :3, :3] @ again.axes[..., None])[..., 0]
        return Placements(again.names, transform_points(steps, again.centres), axes, again.radii)


def _crossings(tracer: Tracer) -> Array:
    """Test, for `(lines, segments)`, whether a joint carries some of a line but not all of it."""
    muscles = tracer.muscles
    touches = np.zeros((len(muscles.muscles), len(SEGMENTS)))
    for line, muscle in enumerate(muscles.muscles):
        centres = [muscles.cylinder(wrap.cylinder).centre for wrap in muscle.wraps]
        for point in (*muscle.points, *centres):
            touches[line, [INDEX[name] for name in tracer.frames.segments(point)]] = 1
    carried = touches @ CARRIED.T
    return (carried > 0) & (carried < touches.sum(axis=1, keepdims=True))


def _rounds(crosses: Array) -> Array:
    """Assign each coordinate to the first round in which no other changes any of its lines."""
    clashes = crosses.T @ crosses
    rounds: list[int] = []
    for row in clashes:
        taken = {earlier for earlier, clash in zip(rounds, row, strict=False) if clash}
        rounds.append(min(set(range(len(taken) + 1)) - taken))
    return np.array(rounds)
