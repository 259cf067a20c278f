"""What bones do not tell of a figure: its soles, and the room that its body takes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import TINY, Array, norm
from .figure import Figure

# In metres, on a grown person.
_ANKLE_HEIGHT, _TOE_HEIGHT, _HIGHEST_ANKLE, _HEEL, _BALL = 0.08, 0.02, 0.45, 0.04, 0.13
_LONGEST_FOOT, _HALF_A_HAND = 0.7, 0.03
# Of the way from the ankle to the skin's ends: a foot rolls on its curves, short of them.
_HEEL_SHARE, _TOELESS_SHARE = 0.7, 0.9
_USUAL_SPREAD, _WIDEST_SPREAD = np.radians(6), np.radians(35)
_FEWEST_POINTS = 4


def with_soles(figure: Figure, ankle_height: float | None) -> Figure:
    """From its bones, and from how high its ankles rest, if that is known and can be so."""
    size = max(figure.size, TINY)
    ball, toe_depth, height = _BALL * size, 0.0, _ANKLE_HEIGHT * size
    if figure.has_toes:
        standing = figure.standing
        toe = (standing[figure.pair("toe")] - standing[figure.pair("foot")]).mean(axis=0)
        ball, toe_depth = max(-toe[1], 0.75 * ball), -toe[2]
        height = max(toe_depth + _TOE_HEIGHT * size, height / 2)
    lowest = max(toe_depth - _TOE_HEIGHT * size, 0)
    if ankle_height is not None and lowest < ankle_height < _HIGHEST_ANKLE * size:
        height = ankle_height
    return replace(figure, soles=_soles(_HEEL / _BALL * ball, ball, height))


def usual_soles(size: float) -> Array:
    """`(2, 2, 3)` from the ankles, for feet of which nothing is known."""
    return size * _soles(_HEEL, _BALL, _ANKLE_HEIGHT)


def with_shoe(figure: Figure, skin: Array) -> Figure:
    """With soles as long as the skin's, which is seen from the left ankle with the foot flat."""
    height = -figure.soles[0, 0, 2]
    is_low = np.abs(skin[:, 2] + height) < height / 2
    is_own = np.abs(skin[:, 0]) < max(figure.standing[figure.roles["thigh.L"], 0], height / 2)
    along = skin[is_low & is_own & (norm(skin) < _LONGEST_FOOT * figure.size + height), 1]
    if len(along) < _FEWEST_POINTS or not along.min() < 0 < along.max():
        return figure
    heel, tip = _HEEL_SHARE * along.max(), -along.min()
    if not figure.has_toes:
        return replace(figure, soles=_soles(heel, _TOELESS_SHARE * tip, height))
    ball = -figure.soles[0, 1, 1]
    return replace(figure, soles=_soles(heel, ball, height), toe_length=max(tip - ball, 0.0))


def with_girth(figure: Figure, skin: Array, hand_distance: float) -> Figure:
    """With arms that hang clear of its hips. `skin` is seen from midway between those.

    `hand_distance` is how far to the side the hands are, whose skin is not the body's.
    """
    shoulder, _, height = figure.standing[figure.roles["upper_arm.L"]]
    is_hips = (np.abs(skin[:, 2] - 0.15 * height) < 0.2 * height) & (
        np.abs(skin[:, 0]) < 0.75 * hand_distance
    )
    if is_hips.sum() < _FEWEST_POINTS:
        return figure
    width = np.percentile(np.abs(skin[is_hips, 0]), 95) + _HALF_A_HAND * figure.size
    spread = np.arctan2(width - shoulder, 0.85 * height) - _USUAL_SPREAD
    return replace(figure, arm_spread=float(np.clip(spread, 0, _WIDEST_SPREAD)))


def _soles(heel: float, ball: float, height: float) -> Array:
    return np.tile([[0, heel, -height], [0, -ball, -height]], (2, 1, 1))
