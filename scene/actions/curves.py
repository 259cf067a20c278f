"""F-curves as plain data, with their modifiers, to store, to compare and to put back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import FCurve, FModifier

from . import keys
from .tracks import is_setting

Modifier = dict[str, Any]
"""An F-curve modifier's type and settings."""
Place = tuple[str, int]
"""A curve's data path and index."""

_HANDLES = "handle_left", "handle_right"
_EASING = "easing", "back", "amplitude", "period"
_OF_INTERFACE = {"rna_type", "name", "active", "show_expanded", "is_valid", "control_points"}


@dataclass(frozen=True, eq=False)
class CurveData:
    """All that decides the values of an F-curve."""

    points: keys.Keys
    """Handles and easing are there only if some key's interpolation reads them."""
    extrapolation: str = "CONSTANT"
    modifiers: list[Modifier] = field(default_factory=list)
    is_playing: bool = True

    @classmethod
    def of(cls, curve: FCurve) -> CurveData:
        points = keys.read(curve, ["co", "interpolation"])
        if curve.sampled_points:
            samples = np.array([point.co for point in curve.sampled_points], "f4")
            points = {"co": samples, "interpolation": np.full(len(samples), keys.LINEAR, "i4")}
        kinds = points["interpolation"]
        highest = kinds.max(initial=keys.CONSTANT)
        if highest >= keys.BEZIER and keys.BEZIER in kinds:
            points |= keys.read(curve, _HANDLES)
        if highest > keys.BEZIER:
            points |= keys.read(curve, _EASING)
        return cls(points, curve.extrapolation, modifiers_of(curve), keys.is_playing(curve))

    @property
    def frames(self) -> Any:
        return self.points["co"][:, 0].astype(float)

    def has_keys_of(self, other: CurveData) -> bool:
        return self.points.keys() == other.points.keys() and all(
            np.array_equal(values, other.points[name]) for name, values in self.points.items()
        )

    def equals(self, other: CurveData | None) -> bool:
        return (
            other is not None
            and (self.extrapolation, self.is_playing) == (other.extrapolation, other.is_playing)
            and len(self.modifiers) == len(other.modifiers)
            and all(map(is_same, self.modifiers, other.modifiers))
            and self.has_keys_of(other)
        )

    def put_into(self, curve: FCurve) -> None:
        """Make an F-curve evaluate as this one does."""
        curve.extrapolation = self.extrapolation
        set_modifiers(curve, self.modifiers)
        keys.write(curve, keys.with_free_handles(self.points))


def read_all(curves: Iterable[FCurve]) -> dict[Place, CurveData]:
    """Read the curves that animate the character, and not the panel."""
    return {(c.data_path, c.array_index): CurveData.of(c) for c in curves if not is_setting(c)}


def modifiers_of(curve: FCurve) -> list[Modifier]:
    return [_settings_of(modifier) for modifier in curve.modifiers or ()]


def is_same(one: Modifier, other: Modifier) -> bool:
    """Compare two modifiers by the settings that both have, since Blender adds new ones."""
    return all(one[name] == other[name] for name in one.keys() & other.keys())


def set_modifiers(curve: FCurve, modifiers: Iterable[Modifier]) -> None:
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    for settings in sorted(modifiers, key=lambda each: each["type"] != "CYCLES"):
        modifier = curve.modifiers.new(settings["type"])
        # Twice, since one setting may bound another, as a range's start does its end.
        for name, value in 2 * list(settings.items()):
            if name not in ("type", "points", "coefficients") and hasattr(modifier, name):
                setattr(modifier, name, value)
        for index, value in enumerate(settings.get("coefficients", ())):
            modifier.coefficients[index] = value
        if points := settings.get("points"):
            _set_envelope(modifier, points)


def _set_envelope(envelope: FModifier, points: list[list[float]]) -> None:
    frames, lows, highs = zip(*points, strict=True)
    for frame in frames:
        envelope.control_points.add(frame)
    # In bulk: setting one point's bound makes Blender read the point as a modifier, and may crash.
    envelope.control_points.foreach_set("min", lows)
    envelope.control_points.foreach_set("max", highs)


def _settings_of(modifier: FModifier) -> Modifier:
    names = sorted(set(modifier.bl_rna.properties.keys()) - _OF_INTERFACE)
    settings = {name: getattr(modifier, name) for name in names}
    if "coefficients" in settings:
        settings["coefficients"] = list(settings["coefficients"])
    if modifier.type == "ENVELOPE":
        settings["points"] = [
            [point.frame, point.min, point.max] for point in modifier.control_points
        ]
    return settings
