"""The restore stage: put a sag on the take, with the hands where pins and contacts need them.

It works on the take's own bones, since millimetres count here and the body only approximates those.
"""

from __future__ import annotations

import numpy as np

from ... import rotation
from ...arrays import Array, norm
from ...body.motion import Motion
from ...body.segments import INDEX, pair
from ...contact.limb_ik import HANDS, pose_limbs
from ...progress import Job
from ...skeleton.collision import CollisionProxy, out_of_floor
from ...skeleton.take import Take
from ..pose import secondary_motion
from ..pose.sag import Sag
from ..settings import Settings
from ..solve.kinetics import Kinetics
from ..solve.shot import Shot
from . import arms, easing, pins
from .wrists import Wrists

_SLIGHT = 0.002  # statures: a miss that is not worth a whole slump
_LEAST_SHARE = 1e-3  # of the slump; to give back less is not worth a pass
_RELIEFS = 2  # passes; the second mends what the first one's straight line missed
_TRUNK = [INDEX["pelvis"], INDEX["spine"], INDEX["chest"], *pair("clavicle")]


def restore(
    shot: Shot, kinetics: Kinetics, sag: Sag, settings: Settings, *, is_loop: bool = False
) -> Job[tuple[Take, list[str]]]:
    """Make the tired take, and warn of missed pins. A loop's ends are treated alike."""
    fresh, source = shot.take, kinetics.source
    if not (settings.pins or sag.turns.any() or sag.root.any()):
        return fresh, []
    wrists, hands = Wrists.of(shot, kinetics, settings, is_loop=is_loop), fresh.figure.pair("hand")
    for attempt in range(_RELIEFS + 1):
        yield 0.0
        take = sag.on_take(fresh, shot.fit, source)
        yield 0.3
        tired = CollisionProxy.of(take)
        turns = rotation.multiply(take.world[:, hands], rotation.inverse(fresh.world[:, hands]))
        goals, turns = wrists.goals(tired, turns)
        if attempt == _RELIEFS or not (relief := _relief(source, wrists, sag, tired, goals)):
            break
        sag += relief
    yield 0.6
    goals = wrists.without_pops(tired, goals)
    take = arms.shrug(take, goals, wrists.lacking(tired, goals))
    turns = rotation.multiply(turns, fresh.world[:, hands])
    take = take.posed(pose_limbs(take.figure, take.world, take.heads, HANDS, goals, turns))
    yield 0.8
    if settings.contacts:
        take = arms.swivel_elbows(take, wrists.fresh, settings.contacts)
    return take, pins.misses(shot, take, settings)


def _relief(
    source: Motion, wrists: Wrists, sag: Sag, tired: CollisionProxy, goals: Array
) -> Sag | None:
    """Reduce the trunk's slump until the hands' goals are in reach, and the body is off the floor.

    Returns what to add to `sag`, or None if that is nothing.
    """
    fresh, lacking = wrists.fresh, wrists.lacking(tired, goals)
    gains = norm(goals - tired.shoulders) - norm(goals - fresh.shoulders)
    to_reach = _share(wrists, np.abs(lacking), gains * np.sign(lacking))

    # Between a shoulder and a hand that stays, an elbow sinks as the shoulder does.
    sinking = (tired.shoulders - fresh.shoulders) * wrists.weights[..., None]
    depths = [
        out_of_floor(fresh, fresh.trunk, tired.trunk, is_trunk=True),
        out_of_floor(fresh, fresh.elbows, fresh.elbows + sinking),
    ]
    drops = np.hstack([fresh.trunk - tired.trunk, -sinking])[..., 2]
    to_lie = _share(wrists, wrists.contacts * np.hstack(depths), drops)
    if not (to_reach.any() or to_lie.any()):
        return None

    given, back = np.maximum(to_reach, to_lie)[:, None], np.zeros_like(sag.turns)
    back[:, _TRUNK] = -given[..., None] * sag.turns[:, _TRUNK]
    back[:, INDEX["head"]] = -to_lie[:, None] * sag.turns[:, INDEX["head"]]
    turns = secondary_motion.with_hanging_arms(source, back)
    return Sag(turns, -given * sag.root, -given[..., None] * sag.feet)


def _share(wrists: Wrists, needs: Array, gains: Array) -> Array:
    """Find, for each frame, how much of what would bring the `gains` meets the `needs`."""
    gains = np.maximum(gains, 0)
    shares = (needs * gains / (gains**2 + (_SLIGHT * wrists.fresh.stature) ** 2)).max(axis=1)
    if shares.max() <= _LEAST_SHARE:
        return np.zeros_like(shares)
    return easing.ease_share(shares, wrists.holds)
