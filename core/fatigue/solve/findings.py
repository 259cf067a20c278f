"""What a bake went by, and when: its pins, its gaze's target, and what it found in the motion."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ... import signals
from ...arrays import Array
from ..settings import Settings, props
from . import cues, events

if TYPE_CHECKING:
    from ..pipeline import Outcome

KINDS = ("look", "ignored", "rest", "stumble", "support", "reach", "strike", "pin")
"""In the order of drawing: the longer ones first."""
DETECTED = ("support", "reach", "strike")
"""Those that `ignore` turns off."""
WRISTS = ("wrist.L", "wrist.R")

_LIMB_ENDS = (*WRISTS, "ankle.L", "ankle.R")
_SWING_SECONDS = 0.15  # either side of a blow, which are a part of it
_RETURN_SECONDS = 0.9  # a hand that stays out for longer is held there


class Finding(NamedTuple):
    """One of `KINDS` at a joint, from a first to a last frame of the result."""

    kind: str
    joint: str
    frames: tuple[float, float]
    source_frames: tuple[float, float]
    target: str = ""
    """The name of the object that a pin or the gaze keeps to."""


def findings_of(outcome: Outcome, settings: Settings) -> list[Finding]:
    """List the findings in order. One that runs across a cycle's seam is cut in two there."""
    frames = outcome.shot.frames
    source = cues.key_frames(outcome.shot)[: len(frames)]
    laps, found = 1 + np.cumsum(np.diff(source, prepend=source[0]) < -0.5), []
    for kind, joint, is_on, target in _weights(outcome, settings):
        for start, stop in zip(*signals.runs(is_on[: len(frames)] * laps), strict=True):
            if is_on[start]:
                own, old = (
                    (round(float(each[start]), 2), round(float(each[stop - 1]), 2))
                    for each in (frames, source)
                )
                found.append(Finding(kind, joint, own, old, target))
    return sorted(found, key=lambda finding: finding.frames)


def _weights(outcome: Outcome, settings: Settings) -> Iterator[tuple[str, str, Array, str]]:
    """Yield each kind and joint, a number for each frame that is 0 where it is off, and a target.

    A finding lasts as long as that number stays the same.
    """
    shot, intent = outcome.shot, outcome.intent
    is_struck = np.zeros((len(_LIMB_ENDS), len(shot.take)), bool)
    for limb, *rows in events.blows(outcome.analysis):
        first, _, last = outcome.analysis.kinetics.source_rows(np.array(rows))
        is_struck[limb, first : last + 1] = True
    is_supported = (intent.supports > 0.5) & bool(settings.contacts)
    strikes = is_struck.astype(int)
    for side, wrist in enumerate(WRISTS):
        is_out = (intent.strikes[:, side] > 0.5) & ~is_supported[:, side]
        strikes[side] = _with_swings(is_struck[side], is_out, shot.take.rate)
        yield "reach", wrist, is_out & (strikes[side] == 0), ""
        yield "support", wrist, is_supported[:, side], ""
        for pin in (pin for pin in settings.pins if props.HANDS[pin["hand"]][side]):
            weight, frames = cues.during(shot, pin, "weight", 1.0), cues.key_frames(shot)
            if pin["frames"]:  # its easing is left out, so that it shows the frames that were set
                weight *= abs(frames - np.clip(frames, *pin["frames"])) <= 0.5
            yield "pin", wrist, weight > 0.5 * weight.max(), pin["target"] or ""
    for joint, own in zip(_LIMB_ENDS, strikes, strict=True):
        yield "strike", joint, own, ""
    is_leaning = np.maximum(intent.seat, intent.backrest) > 0.5
    yield "support", "trunk", is_leaning & bool(settings.contacts), ""
    yield "ignored", "trunk", intent.ignored > 0.999, ""
    for kind, cue in (("rest", cues.RESTING), ("stumble", cues.STUMBLES)):
        if cue in shot.cues:
            yield kind, "trunk", shot.cues[cue] > 0.5, ""
    if settings.look_at and settings.gaze:
        yield "look", "neck", np.ones(len(shot.take), bool), settings.look_at


def _with_swings(is_struck: Array, is_out: Array, rate: float) -> Array:
    """Number a hand's blows from 1, each with its way out and back. Other frames are 0."""
    swing, is_left = round(_SWING_SECONDS * rate), is_out & ~is_struck
    numbers = np.cumsum(np.diff(is_struck, prepend=False) & is_struck) * is_struck
    blows, padded = numbers.copy(), np.pad(numbers, 1)
    for start, stop in zip(*signals.runs(is_left), strict=True):
        before, after = padded[[start, stop + 1]] * is_left[start]
        is_brief = stop - start < _RETURN_SECONDS * rate
        blows[start : stop if is_brief else start + swing] += before
        if after:
            blows[start if is_brief and not before else max(stop - swing, start) : stop] = after
    return blows
