"""Keeping keyed secondary motion, such as a skirt's or a twist bone's, in step with extra strides.

The time map gives the place on the path, while the body plays some strides twice. What swings with
the gait must play those too.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core import signals
from ...core.arrays import Array, norm
from ...core.fatigue.solve.shot import Shot
from ...core.motion.time_map import Timeline
from ...core.motion.transitions import inertialize_anywhere
from ...core.skeleton.controls import Control
from ..actions import keys
from ..actions.tracks import Track, bone_in
from . import retiming
from .posing import Channels

_REPEATING = 0.5  # of a channel's squared change in a quarter of a stride; in a whole one, less
_REPEATING_ON_HEAD = 0.1  # hair passes, and speech, which must not be said twice, does not
_SAME_JOINT = 0.02  # of the distance from the head to the pelvis: nearer bones share a joint
_JOIN_SECONDS = 0.25  # either side of a cut, as the body's


def in_step(
    armature: Object, track: Track, shot: Shot, timeline: Timeline, controls: Sequence[Control]
) -> Channels:
    """Play the channels that repeat with each stride as the body does, at the shot's frames.

    `track` is at the frames of the source's `timeline`, with any laps in it. The controls are
    left out, since they are posed anew.
    """
    if shot.played is None or shot.time_map is None:
        return {}
    lead_in = len(shot.lead_in)
    rows = np.r_[np.arange(lead_in), lead_in + shot.played]
    cuts = np.flatnonzero(np.diff(rows) < 0) + 1
    every = np.arange(lead_in + shot.time_map.span)
    others = set(armature.data.bones.keys()) - {control.bone for control in controls}
    on_head = _on_head(armature, shot)
    radius = round(_JOIN_SECONDS * shot.take.rate)
    found = {}
    for path, curves in retiming.channels(track) if len(cuts) else ():
        if (bone := bone_in(path)) in others and not all(map(keys.is_flat, curves)):
            values = retiming.evaluate(path, curves, timeline.lengthened(len(every)))
            limit = _REPEATING_ON_HEAD if bone in on_head else _REPEATING
            if _repeats(values, rows[cuts], rows[cuts - 1] + 1, limit):
                played = signals.interpolated(rows, every, values)
                found[path] = inertialize_anywhere(played, cuts, radius)
    return found


def _on_head(armature: Object, shot: Shot) -> set[str]:
    """Find the bones that are on the head, or on a mechanism at its joint."""
    bones, roles = armature.data.bones, shot.humanoid.roles
    if "head" not in roles:
        return set()
    head, found = bones[roles["head"]].head_local, set()
    near = _SAME_JOINT * (head - bones[roles["pelvis"]].head_local).length
    for bone in bones:
        if (bone.head_local - head).length < near or (bone.parent and bone.parent.name in found):
            found.add(bone.name)
    return found


def _repeats(values: Array, starts: Array, stops: Array, limit: float) -> bool:
    """Tell whether `(frames, n)` values come round again in strides from `starts` to `stops`."""
    every, lengths = np.arange(len(values)), (stops - starts)[:, None]
    firsts = starts[:, None] + lengths * np.linspace(-0.5, 0.5, 13)
    firsts = firsts.clip(0, np.maximum(every[-1] - lengths, 0))
    first, quarter, whole = (
        signals.interpolated((firsts + share * lengths).ravel(), every, values)
        for share in (0, 0.25, 1)
    )
    return bool((norm(whole - first) ** 2).sum() < limit * (norm(quarter - first) ** 2).sum())
