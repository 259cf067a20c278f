"""Where the effects of fatigue on the upper body are put together. Add a new one here.

The bake calls this with a whole clip, and the director with one moment.
"""

from __future__ import annotations

import numpy as np

from ... import kinematics, rotation, signals
from ...arrays import TINY, Array, norm
from ...body.motion import Motion
from ...body.segments import INDEX, PARENTS, TIRING, UPPER, pair
from ..settings import Settings
from ..settings.dials import Dial, column
from . import load_posture, posture
from .sag import Sag

# The most that a segment turns from the source is `_MOST_TURN · tanh(_LEVELLING · w)` for a
# weakness w: 11° at 0.1, and 46° at 0.6. Further than that, a pose is no longer the animator's.
_MOST_TURN = np.radians(55)
_LEVELLING = 2.0
_KNEE = 8  # the bound's sharpness: it takes under 2 % off a turn of three quarters of it
_EASE_FRAMES = 3  # either side, in which the bound sets in
_ARMS = np.array([pair(kind) for kind in ("upper_arm", "forearm", "hand")]).T
_OTHERS = [[segment] for segment in (INDEX["head"], *pair("clavicle"))]
_TRUNK_SHARE = 0.95  # of the bound, which leaves some for the head and the shoulders


def upper_body_turns(
    source: Motion,
    weakness: Array,
    deviation: Array,
    stirring: Array,
    settings: Settings,
    slump: Dial,
    *,
    loads: Array | None = None,
    upright: Array | float = 0.0,
    spent: Array | float = 0.0,
    idle_arms: Array | float = 1.0,
) -> Array:
    """Add the postures and `stirring` to the dynamics' `deviation`, as `Sag.turns`.

    `weakness` is `(frames, joints)` by `ALL_JOINTS`, and `stirring` the trunk's breath and sway.
    `loads` are shares of the body's mass, and `upright` says where the work forbids a stoop.
    `spent` says where there is nothing to attend to, and `idle_arms` where arms may be let down.
    """
    loads = np.zeros((len(source), 3)) if loads is None else loads
    weights = posture.posture_weights(settings, load_posture.carrying(loads, source), upright)
    trunk = posture.slump(source, weakness, deviation, weights, slump, spent) + stirring
    turns = with_hanging_arms(source, trunk + load_posture.under(loads, source, weakness))
    let_down = column(slump) * idle_arms + load_posture.heaviness(loads)[:, :2]
    turns += posture.lower_arms(source, weakness, let_down)
    turns[:, TIRING] += deviation
    return turns


def most_turn(weakness: Array) -> Array:
    """Find the furthest that a segment or a joint may turn from the source, in radians."""
    return _MOST_TURN * np.tanh(_LEVELLING * weakness) + TINY


def share_within(excess: Array, radius: int) -> Array:
    """Find the share of a change to keep, softly and smoothly, that is `excess` times its bound."""
    return (1 + signals.envelope(excess.clip(0, 100), radius) ** _KNEE) ** (-1 / _KNEE)


def bounded(source: Motion, turns: Array, weakness: Array, slump: Dial) -> Array:
    """Scale down the turns of the trunk and of each limb, softly, where they would lose a pose."""
    most = most_turn(weakness[:, : len(TIRING)].max(axis=1)) * np.maximum(slump, 1)
    turns, lineages = turns.copy(), kinematics.subtrees(PARENTS[:UPPER]).T
    own = Sag.about_world_axes(turns, source)
    for segments, share in [([0, 1, 2], _TRUNK_SHARE), *((each, 1) for each in (*_OTHERS, *_ARMS))]:
        sizes = np.maximum(norm(lineages[segments] @ own), norm(own.take(segments, 1)))
        kept = share_within(sizes.max(axis=1) / (share * most), _EASE_FRAMES)[:, None, None]
        turns[:, segments] *= kept
        own[:, segments] *= kept
    return turns


def with_hanging_arms(source: Motion, turns: Array) -> Array:
    """Make the shoulders undo the trunk's `turns`, since arms hang by gravity and not by it."""
    own, undone = Sag.about_world_axes(turns, source), turns.copy()
    above = own[:, : INDEX["head"]].sum(axis=1, keepdims=True) + own[:, pair("clavicle")]
    undone[:, pair("upper_arm")] -= rotation.unrotate(source.rotations[:, pair("clavicle")], above)
    return undone


def hold_pelvis(source: Motion, turns: Array, shares: Array) -> Array:
    """Hand a share of the pelvis's turn, for each frame, on to the spine."""
    tilt, turns = turns[:, 0] * shares[:, None], turns.copy()
    turns[:, 0] -= tilt
    turns[:, 1] += rotation.unrotate(source.rotations[:, 0], tilt)
    return turns
