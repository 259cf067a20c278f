"""The three models that judge each window together, and the one that judges a whole move."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from . import features
from .discriminant import Discriminant
from .forest import Forest
from .fused import FusedModel, observe
from .recordings import LONGEST, bridged, heard, windows_of

_FUSED_SHARPNESS, _LINEAR_SHARPNESS = 8.0, 0.3
_FUSED_SAY, _LINEAR_SAY, _FOREST_SAY, _WHOLE_SAY = 0.3, 0.7, 1.0, 0.8
_DOUBT = 0.01
"""No model can rule a move out alone, since each is at times sure and wrong."""
_STRANGE, _WILDEST = 1.5, 3.0
"""In a label's own scatter: the RMS that is too far, and the most that one feature counts."""
_LOUD, _ROUGHER = 0.5, 0.2
"""Noise has more spread than this, in m/s², and so much more roughness than the move shown."""


@dataclass(frozen=True, eq=False)
class WindowEvidence:
    """Sums over some windows, so that evidence adds up."""

    experts: Experts
    windows: int
    scores: Array
    strangeness: Array
    described: Array
    counts: Array

    def __add__(self, other: WindowEvidence) -> WindowEvidence:
        return WindowEvidence(
            self.experts,
            self.windows + other.windows,
            self.scores + other.scores,
            self.strangeness + other.strangeness,
            self.described + other.described,
            self.counts + other.counts,
        )

    def odds(self, log_prior: Array | float = 0.0) -> Array:
        return softmax(self.scores / self.windows + log_prior)

    def likeliest(self, odds: Array) -> int | None:
        """The label with the best of these odds, unless the move is unlike even that one."""
        best = int(odds.argmax())
        return None if self.is_unlike(best) else best

    def is_unlike(self, label: int) -> bool:
        is_far = bool(self.strangeness[label] / self.windows > _STRANGE)
        return is_far or self.experts.is_senseless(self.mean_features(), label)

    def mean_features(self) -> Array:
        return self.described / np.where(self.counts, self.counts, np.nan)


@dataclass(frozen=True, eq=False)
class Experts:
    sensors: Array
    centre: Array
    scale: Array
    fused: FusedModel
    linear: Discriminant
    forest: Forest
    whole: Discriminant
    prototypes: Array
    scatter: Array
    frozen: Array
    """Whether each label was shown as a constant signal, as a made-up posture may be."""

    def weigh(self, samples: Array) -> WindowEvidence | None:
        """From windows all over the stretch. None if no sensor is heard in any."""
        groups = heard(windows_of(samples)) & self.sensors
        windows = windows_of(bridged(samples))
        found = [
            self._weigh(windows[(groups == sensors).all(axis=1)], sensors)
            for sensors in np.unique(groups, axis=0)
            if sensors.any()
        ]
        return sum(found[1:], found[0]) if found else None

    def weigh_whole(self, samples: Array) -> Array | float:
        """What the move's course from start to end adds to each label's score."""
        samples = samples[:LONGEST]
        sensors = heard(samples) & self.sensors
        if not sensors.any():
            return 0.0
        scores = self.whole.scores(self._described(bridged(samples)[None]), sensors)
        return _WHOLE_SAY * np.log(softmax(_LINEAR_SHARPNESS * scores[0]) + _DOUBT)

    def is_senseless(self, described: Array, label: int) -> bool:
        """Whether it is constant, or noise on every sensor, and the label was not shown so."""
        seen, shown = [described, self.prototypes[label].mean(axis=0)] * self.scale + self.centre
        if features.is_frozen(seen):
            return not self.frozen[label]
        loudness, roughness = features.texture(seen)
        known = np.isfinite(loudness)
        roughest = max(features.texture(shown)[1][known].min() + _ROUGHER, 0)
        return bool(loudness[known].min() > _LOUD and roughness[known].min() > roughest)

    def _described(self, stretches: Array) -> Array:
        return (features.describe(stretches) - self.centre) / self.scale

    def _weigh(self, windows: Array, sensors: Array) -> WindowEvidence:
        described, known = self._described(windows), features.within(sensors)
        opinions = (
            (_FUSED_SAY, softmax(_FUSED_SHARPNESS * self.fused.scores(observe(windows), sensors))),
            (_LINEAR_SAY, softmax(_LINEAR_SHARPNESS * self.linear.scores(described, sensors))),
            (_FOREST_SAY, self.forest.votes(described, sensors, len(self.prototypes))),
        )
        scores = np.sum([say * np.log(odds + _DOUBT) for say, odds in opinions], axis=(0, 1))
        return WindowEvidence(
            self,
            len(windows),
            scores,
            self._strangeness(described, known).sum(axis=0),
            np.where(known, described, 0).sum(axis=0),
            known * len(windows),
        )

    def _strangeness(self, described: Array, known: Array) -> Array:
        """`(n, labels)`: how far the nearest prototype is, against the label's own scatter."""
        scatter = self.scatter[:, None, known]
        seen, shown = described[:, known] / scatter, self.prototypes[..., known] / scatter
        squares = (shown**2).sum(axis=-1)[:, None] - 2 * seen @ shown.swapaxes(1, 2)
        nearest = shown[np.arange(len(shown))[:, None], squares.argmin(axis=-1)]
        return np.sqrt(np.minimum((seen - nearest) ** 2, _WILDEST**2).mean(axis=-1)).T


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
