"""A body's proportions and masses."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, Z, norm
from .segments import CARRIED, INDEX, KINDS, PARENTS, SEGMENTS, pair

GRAVITY = 9.81  # m/s²
USUAL_LEG = 0.84
"""The length from hip to ankle of a person of 1.75 m, in metres."""


@dataclass(frozen=True)
class Physique:
    """A person's height in metres, mass in kilograms, and sex."""

    height: float = 1.75
    mass: float = 75.0
    sex: str = "male"


@dataclass(frozen=True)
class Body:
    """A rigid-body model of a person, with one row for each segment."""

    physique: Physique
    offsets: Array
    """Where each joint sits in its parent's frame."""
    masses: Array
    centres: Array
    """Centres of mass, from the joint and in the segment's frame."""
    inertias: Array
    """Moments of inertia about the centres, along the segment's axes."""

    @property
    def size(self) -> float:
        """The legs' length, relative to `USUAL_LEG`."""
        return float(norm(self.offsets[pair("shin") + pair("foot")]).sum()) / (2 * USUAL_LEG)

    @cached_property
    def mass_matrix(self) -> Array:
        """The constant mass matrix over the segments' axes: see `dynamics.inverse`."""
        spread = self.inertias.sum(axis=1, keepdims=True) / 2 - self.inertias
        return (self._levers.T * self.masses) @ self._levers + np.diag(spread.ravel())

    @cached_property
    def first_moments(self) -> Array:
        """The first moments of mass along the segments' axes."""
        return self.masses @ self._levers

    @cached_property
    def _levers(self) -> Array:
        """What each of the `3 · segments` axes adds on the way to each segment's centre of mass."""
        count = len(SEGMENTS)
        levers = np.zeros((count, count, 3))
        levers[range(count), range(count)] = self.centres
        for segment, parent in enumerate(PARENTS[1:], 1):
            levers[CARRIED[segment] > 0, parent] = self.offsets[segment]
        return levers.reshape(count, -1)

    def centre_of_mass(self, rotations: Array, joints: Array) -> Array:
        """The centre of mass `(frames, 3)`, from world rotations and joint positions."""
        return self.masses @ (joints + rotation.rotate(rotations, self.centres)) / self.masses.sum()


class _Row(NamedTuple):
    length: float
    mass: float
    centre: float
    radii: tuple[float, float, float]


# de Leva 1996, table 4: length in metres; mass in % of the body's; centre in % of the length, here
# from the joint; radii of gyration in % of the length, here about X, Y and Z. He has no clavicle:
# it takes 0.5 % of the body's mass from the upper trunk.
_REFERENCE_HEIGHT = {"male": 1.741, "female": 1.735}
_DE_LEVA = {
    "male": {
        "pelvis": _Row(0.1457, 11.17, 38.85, (55.1, 61.5, 58.7)),
        "spine": _Row(0.2155, 16.33, 54.98, (38.3, 48.2, 46.8)),
        "chest": _Row(0.1707, 14.96, 70.01, (45.4, 71.6, 65.9)),
        "head": _Row(0.2429, 6.94, 49.98, (31.5, 30.3, 26.1)),
        "clavicle": _Row(0.15, 0.5, 50.0, (20.0, 30.0, 30.0)),
        "upper_arm": _Row(0.2817, 2.71, 57.72, (26.9, 28.5, 15.8)),
        "forearm": _Row(0.2689, 1.62, 45.74, (26.5, 27.6, 12.1)),
        "hand": _Row(0.0862, 0.61, 79.0, (62.8, 51.3, 40.1)),
        "thigh": _Row(0.4222, 14.16, 40.95, (32.9, 32.9, 14.9)),
        "shin": _Row(0.4340, 4.33, 43.95, (24.6, 25.1, 10.2)),
        "foot": _Row(0.2581, 1.37, 44.15, (24.5, 12.4, 25.7)),
    },
    "female": {
        "pelvis": _Row(0.1815, 12.47, 50.80, (40.2, 43.3, 44.4)),
        "spine": _Row(0.2053, 14.65, 54.88, (35.4, 43.3, 41.5)),
        "chest": _Row(0.1425, 14.45, 79.23, (50.2, 74.6, 71.8)),
        "head": _Row(0.2437, 6.68, 51.59, (29.5, 27.1, 26.1)),
        "clavicle": _Row(0.14, 0.5, 50.0, (20.0, 30.0, 30.0)),
        "upper_arm": _Row(0.2751, 2.55, 57.54, (26.0, 27.8, 14.8)),
        "forearm": _Row(0.2643, 1.38, 45.59, (25.7, 26.1, 9.4)),
        "hand": _Row(0.0780, 0.56, 74.74, (53.1, 45.4, 33.5)),
        "thigh": _Row(0.3685, 14.78, 36.12, (36.4, 36.9, 16.2)),
        "shin": _Row(0.4323, 4.81, 43.52, (26.3, 26.7, 9.2)),
        "foot": _Row(0.2283, 1.29, 40.14, (27.9, 13.9, 29.9)),
    },
}
_LONG_BONES = ("upper_arm", "forearm", "thigh", "shin")
_HEEL_FROM_ANKLE = np.array([0.0, 0.25, -0.15])  # in foot lengths, at the height of the centre


def build_body(physique: Physique, offsets: Array, head_reach: float) -> Body:
    """Build a body by distributing de Leva's segment masses over a skeleton.

    `offsets` are in metres, and `head_reach` runs from the base of the neck to the middle of the
    skull.
    """
    rows = [_DE_LEVA[physique.sex][kind] for kind in KINDS]
    scale = physique.height / _REFERENCE_HEIGHT[physique.sex]
    lengths = np.array([row.length * scale for row in rows])
    centres = np.zeros((len(SEGMENTS), 3))
    for segment, (kind, row) in enumerate(zip(KINDS, rows, strict=True)):
        share = row.centre / 100
        if kind == "head":
            centres[segment] = head_reach * Z
        elif kind == "hand":
            centres[segment] = -share * lengths[segment] * Z
        elif kind == "foot":
            centres[segment] = (_HEEL_FROM_ANKLE - [0.0, share, 0.0]) * lengths[segment]
        else:
            far_end = offsets[PARENTS.index(segment)]
            centres[segment] = share * far_end
            if kind in _LONG_BONES:
                lengths[segment] = norm(far_end)
    masses = np.array([row.mass for row in rows])
    masses *= physique.mass / masses.sum()
    radii = np.array([row.radii for row in rows]) / 100 * lengths[:, None]
    offsets = offsets.copy()
    offsets[INDEX["pelvis"]] = 0.0
    return Body(physique, offsets, masses, centres, masses[:, None] * radii**2)
