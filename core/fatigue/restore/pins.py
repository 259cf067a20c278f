"""Where pinned hands must be, whatever fatigue does. Arrays are `(frames, 2, ...)`, by hand."""

from __future__ import annotations

import numpy as np

from ... import rotation
from ...arrays import TINY, Array, Z, norm
from ...skeleton.roles import ARMS
from ...skeleton.take import Take
from ..settings import Settings, props
from ..solve import cues
from ..solve.shot import Shot

_MISSED = 0.005  # metres; a wider gap shows between a hand and its prop

Anchors = tuple[Array, Array, Array]
"""How firmly each hand is held, from 0 to 1; its wrist's place; its turn from the source's."""


def anchors_of(shot: Shot, settings: Settings, kept: Array, falls: Array) -> Anchors:
    """Lay the pins, each over the last, on the weights that keep hands to the source.

    The source's places are moved up or down by `falls`.
    """
    weights, places = kept.copy(), shot.take.heads[:, shot.take.figure.pair("hand")]
    places, turns = places + falls[..., None] * Z, rotation.identity(len(weights), 2)
    for pin in settings.pins:
        weight = cues.during(shot, pin, "weight", 1.0)
        for side in np.flatnonzero(props.HANDS[pin["hand"]]) if weight.any() else ():
            place, turn = _path(shot, pin, side, grasp=weight.argmax())
            share = weight / (weight + weights[:, side] * (1 - weight) + TINY)
            share[weights[:, side] == 0] = 1
            places[:, side] += share[:, None] * (place - places[:, side])
            turns[:, side] = rotation.slerp(turns[:, side], turn, share)
            weights[:, side] = np.minimum(weights[:, side] + weight, 1)
    return weights, places, turns


def misses(shot: Shot, tired: Take, settings: Settings) -> list[str]:
    """Warn of each pinned hand that could not get to its place."""
    if not settings.pins:
        return []
    weights, places, _ = anchors_of(shot, settings, *np.zeros((2, len(tired), 2)))
    gaps = norm(tired.heads[:, tired.figure.pair("hand")] - places) * (weights == 1)
    return [
        f"The {arm.name} falls {100 * gap.max():.1f} cm short of its pin at frame"
        f" {cues.key_frames(shot)[gap.argmax()]:g}; bring the target nearer, or end the pin sooner."
        for arm, gap in zip(ARMS, shot.fit.scale * gaps.T, strict=True)
        if gap.max() > _MISSED
    ]


def _path(shot: Shot, pin: props.Entry, side: int, grasp: np.intp) -> tuple[Array, Array]:
    """Trace a pinned wrist's places, and its hand's turns from the source's.

    With no target it keeps its own path. It takes hold of one as the source has it at `grasp`.
    """
    hand = shot.take.figure.pair("hand")[side]
    wrist, held = shot.take.heads[:, hand], shot.take.world[:, hand]
    if not pin["target"]:
        return wrist, rotation.identity(len(wrist))
    places, turns = shot.targets[pin["target"]]
    since = rotation.multiply(turns, rotation.inverse(turns[grasp]))
    offset = (wrist[grasp] - places[grasp]) * (not pin["snap"])
    turn = rotation.multiply(since, held[grasp], rotation.inverse(held))
    return places + rotation.rotate(since, offset), turn
