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
from .chain import Outcome
from .kinetics import Kinetics

_JOINTS = ["trunk_lower", "trunk_upper", *(j.replace(".", "_").lower() for j in ALL_JOINTS[2:])]


@dataclass(frozen=True)
class GaitLabReport:
    """Angles, moments and forces are the tired motion's, so that they agree with each other."""

    body: Body
    motion: Motion
    """Standing on a floor at height 0."""
    angles: dict[str, Array]
    """Degrees."""
    moments: dict[str, Array]
    """N·m."""
    compartments: dict[str, Array]
    """Shares, from 0 to 1. Only `effort`, which the source asks for, can be more."""
    forces: Array
    """`(frames, 2, 3)`, like `centres`: see `Support`."""
    centres: Array

    @classmethod
    def of(cls, outcome: Outcome) -> GaitLabReport:
        fresh, sag = outcome.study, outcome.sag
        motion = sag.applied(fresh.body, fresh.source)
        tired = replace(fresh, source=motion, soles=fresh.soles + sag.feet[:, :, None])
        support = tired.support
        floor, forces = np.median(support.contacts.floor) * Z, tired.at_source(support.forces)
        return cls(
            fresh.body,
            replace(motion, root=motion.root - floor),
            {name: np.degrees(values) for name, values in anatomical_angles(motion).items()},
            moments_of(tired),
            _compartments(outcome),
            forces * (forces[..., 2:] > 0),
            tired.at_source(support.centres) - floor,
        )

    def columns(self) -> dict[str, Array]:
        """All of it, in the world's axes."""
        vectors = {"pelvis": self.motion.root}
        for foot, side in enumerate("lr"):
            vectors[f"ground_force_{side}"] = self.forces[:, foot]
            vectors[f"pressure_centre_{side}"] = self.centres[:, foot]
        parts = {f"{name}_{a}": v[:, i] for name, v in vectors.items() for i, a in enumerate("xyz")}
        return self.angles | self.moments | self.compartments | parts


def moments_of(study: Kinetics) -> dict[str, Array]:
    """N·m on each anatomical angle, at the frames of its source."""
    local = np.hstack([study.torques + study.load_torques[0], study.support.torques])
    parents = study.smooth.rotations[:, [PARENTS[segment] for segment in ALL_SEGMENTS]]
    world = np.zeros((len(local), len(SEGMENTS), 3))
    world[:, ALL_SEGMENTS] = rotation.rotate(parents, local)
    moments = anatomical_moments(study.source, study.at_source(world))
    return {f"{name}_moment": values for name, values in moments.items()}


def _compartments(outcome: Outcome) -> dict[str, Array]:
    at_source = outcome.study.at_source
    fatigued = at_source(outcome.fatigued).clip(0, 1)
    active = at_source(outcome.active).clip(0, 1 - fatigued)
    shares = {
        "effort": at_source(outcome.effort).clip(0),
        "active": active,
        "fatigued": fatigued,
        "resting": 1 - fatigued - active,
        "capacity": at_source(outcome.capacity).clip(0, 1),
    }
    return {
        f"{joint}_{name}": values[:, index]
        for index, joint in enumerate(_JOINTS)
        for name, values in shares.items()
    }
