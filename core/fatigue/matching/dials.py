"""The settings that a match searches, as one vector, and the effects that they multiply to.

Many settings give one result: half the Fatigue and twice the Stride make the same steps. A clip
shows only such products. Of the settings that give them, those nearest to the defaults are taken.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...body.segments import LEG_REGIONS, SIDES
from ..pose.secondary_motion import starting_exertion
from ..settings import RANGES, Settings

_ARM_JOINTS = ("shoulder", "elbow")
_MOST_TIMING = RANGES["timing"][1]


class Dial(NamedTuple):
    usual: float
    lowest: float
    highest: float
    spread: float
    """The change from `usual` that counts as much as a miss of one tolerance."""
    step: float
    """The change by which its effect is tried."""


def _setting(name: str, spread: float, step: float) -> Dial:
    return Dial(getattr(Settings, name), *RANGES[name], spread, step)


_LAMBDA = Dial(1.0, 0.0, 1.0, 0.6, -0.35)
DIALS = {
    "fatigue": Dial(0.45, *RANGES["fatigue"], 0.25, 0.0),
    **dict.fromkeys(("trunk", "neck", "wrist"), _LAMBDA),
    **{f"{joint}.{side}": _LAMBDA for joint in _ARM_JOINTS for side in SIDES},
    "slump": _setting("slump", 0.8, 0.35),
    "gaze": _setting("gaze", 0.8, -0.3),
    "head_drop": _setting("head_drop", 0.25, 0.4),
    "aim": _setting("aim", 0.5, -0.4),
    "breath": _setting("breath", 1.5, 1.0),
    "legs": _setting("legs", 0.8, 0.4),
    "sway": _setting("sway", 0.8, 0.6),
    "stride": _setting("stride", 1.0, 0.5),
    "step_width": _setting("step_width", 1.0, 2.0),
    # What is beyond Timing's range is Slowing.
    "timing": Dial(1.0, 0.0, _MOST_TIMING + RANGES["slowing"][1], 1.5, 0.9),
    # How much less the right leg's λ is than the left's.
    "limp": Dial(0.0, -1.0, 1.0, 0.3, 0.6),
}
NAMES = tuple(DIALS)
USUAL, LOWEST, HIGHEST, SPREADS, STEPS = np.array(list(DIALS.values())).T
OF_THE_PLAN = ("legs", "sway", "stride", "step_width", "timing", "limp")
"""The dials that change the footsteps or the timing. The others only change the sag."""
# Dials that show in different measures are tried in one bake.
_TOGETHER = (
    ("wrist", "neck"),
    ("elbow.L", "elbow.R", "gaze"),
    ("shoulder.L", "shoulder.R", "head_drop"),
    ("timing", "step_width"),
)
_ONLY_IN = dict.fromkeys(("neck", "gaze", "head_drop"), ("head_pitch", "neck", "head_sway")) | {
    "step_width": ("step_width",)
}


def in_groups(names: Sequence[str]) -> list[list[str]]:
    """Group dials into those that can be tried at once."""
    groups = [[name for name in group if name in names] for group in _TOGETHER]
    groups += [[name] for name in names if not any(name in group for group in _TOGETHER)]
    return [group for group in groups if group]


def shares(group: Sequence[str], measure: str) -> Array:
    """Share a measure's change out among the dials that were tried at once."""
    owners = [measure in _ONLY_IN.get(name, ()) for name in group]
    if not any(owners):
        other_side = {".L": ".R", ".R": ".L"}.get(measure[-2:])
        owners = [name not in _ONLY_IN and name[-2:] != other_side for name in group]
    return np.array(owners) / max(sum(owners), 1)


def with_values(dials: Array, values: Mapping[str, float]) -> Array:
    return np.array([values.get(name, own) for name, own in zip(NAMES, dials, strict=True)])


def effects(dials: Array) -> Array:
    """Multiply the dials out to one effect each. Fatigue is in all, and its own is exertion."""
    own = dict(zip(NAMES, dials, strict=True))
    level = own.pop("fatigue")
    legs = level * (1 - abs(own["limp"]) / 2)
    found = {name: level * value for name, value in own.items()}
    found["slump"] *= own["trunk"]
    found["head_drop"] *= own["neck"]
    found["legs"], found["timing"] = legs * own["legs"], legs * own["timing"]
    found["stride"] = found["legs"] * own["stride"]
    found["step_width"] = found["stride"] * own["step_width"]
    found["limp"] *= own["legs"] * min(own["stride"], 1)
    found["aim"] = level * (1 - own["aim"])
    found["gaze"] = level * (1 - own["gaze"]) * (1 + own["slump"] * own["trunk"])
    return np.array([starting_exertion(level), *found.values()])


def strays(dials: Array) -> Array:
    """Measure each dial's way from its default, in spreads.

    Those that only a reference calls for count more at a higher Fatigue, or that would rise to hide
    them.
    """
    scales = np.where(np.isin(NAMES, ("head_drop", "step_width")), np.sqrt(dials[0] / USUAL[0]), 1)
    return scales * (dials - USUAL) / SPREADS


def as_settings(dials: Array) -> dict[str, Any]:
    """Spell the dials as `Settings.updated` takes them."""
    own = {name: float(value) + 0.0 for name, value in zip(NAMES, dials, strict=True)}  # not -0
    limp, timing = own.pop("limp"), own.pop("timing")
    lambdas = {name: own.pop(name) for name in NAMES if DIALS[name] is _LAMBDA}
    for side, sound in zip(SIDES, (-limp, limp), strict=True):
        lambdas |= {f"{joint}.{side}": round(1 - max(sound, 0), 3) for joint in LEG_REGIONS}
    slowing = round(max(timing - _MOST_TIMING, 0.0), 3)
    return own | {"timing": min(timing, _MOST_TIMING), "slowing": slowing, "lambdas": lambdas}
