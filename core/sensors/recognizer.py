"""What a trained recognizer knows, and how it names a whole take."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..errors import WindedError
from . import features
from .ensemble import Ensemble, WindowEvidence
from .recordings import checked_rate, prepared

UNKNOWN = "unknown"
_ARMS = np.array([True, True, False, False])


@dataclass(frozen=True, eq=False, repr=False)
class MoveClassifier:
    """A trained recognizer of moves."""

    labels: tuple[str, ...]
    rate: float
    """The sample rate of the training recordings, which others are taken to share."""
    confusion: Array
    """Counts of takes: a row for each label, and a column for each label and then "unknown"."""
    cross_validated: bool
    """Whether the takes in `confusion` were held out. That takes two or more of every move."""
    ensemble: Ensemble
    still: Array
    """Whether each label is a posture, held with next to no motion."""
    patience: Array
    """The seconds that each label may pause for and still be one move."""
    variants: tuple[str, ...]
    variant_labels: Array
    variant_features: Array

    def __repr__(self) -> str:
        return f"<Recognizer of {', '.join(map(str, self.labels))}>"

    def classify(self, recording: ArrayLike, rate: float | None = None) -> str:
        """Name one whole move, or return "unknown" if it is like none that was shown."""
        evidence, odds = self._judge(recording, rate)
        best = evidence.likeliest(odds)
        return UNKNOWN if best is None else self.labels[best]

    def probabilities(self, recording: ArrayLike, rate: float | None = None) -> dict[str, float]:
        """Give each label's probability, assuming that the move is one of them."""
        return dict(zip(self.labels, self._judge(recording, rate)[1].tolist(), strict=True))

    def _judge(self, recording: ArrayLike, rate: float | None) -> tuple[WindowEvidence, Array]:
        samples = prepared(recording, self.rate if rate is None else checked_rate(rate))
        evidence = self.ensemble.weigh(samples)
        if evidence is None:
            raise WindedError(
                "The recording has no steady signal from any sensor that the recognizer was"
                " trained on; check the sensors, and record it again."
            )
        return evidence, evidence.odds(self.ensemble.weigh_whole(samples))


def variant_weights(
    recognizer: MoveClassifier, label: int, evidence: WindowEvidence
) -> list[dict[str, float]]:
    """Weigh a label's variants by their likeness to the move, for the arms and for the legs."""
    own = np.flatnonzero(recognizer.variant_labels == label)
    squares = (recognizer.variant_features[own] - evidence.mean_features()) ** 2
    known = np.isfinite(squares).all(axis=0)
    shares = []
    for limbs in (_ARMS, ~_ARMS):
        telling = known & features.within(limbs)
        weights = (squares[:, telling if telling.any() else known].sum(axis=1) + 1.0) ** -3
        names = (recognizer.variants[variant] for variant in own)
        shares.append(dict(zip(names, (weights / weights.sum()).tolist(), strict=True)))
    return shares
