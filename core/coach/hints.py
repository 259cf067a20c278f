"""Advice for a performer, in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from . import joints, rules
from .joints import IS_END
from .judging import Comparison

MOST_HINTS = 3  # more are too many to act on
_NEARLY_WORST = 0.8  # of a joint's largest error: a hint is taken from the frames above this
_END_URGENCY = 0.25  # for wrists and ankles, which cameras track badly
_MOSTLY = 0.6  # of a shoulder's error: if more is in its elevation, the hint is to raise or lower
_STEADY_TEMPO = 1.2  # a tempo within this factor of the coach's gets no hint


class Hint(NamedTuple):
    """Advice about one joint, with how far to correct it."""

    joint: str
    words: str
    """The sentence, with `{}` for the amount."""
    amount: float
    urgency: float

    def __str__(self) -> str:
        return self.words.format(f"{max(5 * round(np.degrees(self.amount) / 5), 5)}°")


def for_joints(comparison: Comparison, frames: slice = slice(None)) -> list[Hint]:
    """Give a hint for each joint that is not green in these frames, the most urgent first."""
    found = []
    for column, joint in enumerate(joints.JOINTS):
        excess = comparison.excess[frames, column]
        if rules.grade(excess.max()) < rules.GREEN:
            indices = np.arange(len(comparison.angles))[frames]
            worst = indices[excess >= _NEARLY_WORST * excess.max()]
            urgency = excess.max() * (_END_URGENCY if IS_END[column] else 1)
            found.append(Hint(joint, *_advice(comparison, joint, worst), urgency))
    return sorted(found, key=lambda hint: -hint.urgency)


def commonest(by_repetition: Sequence[Iterable[Hint]]) -> list[Hint]:
    """Merge the repetitions' hints into one for each joint. A recurring fault counts for more."""
    alike: dict[str, list[Hint]] = {}
    for hint in chain(*by_repetition):
        alike.setdefault(hint.words, []).append(hint)
    by_joint: dict[str, Hint] = {}
    for group in sorted(alike.values(), key=lambda group: -sum(each.urgency for each in group)):
        amount, urgency = float(np.median([h.amount for h in group])), sum(h.urgency for h in group)
        by_joint.setdefault(group[0].joint, group[0]._replace(amount=amount, urgency=urgency))
    return list(by_joint.values())


def about_tempo(tempo: float) -> list[str]:
    if 1 / _STEADY_TEMPO <= tempo <= _STEADY_TEMPO:
        return []
    advice = "speed up" if tempo < 1 else "slow down"
    return [f"{advice}: you move at {tempo:.1f}× the coach's tempo"]


def _advice(comparison: Comparison, joint: str, frames: Array) -> tuple[str, float]:
    """Choose the words and the amount in radians for a joint's error in these frames."""
    columns = joints.COLUMNS[joint]
    needed = comparison.corrections[frames][:, columns]
    if joints.kind_of(joint) == "shoulder":
        poses = comparison.wanted[frames], comparison.angles[frames]
        rise = np.subtract(*(joints.elevation(angles, joint) for angles in poses))
        size = float(np.linalg.norm(needed, axis=1).mean())
        if abs(rise.mean()) > _MOSTLY * size:
            way = "raise your {} arm {{}} higher" if rise.mean() > 0 else "lower your {} arm {{}}"
            return way.format(joints.side_of(joint)), float(np.median(np.abs(rise)))
    # Errors may go both ways, as when a movement is too small, and must not cancel.
    both_ways = np.stack([needed, -needed]).clip(0)
    way, axis = np.unravel_index(both_ways.sum(axis=1).argmax(), (2, len(columns)))
    angle, amounts = joints.ANGLES[columns[axis]], both_ways[way, :, axis]
    return angle.less if way else angle.more, float(np.median(amounts[amounts > 0]))
