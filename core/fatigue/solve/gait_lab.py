"""A tired performance in the terms of a gait lab: named columns, at the source's frames."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ... import rotation
from ...arrays import Array, Z
from ...body.angles import anatomical_angles, anatomical_moments
from ...body.model import Body
from ...body.motion import Motion
from ...body.segments import ALL_JOINTS, ALL_SEGMENTS, PARENTS, SEGMENTS
from ..pose.sag import Sag
from .analysis import Analysis
from .kinetics import Kinetics

_JOINTS = ["trunk_lower", "trunk_upper", *(j.replace(".", "_").lower() for j in ALL_JOINTS[2:])]


@dataclass(frozen=True)
class GaitLabReport:
    """The tired motion's angles, moments and forces, which agree with each other."""

    body: Body
    motion: Motion
    """The tired motion, on a floor at height 0."""
    angles: dict[str, Array]
    """Degrees."""
    moments: dict[str, Array]
    """N·m."""
    compartments: dict[str, Array]
    """Shares, from 0 to 1. Only `effort`, which the source asks for, can be more."""
    forces: Array
    """The ground's forces, `(frames, 2, 3)` like `centres`: see `Support`."""
    centres: Array

    @classmethod
    def of(cls, analysis: Analysis, sag: Sag) -> GaitLabReport:
        fresh = analysis.kinetics
        motion = sag.on_body(fresh.body, fresh.source)
        tired = replace(fresh, source=motion, soles=fresh.soles + sag.feet[:, :, None])
        support = tired.support
        floor, forces = np.median(support.contacts.floor) * Z, tired.at_source(support.forces)
        return cls(
            fresh.body,
            replace(motion, root=motion.root - floor),
            {name: np.degrees(values) for name, values in anatomical_angles(motion).items()},
            moments_of(tired),
            _compartments(analysis),
            forces * (forces[..., 2:] > 0),
            tired.at_source(support.centres) - floor,
        )

    def columns(self) -> dict[str, Array]:
        """Name every column, in the world's axes."""
        vectors = {"pelvis": self.motion.root}
        for foot, side in enumerate("lr"):
            vectors[f"ground_force_{side}"] = self.forces[:, foot]
            vectors[f"pressure_centre_{side}"] = self.centres[:, foot]
        parts = {f"{name}_{a}": v[:, i] for name, v in vectors.items() for i, a in enumerate("xyz")}
        return self.angles | self.moments | self.compartments | parts


def moments_of(kinetics: Kinetics) -> dict[str, Array]:
    """Find the N·m on each anatomical angle, at the source's frames."""
    local = np.hstack([kinetics.torques + kinetics.load_torques, kinetics.support.torques])
    parents = kinetics.smooth.rotations[:, [PARENTS[segment] for segment in ALL_SEGMENTS]]
    world = np.zeros((len(local), len(SEGMENTS), 3))
    world[:, ALL_SEGMENTS] = rotation.rotate(parents, local)
    moments = anatomical_moments(kinetics.source, kinetics.at_source(world))
    return {f"{name}_moment": values for name, values in moments.items()}


def _compartments(analysis: Analysis) -> dict[str, Array]:
    at_source = analysis.kinetics.at_source
    fatigued = at_source(analysis.fatigued).clip(0, 1)
    active = at_source(analysis.active).clip(0, 1 - fatigued)
    shares = {
        "effort": at_source(analysis.effort).clip(0),
        "active": active,
        "fatigued": fatigued,
        "resting": 1 - fatigued - active,
        "capacity": at_source(analysis.capacity).clip(0, 1),
    }
    return {
        f"{joint}_{name}": values[:, index]
        for index, joint in enumerate(_JOINTS)
        for name, values in shares.items()
    }
