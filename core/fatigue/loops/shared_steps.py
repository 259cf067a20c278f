"""Clips that start or end in one pose must still do so once their footsteps are planned again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ... import rotation
from ...arrays import Array
from ...contact.limb_ik import place_feet
from ...motion.cycles import Cycle
from ...signals import smoothstep
from ..gait.footing import Footing
from ..gait.planning import carried_along
from ..solve.shot import Shot
from .shared_poses import fading, shared_ends

_SWING_SECONDS = 0.3  # in the air, over which a foot makes for its new place
_BRIEFEST_SECONDS = 0.1  # a foot that is in the air for less takes no step
_SLIGHT = 1e-5  # m or radians; rounding


def match_steps(
    sources: Sequence[Shot], planned: Sequence[tuple[Shot, Cycle | None]]
) -> list[Shot]:
    """Ease re-planned shots near their ends, to agree wherever their `sources` did.

    Each comes with its cycle if it is a loop. One that needs no change is returned as it is.
    """
    shots = [shot for shot, _ in planned]
    clips = [(source, loop) for source, (_, loop) in zip(sources, planned, strict=True)]
    for leader, *others in shared_ends(clips):
        shared = _change(leader.shot, shots[leader.clip], bool(leader.frame))
        for end in others:
            shot, loop, is_last = shots[end.clip], end.cycle, bool(end.frame)
            wanted = rotation.unrotate(end.turn_to(leader), shared)
            own = _change(end.shot, shot, is_last)
            gap, bones = wanted - own, len(shot.take.figure.parents)
            gap[:bones] = rotation.turn_from(
                *(rotation.from_rotvec(c[:bones]) for c in (own, wanted))
            )
            if abs(gap).max() > _SLIGHT:
                gaps = {is_last * (len(shot.take) - 1): gap}
                if loop:
                    gaps[loop.frames] = rotation.rotate(loop.turns(np.ones(1)), gap)
                shots[end.clip] = _eased(shot, gaps)
    return shots


def _change(source: Shot, shot: Shot, is_last: bool) -> Array:
    """Measure what planning did at an end, as `(n, 3)` vectors in the world.

    They are each bone's turn, and then the moves of the pelvis and of the ankles off the new path.
    """
    rows = slice(-1, None) if is_last else slice(1)
    old, new = source.take[rows], shot.take[rows]
    points = [0, *old.figure.pair("foot")]
    moves = new.heads[0, points] - old.heads[0, points]
    shift = 0.0 if shot.shift is None else shot.shift[rows]
    return np.vstack([rotation.turn_from(old.world[0], new.world[0]), moves - shift])


def _eased(shot: Shot, gaps: dict[int, Array]) -> Shot:
    """Add a `_change` in full at each of some frames. A foot takes its part up while in the air."""
    take, feet = shot.take, shot.take.figure.pair("foot")
    is_down = Footing.of(shot.aboard, belt=shot.belt).feet
    offsets = np.zeros((len(take), *gaps[min(gaps)].shape))
    for frame, gap in gaps.items():
        shares = np.tile(fading(len(take), frame, take.rate)[:, None], len(gap))
        for side, foot in enumerate(feet):
            shares[:, [foot, side - 2]] = _in_swing(is_down[:, side], frame, take.rate)[:, None]
        offsets += shares[..., None] * gap
    world = rotation.multiply(rotation.from_rotvec(offsets[:, :-3]), take.world)
    moved = take.posed(world, take.root + offsets[:, -3])
    eased = place_feet(moved, take.heads[:, feet] + offsets[:, -2:], world[:, feet])
    return replace(shot, take=eased, targets=carried_along(shot, eased, offsets[:, -3]))


def _in_swing(is_down: Array, frame: int, rate: float) -> Array:
    """Weigh a foot's frames from 1 at `frame` down to 0, and hold the weight while it is down."""
    flown = np.r_[0, np.cumsum(~is_down[1:] & ~is_down[:-1])] / rate
    if flown[-1] < _BRIEFEST_SECONDS:
        return fading(len(is_down), frame, rate)
    away = abs(flown - flown[min(frame, len(flown) - 1)])
    return 1 - smoothstep(away / min(_SWING_SECONDS, flown[-1]))
