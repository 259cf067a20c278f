"""Mount calibration: finding how each sensor was strapped on, from gravity alone.

With a limb hanging, gravity points along the limb. With the limb raised to the front by any fair
angle, it leans towards the limb's front, which settles the turn about the limb.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from .. import rotation
from ..arrays import Array, Z, angle_between, cross, norm
from ..errors import WindedError, listing
from .placement import LIMBS, ONE_G, spoken

INSTRUCTIONS = (
    "Stand still for two seconds with your arms hanging, palms in.",
    "Hold both arms straight ahead, palms in, for a second.",
    "Hold each leg straight, half a step off the ground ahead of you, for a second.",
)
_HOLD_SECONDS = 0.6  # a pose that is held for less was only passed through
_MOST_TREMBLE = 0.9  # m/s², which someone balancing on one leg stays under
_LEAST_RAISE = np.radians(25)  # nearer to hanging, gravity tells too little of the limb's front
_MOST_RAISE = np.radians(135)  # and likewise nearer to straight up
_MOST_GAIN = 1.5  # a sensor that is further off at rest has the wrong unit, or no gravity


@dataclass(frozen=True)
class MountCalibration:
    """The rotation and gain that turn each sensor's readings into its limb's frame.

    When standing, X is left, Y back and Z up.
    """

    rotations: Array = field(default_factory=lambda: rotation.identity(len(LIMBS)))
    gains: Array = field(default_factory=lambda: np.ones(len(LIMBS)))
    warnings: tuple[str, ...] = ()

    def apply(self, recording: Array) -> Array:
        return rotation.rotate(self.rotations, recording) * self.gains[:, None]


def calibrate(recording: Array, rate: float) -> MountCalibration:
    """Calibrate from a recording of someone who follows `INSTRUCTIONS`, or only the first."""
    if len(recording) < 2 * _HOLD_SECONDS * rate:
        raise WindedError("The calibration is too short; stand still for two seconds.")
    rotations, gains = rotation.identity(len(LIMBS)), np.ones(len(LIMBS))
    silent, unraised = [], []
    for limb in range(len(LIMBS)):
        if np.isnan(recording[:, limb]).all():
            silent.append(spoken(limb))
            continue
        hanging, raised = _poses(recording[:, limb], rate, spoken(limb))
        if raised is None:
            unraised.append(spoken(limb))
            rotations[limb], gains[limb] = rotation.between(hanging, Z), ONE_G / norm(hanging)
        else:
            rotations[limb] = rotation.inverse(rotation.from_axes(hanging, cross(hanging, raised)))
            gains[limb] = ONE_G / norm([hanging, raised]).mean()
    if len(silent) == len(LIMBS):
        raise WindedError("No sensor sent anything during the calibration; check that they are on.")
    warnings = []
    if silent:
        warnings.append(f"Nothing came from the {listing(silent)}, which stays uncalibrated.")
    if unraised:
        warnings.append(
            f"Only the tilt is known for the {listing(unraised)}; calibrate again, and hold each"
            " limb straight and still in front of you."
        )
    return MountCalibration(rotations, gains, tuple(warnings))


def _poses(signal: Array, rate: float, limb: str) -> tuple[Array, Array | None]:
    """Find gravity as the sensor feels it in the first pose held, and in the raised one if any."""
    count = max(round(_HOLD_SECONDS * rate), 2)
    windows = np.lib.stride_tricks.sliding_window_view(signal, count, axis=0)
    held = windows.mean(axis=-1)[norm(windows.std(axis=-1)) < _MOST_TREMBLE]
    if not len(held):
        raise WindedError(
            f"The {limb} never kept still, or its signal kept breaking off; calibrate again, and"
            " stand still for two seconds."
        )
    hanging = np.median(held[:count][angle_between(held[:count], held[0]) < _LEAST_RAISE], axis=0)
    if not ONE_G / _MOST_GAIN < norm(hanging) < ONE_G * _MOST_GAIN:
        raise WindedError(
            f"The sensor on the {limb} reads {norm(hanging):.1f} m/s² at rest, not 9.8; make it"
            " send acceleration with gravity, and check its unit."
        )
    raises = angle_between(held, hanging)
    is_raised = (raises > _LEAST_RAISE) & (raises < _MOST_RAISE)
    if not is_raised.any():
        return hanging, None
    highest = is_raised & (raises > 0.8 * raises[is_raised].max())
    return hanging, np.median(held[highest], axis=0)
