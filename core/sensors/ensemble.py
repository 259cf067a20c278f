"""The ensemble: three models that judge each window together, and one that judges a whole move."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Array
from . import features
from .discriminant import Discriminant
from .forest import Forest
from .fused_hmm import FusedModel, observe
from .recordings import LONGEST, bridged, heard, windows_of

PROTOTYPES = 12  # k-means centres of each label, for its phases and styles

# Inverse temperatures, which bring each model's scores to the scale of honest odds.
_FUSED_SHARPNESS = 8.0  # its scores are means over all cues, and so too flat
_LINEAR_SHARPNESS = 0.3  # it takes overlapping features for independent, and so is too sure
# The weight of each model's log-odds in the sum.
_WEIGHTS = {"fused": 0.3, "linear": 0.7, "forest": 1.0, "whole": 0.8}
_DOUBT = 0.01  # added to all odds: no model rules a move out alone, as each can be sure and wrong
_STRANGE = 1.5  # RMS distance in a label's own scatter, beyond which a move is unknown
_WILDEST = 3.0  # the most that one feature adds to that distance, so that none decides alone
_LOUD = 0.5  # m/s² of spread; a quieter rough signal is a sensor at rest, and not noise
_ROUGHER = 0.2  # noise has so much more of `features.texture`'s roughness than the move shown


@dataclass(frozen=True, eq=False)
class WindowEvidence:
    """The scores and features of some windows, kept as sums so that evidence can be added."""

    ensemble: Ensemble
    windows: int
    scores: Array
    strangeness: Array
    vectors: Array
    counts: Array

    def __add__(self, other: WindowEvidence) -> WindowEvidence:
        sums = (getattr(self, f.name) + getattr(other, f.name) for f in fields(self)[1:])
        return WindowEvidence(self.ensemble, *sums)

    def odds(self, log_prior: Array | float = 0.0) -> Array:
        """Compute each label's probability, from the windows' mean score and a prior."""
        return softmax(self.scores / self.windows + log_prior)

    def likeliest(self, odds: Array) -> int | None:
        """Return the label with the best odds, or None if the move is unlike even that one."""
        best = int(odds.argmax())
        return None if self.is_unlike(best) else best

    def is_unlike(self, label: int) -> bool:
        is_far = bool(self.strangeness[label] / self.windows > _STRANGE)
        return is_far or self.ensemble.is_senseless(self.mean_features(), label)

    def mean_features(self) -> Array:
        return self.vectors / np.where(self.counts, self.counts, np.nan)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The trained models, with the features' normalisation and each label's prototypes."""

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
        """Score windows from all over a stretch. Returns None if no sensor is heard in any."""
        groups = heard(windows_of(samples)) & self.sensors
        windows = windows_of(bridged(samples))
        found = [
            self._weigh(windows[(groups == sensors).all(axis=1)], sensors)
            for sensors in np.unique(groups, axis=0)
            if sensors.any()
        ]
        return sum(found[1:], found[0]) if found else None

    def weigh_whole(self, samples: Array) -> Array | float:
        """Score a move's course from start to end, as an addition to each label's log-odds."""
        samples = samples[:LONGEST]
        sensors = heard(samples) & self.sensors
        if not sensors.any():
            return 0.0
        scores = self.whole.scores(self.standardised_features(bridged(samples)[None]), sensors)
        return _WEIGHTS["whole"] * np.log(softmax(_LINEAR_SHARPNESS * scores[0]) + _DOUBT)

    def is_senseless(self, vectors: Array, label: int) -> bool:
        """Tell whether a signal is constant, or noise on every sensor, unlike the label's takes."""
        seen, shown = [vectors, self.prototypes[label].mean(axis=0)] * self.scale + self.centre
        if features.is_frozen(seen):
            return not self.frozen[label]
        loudness, roughness = features.texture(seen)
        known = np.isfinite(loudness)
        roughest = max(features.texture(shown)[1][known].min() + _ROUGHER, 0)
        return bool(loudness[known].min() > _LOUD and roughness[known].min() > roughest)

    def standardised_features(self, stretches: Array) -> Array:
        return (features.describe(stretches) - self.centre) / self.scale

    def _weigh(self, windows: Array, sensors: Array) -> WindowEvidence:
        vectors, known = self.standardised_features(windows), features.within(sensors)
        opinions = {
            "fused": softmax(_FUSED_SHARPNESS * self.fused.scores(observe(windows), sensors)),
            "linear": softmax(_LINEAR_SHARPNESS * self.linear.scores(vectors, sensors)),
            "forest": self.forest.votes(vectors, sensors, len(self.prototypes)),
        }
        logs = [_WEIGHTS[model] * np.log(odds + _DOUBT) for model, odds in opinions.items()]
        scores, strangeness = np.sum(logs, axis=(0, 1)), self._strangeness(vectors, known).sum(0)
        sums = np.where(known, vectors, 0).sum(axis=0)
        return WindowEvidence(self, len(windows), scores, strangeness, sums, known * len(windows))

    def _strangeness(self, vectors: Array, known: Array) -> Array:
        """Measure `(n, labels)` distances to the nearest prototype, in each label's own scatter."""
        scatter = self.scatter[:, None, known]
        seen, shown = vectors[:, known] / scatter, self.prototypes[..., known] / scatter
        squares = (shown**2).sum(axis=-1)[:, None] - 2 * seen @ shown.swapaxes(1, 2)
        nearest = shown[np.arange(len(shown))[:, None], squares.argmin(axis=-1)]
        return np.sqrt(np.minimum((seen - nearest) ** 2, _WILDEST**2).mean(axis=-1)).T


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
