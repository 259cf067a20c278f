"""From a sag to a rig's displacement, with its hands where props and contacts need them.

It works on the rig's own bones, since millimetres count here and the body only approximates those.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, norm
from ...body.segments import INDEX, pair
from ...motion.displacement import Displacement
from ...progress import Job
from ...skeleton.collision import CollisionProxy, out_of_floor
from ...skeleton.performance import Performance
from ..pose import secondary_motion
from ..pose.sag import Sag
from ..settings import Settings
from . import arms
from .pins import HandPin
from .wrists import Wrists

_SLIGHT = 0.002  # in statures: a miss that is not worth a whole slump
_LEAST_SHARE = 1e-3
_RELIEFS = 2
_TRUNK = [INDEX["pelvis"], INDEX["spine"], INDEX["chest"], *pair("clavicle")]


def displaced(
    performance: Performance,
    sag: Sag,
    settings: Settings,
    pins: Sequence[HandPin] = (),
    *,
    is_loop: bool = False,
) -> Job[Displacement]:
    """Of the whole body. With `is_loop`, what is done to the last frame is done to the first."""
    if not (pins or sag.turns.any() or sag.root.any()):
        return Displacement.of(performance, sag)
    wrists = Wrists.of(performance, settings, pins, is_loop=is_loop)
    for attempt in range(_RELIEFS + 1):
        yield 0.0
        made = Displacement.of(performance, sag)
        yield 0.3
        tired = wrists.fresh.displaced(performance, made)
        goals, turns = wrists.goals(tired, arms.hand_turns(performance, made))
        if attempt == _RELIEFS or not (relief := _relief(performance, wrists, sag, tired, goals)):
            break
        sag += relief
    yield 0.6
    goals = wrists.without_pops(tired, goals)
    made = arms.shrugged(performance, made, tired, goals, wrists.lacking(tired, goals))
    made = arms.placed(performance, made, goals, turns)
    yield 0.8
    return arms.cleared(performance, made, wrists.fresh, settings.contacts)


def _relief(
    performance: Performance, wrists: Wrists, sag: Sag, tired: CollisionProxy, goals: Array
) -> Sag | None:
    """As much of the slump, given back, as the hands' reach and the floor need. None if none."""
    fresh, lacking = wrists.fresh, wrists.lacking(tired, goals)
    gains = norm(goals - tired.shoulders) - norm(goals - fresh.shoulders)
    to_reach = _share(wrists, np.abs(lacking), gains * np.sign(lacking))

    # Between a shoulder and a hand that stays, an elbow sinks as the shoulder does.
    sinking = (tired.shoulders - fresh.shoulders) * wrists.anchors.weights[..., None]
    depths = [
        out_of_floor(fresh, fresh.trunk, tired.trunk, is_trunk=True),
        out_of_floor(fresh, fresh.elbows, fresh.elbows + sinking),
    ]
    drops = np.hstack([fresh.trunk - tired.trunk, -sinking]) @ fresh.up
    to_lie = _share(wrists, wrists.contacts * np.hstack(depths), drops)
    if not (to_reach.any() or to_lie.any()):
        return None

    given, back = np.maximum(to_reach, to_lie)[:, None], np.zeros_like(sag.turns)
    back[:, _TRUNK] = -given[..., None] * sag.turns[:, _TRUNK]
    back[:, INDEX["head"]] = -to_lie[:, None] * sag.turns[:, INDEX["head"]]
    turns = secondary_motion.with_hanging_arms(performance.motion, back)
    return Sag(turns, -given * sag.root, -given[..., None] * sag.feet)


def _share(wrists: Wrists, needs: Array, gains: Array) -> Array:
    """`(frames,)`: how much of what would bring the `gains` it takes to meet the `needs`."""
    gains = np.maximum(gains, 0)
    shares = (needs * gains / (gains**2 + (_SLIGHT * wrists.fresh.stature) ** 2)).max(axis=1)
    return wrists.easing.share(shares) if shares.max() > _LEAST_SHARE else np.zeros_like(shares)
