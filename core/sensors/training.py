"""Training a recognizer from labelled recordings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import limits
from ..arrays import Array
from ..errors import WindedError
from ..progress import Job, part
from . import features
from .experts import Experts
from .fitting import fit
from .pauses import motion_spans
from .recognizer import UNKNOWN, MoveClassifier
from .recordings import LONGEST, RATE, bridged, checked_rate, heard, prepared, windows_of

_FOLDS, _FOLD_EFFORT = 3, 0.25
_MOST_PATIENCE, _HABITS_FROM = 2.0, 40


def train(
    recordings: Iterable[ArrayLike],
    labels: Iterable[str],
    *,
    rate: float,
    variants: Iterable[str] | None = None,
    validate: bool = True,
) -> Job[MoveClassifier]:
    """`variants` names each recording's clip. Without `validate`, `confusion` stays empty."""
    rate = checked_rate(rate)
    given, named = _listed(recordings, "recordings"), _listed(labels, "labels")
    clips = named if variants is None else _listed(variants, "variants")
    kinds = _kinds(named, len(given), len(clips))
    takes = [_take(recording, rate, number) for number, recording in enumerate(given, 1)]
    index = np.array([kinds.index(label) for label in named])
    experts = yield from part(fit(takes, index), 0.0, 0.5)
    held_out = validate and bool(np.bincount(index).min() > 1)
    confusion = np.zeros((len(kinds), len(kinds) + 1), int)
    if held_out:
        confusion = yield from part(_cross_validated(takes, index), 0.5, 0.95)
    elif validate:
        confusion = yield from part(_confusion(experts, takes, index), 0.5, 0.95)
    habits = [_habits([takes[n] for n in np.flatnonzero(index == k)]) for k in range(len(kinds))]
    still, patience = map(np.array, zip(*habits, strict=True))
    groups: dict[tuple[str, int], list[Array]] = {}
    for clip, label, take in zip(clips, index, takes, strict=True):
        groups.setdefault((str(clip), label), []).append(take)
    names, owners = zip(*groups, strict=True)
    typical = np.array([_typical(experts, group) for group in groups.values()], "f4")
    return MoveClassifier(
        kinds, rate, confusion, held_out, experts, still, patience, names, np.array(owners), typical
    )


def _listed(values: Any, what: str) -> list[Any]:
    if isinstance(values, str) or not np.iterable(values):
        raise WindedError(f"The {what} are not a list; give one for each take.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _kinds(labels: list[Any], recordings: int, variants: int) -> tuple[str, ...]:
    for count, what in ((len(labels), "labels"), (variants, "variants")):
        if count != recordings:
            raise WindedError(
                f"There are {recordings} recordings and {count} {what}; give one for each."
            )
    if not recordings:
        raise WindedError("There are no recordings; give at least one take of each move.")
    for label in labels:
        if not isinstance(label, str | int) or str(label).strip() in ("", UNKNOWN):
            raise WindedError(f"{label!r} cannot be a label; give each move a name of its own.")
    kinds = tuple(dict.fromkeys(labels))
    limits.check_training(recordings, len(kinds))
    return kinds


def _take(recording: ArrayLike, rate: float, number: int) -> Array:
    take = prepared(recording, rate, f"Recording {number}")
    if not heard(take).any():
        raise WindedError(
            f"Recording {number} has no sensor that is heard for most of it; record it again."
        )
    return take


def _cross_validated(takes: Sequence[Array], labels: Array) -> Job[Array]:
    """A label's takes are held out in runs, since neighbours tend to be by one performer."""
    folds = np.zeros(len(labels), int)
    count = min(_FOLDS, np.bincount(labels).min())
    for label in range(labels.max() + 1):
        own = labels == label
        folds[own] = np.arange(own.sum()) * count // own.sum()
    confusions = []
    for fold in range(count):
        shown, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        start, middle, end = (fold + np.array([0, 0.7, 1])) / count
        fitting = fit([takes[n] for n in shown], labels[shown], _FOLD_EFFORT)
        experts = yield from part(fitting, start, middle)
        scoring = _confusion(experts, [takes[n] for n in held], labels[held])
        confusions.append((yield from part(scoring, middle, end)))
    return np.sum(confusions, axis=0)


def _confusion(experts: Experts, takes: Sequence[Array], labels: Array) -> Job[Array]:
    counts = np.zeros((labels.max() + 1, labels.max() + 2), int)
    for done, (take, label) in enumerate(zip(takes, labels, strict=True)):
        yield done / len(takes)
        evidence = experts.weigh(take)
        best = evidence.likeliest(evidence.odds(experts.weigh_whole(take))) if evidence else None
        counts[label, -1 if best is None else best] += 1
    return counts


def _habits(takes: list[Array]) -> tuple[bool, float]:
    """Whether a move is a still posture, and the longest pause within it, if it tends to pause."""
    moving, gaps = [], []
    for take in takes[:: -(-len(takes) // _HABITS_FROM)]:
        spans = motion_spans(take[:LONGEST])
        moving.append(np.diff(spans).sum() / len(take[:LONGEST]))
        gaps.append((spans[1:, 0] - spans[:-1, 1]).max(initial=0) / RATE)
    pauses = np.count_nonzero(gaps) >= len(gaps) / 10
    patience = min(max(gaps) + 0.3, _MOST_PATIENCE) if pauses else 0.0
    return bool(np.median(moving) < 0.2), float(patience)


def _typical(experts: Experts, takes: list[Array]) -> Array:
    windows = np.concatenate([windows_of(bridged(take), 200 // len(takes) + 1) for take in takes])
    described = (features.describe(windows) - experts.centre) / experts.scale
    return np.nansum(described, axis=0) / np.maximum(np.isfinite(described).sum(axis=0), 1)
