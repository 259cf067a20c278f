"""The last of the gap between clips that share a pose.

Their sags agree already, but contacts and a rig's constraints are solved clip by clip.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.fatigue.loops.shared_poses import Join, fading
from ..scene.keying.posing import Change
from .tiring import Solved

_SAME_VALUE = 0.03  # a root that stands elsewhere, or faces another way, differs by more


def with_closed_joins(
    clips: Sequence[Solved], changes: Sequence[dict[str, Change]]
) -> list[dict[str, Change]]:
    """Each clip's `changes`, eased into those of the clips that it joins."""
    closed = [dict(own) for own in changes]
    for index, clip in enumerate(clips):
        for join in clip.joins:
            first = _first_of(join, clips)
            row = first.other_frame + clips[first.other].performance.skipped
            frame = join.frame + clip.performance.skipped
            for path in changes[index].keys() & changes[first.other].keys():
                own, model = changes[index][path], changes[first.other][path]
                # An open loop's second join is the frame after its last, which is its first.
                gap = _gap(path, own, frame % len(own.old), model, row)
                shares = fading(len(own.old), frame, clip.performance.motion.rate)
                new = closed[index][path].new + np.outer(shares, gap)
                closed[index][path] = Change(own.old, new)
    return closed


def _first_of(join: Join, clips: Sequence[Solved]) -> Join:
    """Followed to the frame that gives way to no other."""
    onward = [each for each in clips[join.other].joins if each.frame == join.other_frame]
    return _first_of(onward[0], clips) if onward else join


def _gap(path: str, own: Change, frame: int, model: Change, row: int) -> Array:
    sign = np.sign(model.old[row] @ own.old[frame]) if path.endswith("quaternion") else 1
    is_same = np.allclose(sign * model.old[row], own.old[frame], atol=_SAME_VALUE)
    return is_same * (sign * (model.new[row] - model.old[row]) - (own.new[frame] - own.old[frame]))
