"""Measure how stretched each line is, against a posture or over the joints' range."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import unknown
from . import postures
from .tracing import Tracer

REFERENCES = (*postures.NEUTRAL, "range")

_STEPS = 13  # poses through each joint's range, as a line's extreme may lie inside it
_LEAST_SPAN = 1e-4  # metres: a smaller change of length counts as none
_LEAST_RANGE = 0.05  # of the length: a line that the joints hardly change stays near the middle


@dataclass(frozen=True, eq=False)
class Elongation:
    """A map from the lines' lengths to their elongations.

    Against a posture, 0.1 is a tenth longer. Over the range, 0 is shortest and 1 longest.
    """

    zero: Array
    span: Array
    limits: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(cls, tracer: Tracer, reference: str = "standing") -> Elongation:
        if reference not in REFERENCES:
            raise unknown("reference", reference, REFERENCES)
        binding = tracer.muscles.binding
        least = _LEAST_SPAN / binding.metres
        if reference == "range":
            shortest, longest = _length_range(tracer)
            span = np.maximum(longest - shortest, _LEAST_RANGE * longest + least)
            return cls((shortest + longest - span) / 2, span, (0.0, 1.0))
        rest = tracer.lengths(postures.neutral(binding, reference))[0]
        return cls(rest, np.maximum(rest, least))

    def __call__(self, lengths: Array) -> Array:
        return np.clip((lengths - self.zero) / self.span, *self.limits)


def _length_range(tracer: Tracer) -> tuple[Array, Array]:
    """Find each line's least and greatest length, with one joint turned or all at extremes."""
    binding = tracer.muscles.binding
    sweeps = postures.sweeps(binding, _STEPS)
    lengths = tracer.lengths(postures.one_at_a_time(binding, sweeps))
    by_joint = lengths.reshape(*sweeps.shape, len(tracer.names))
    matters = np.ptp(by_joint, axis=1) > _LEAST_SPAN / binding.metres
    for steps in (by_joint.argmin(axis=1), by_joint.argmax(axis=1)):
        together = np.take_along_axis(sweeps, steps, axis=1) * matters
        own = tracer.lengths(postures.pose_by_rows(binding, together.T)).diagonal()
        lengths = np.vstack([lengths, own])
    return lengths.min(axis=0), lengths.max(axis=0)
