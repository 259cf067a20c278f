"""Giving back as much of the sag as the hands' reach, the floor and the scene need."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, dot, norm, unit
from ...body.motion import Motion
from ...body.segments import INDEX, pair
from ...skeleton.collision import CollisionProxy, out_of_floor
from ..pose.effects import with_hanging_arms
from ..pose.sag import Sag
from .wrists import Wrists

_TRUNK = [INDEX["pelvis"], INDEX["spine"], INDEX["chest"], *pair("clavicle")]
# In statures: the flesh round the head and the shoulders, and round the hips and the knees.
_UPPER_RADII = np.array([0.062, 0.04, 0.04])
_LOWER_RADII = np.array([0.06, 0.06, 0.035, 0.035])


def relief(
    source: Motion, wrists: Wrists, sag: Sag, tired: CollisionProxy, goals: Array
) -> Sag | None:
    """Reduce the trunk's slump until the hands' goals are in reach, and the body is clear.

    Returns what to add to `sag`, or None if that is nothing.
    """
    fresh, lacking = wrists.fresh, wrists.lacking(tired, goals)
    gains = norm(goals - tired.shoulders) - norm(goals - fresh.shoulders)
    to_reach, to_extend = (
        wrists.share_for((way * lacking).clip(0), way * gains) for way in (1, -1)
    )

    # Between a shoulder and a hand that stays, an elbow sinks as the shoulder does.
    sinking = (tired.shoulders - fresh.shoulders) * wrists.weights[..., None]
    depths = [
        out_of_floor(fresh, fresh.trunk, tired.trunk, is_trunk=True),
        out_of_floor(fresh, fresh.elbows, fresh.elbows + sinking),
    ]
    drops = np.hstack([fresh.trunk - tired.trunk, -sinking])[..., 2]
    to_lie = wrists.share_for(wrists.contacts * np.hstack(depths), drops)

    (old, old_legs), (new, new_legs) = (
        (np.hstack([each.head, each.shoulders]), np.hstack([each.hips, each.knees]))
        for each in (fresh, tired)
    )
    upper = _to_clear(wrists, old, new, _UPPER_RADII)
    lower = _to_clear(wrists, old_legs, new_legs, _LOWER_RADII)
    head = np.maximum(to_lie, upper)[:, None]
    trunk = np.maximum(np.maximum(to_reach, to_extend)[:, None], head)
    legs = np.max([to_reach, to_lie, lower], axis=0)[:, None]
    if not (trunk.any() or legs.any()):
        return None
    back = np.zeros_like(sag.turns)
    back[:, _TRUNK] = -trunk[..., None] * sag.turns[:, _TRUNK]
    back[:, INDEX["head"]] = -head * sag.turns[:, INDEX["head"]]
    return Sag(with_hanging_arms(source, back), -legs * sag.root, -legs[..., None] * sag.feet)


def _to_clear(wrists: Wrists, old: Array, new: Array, radii: Array) -> Array:
    """Find the share of their move that spheres must give back to stay out of the scene."""
    if wrists.environment is None:
        return np.zeros(len(old))
    push = wrists.environment.push_out(old, new, radii * wrists.fresh.stature)
    return wrists.share_for(wrists.contacts * norm(push), dot(old - new, unit(push)))
