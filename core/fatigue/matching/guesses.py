"""What a pair tells before any bake: the freedom, the dials that count, and about what level."""

from __future__ import annotations

import numpy as np

from ..pose.swing import LOST
from . import dials
from .dials import NAMES
from .pairing import Pair

_OTHER_STEPS = 0.025, 1.5  # a share of their length, and cm of their width
_OTHER_CADENCE = 0.012, 0.025  # in clips of other lengths, and of the same
_OTHER_TEMPO = 0.02, 0.2
_OTHER_FOOTWORK = 0.9
_FOOTWORK = 1.5  # cm: less is standing
_LIMPING = {"limp": 0.3, "uneven": 1.0}  # cm
GUESSES = 0.2, 0.6  # of Fatigue: effects are tried where they show, and are not yet bounded


def change_in(pair: Pair, name: str) -> float:
    return pair.wanted[name] - pair.fresh[name] if name in pair.wanted else 0.0


def least_freedom(pair: Pair) -> str:
    """Choose the least freedom that can do what the reference does."""
    fresh, is_same = pair.fresh, int(pair.has_same_length)
    if not pair.is_gait:
        if abs(change_in(pair, "tempo")) > _OTHER_TEMPO[is_same] * fresh["tempo"] and not is_same:
            return "full"
        has_shrunk = pair.wanted["footwork"] < _OTHER_FOOTWORK * fresh["footwork"]
        return "steps" if has_shrunk and fresh["footwork"] > _FOOTWORK else "pose"
    is_slower = -change_in(pair, "cadence") > _OTHER_CADENCE[is_same] * fresh["cadence"]
    is_shorter = -change_in(pair, "step_length") > _OTHER_STEPS[0] * fresh["step_length"]
    if is_slower or (is_shorter and pair.has_same_travel and not is_same):
        return "full"
    return "steps" if is_shorter or change_in(pair, "step_width") > _OTHER_STEPS[1] else "pose"


def free_dials(pair: Pair, freedom: str) -> list[str]:
    """List the dials that the pair can tell anything about. Fatigue comes first."""
    has_steps = freedom != "pose"
    is_free = {
        "timing": freedom == "full",
        "stride": has_steps and (pair.is_gait or pair.fresh["footwork"] > _FOOTWORK),
        "step_width": has_steps and "step_width" in pair.wanted,
        "limp": has_steps and all(abs(change_in(pair, n)) > cm for n, cm in _LIMPING.items()),
        "aim": not pair.is_gait and bool(pair.shot.intent.strikes.any()),
        "gaze": "head_pitch" in pair.wanted,
        "head_drop": "head_pitch" in pair.wanted,
        "neck": "head_pitch" in pair.wanted,
    }
    return [name for name in NAMES if is_free.get(name, True)]


def likely_fatigue(pair: Pair) -> float:
    """Guess the level roughly, by what the default settings do at a level of 1."""
    signs = [abs(change_in(pair, "lean")) / 45, abs(change_in(pair, "hunch")) / 16]
    if pair.is_gait:
        signs += [
            -change_in(pair, f"swing.{s}") / (LOST * pair.fresh[f"swing.{s}"] + 1) for s in "LR"
        ]
        signs += [-change_in(pair, "step_length") / (0.4 * pair.fresh["step_length"])]
    else:
        signs += [dials.USUAL[0]]
    return round(float(np.clip(np.percentile(signs, 70 if pair.is_gait else 50), *GUESSES)), 2)
