"""Small steps for a figure that stands while its body is carried off from over its feet."""

from __future__ import annotations

import numpy as np

from .. import signals
from ..arrays import Array, norm
from ..skeleton.take import Take

STEP_SECONDS = 0.4

_FURTHEST = 0.14  # metres that a foot may be left behind by, for a grown person
_HEIGHT = 0.04
_SETTLED_SECONDS = 0.15  # a foot that is about to lift anyway is left to do so


def with_steps(take: Take, contacts: Array, clearance: Array) -> tuple[Array, Array]:
    """The contacts and clearance that `planting.planted` takes, with such steps put in."""
    contacts, clearance = contacts.copy(), clearance.copy()
    size, frames = take.figure.size, max(round(STEP_SECONDS * take.rate), 3)
    balls = take.soles()[:, :, 1, :2]
    for foot in range(2):
        is_planted = contacts.any(axis=2)
        # By frame: whether the other foot would bear the weight for a step from there.
        down = np.r_[0, np.cumsum(is_planted[:, 1 - foot])]
        is_borne = down[frames:] - down[:-frames] == frames
        for start, stop in zip(*signals.runs(is_planted[:, foot]), strict=True):
            last = stop - frames - round(_SETTLED_SECONDS * take.rate)
            while is_planted[start, foot] and start < last:
                drift = norm(balls[start + frames : last + frames, foot] - balls[start, foot])
                due = np.flatnonzero((drift > _FURTHEST * size) & is_borne[start:last])
                if not len(due):
                    break
                step = slice(start + due[0], start + due[0] + frames)
                contacts[step, foot] = False
                clearance[step, foot] += size * arc(frames)
                start = step.stop
    return contacts, clearance


def marking_time(
    take: Take, contacts: Array, clearance: Array, span: slice, leader: int
) -> tuple[Array, Array]:
    """Like `with_steps`, with the feet lifted in turn all through `span`, `leader` first."""
    contacts, clearance = contacts.copy(), clearance.copy()
    contacts[span] = True
    frames = round(STEP_SECONDS * take.rate)
    for number, start in enumerate(range(span.start, span.stop - frames + 1, frames)):
        foot = (leader + number) % 2
        contacts[start + 1 : start + frames - 1, foot] = False
        clearance[start : start + frames, foot] += take.figure.size * arc(frames)
    return contacts, clearance


def arc(frames: int) -> Array:
    return _HEIGHT * np.sin(np.linspace(0, np.pi, frames)) ** 2
