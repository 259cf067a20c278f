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
from . import augmenting, features, forest
from .discriminant import Discriminant
from .ensemble import PROTOTYPES, Ensemble
from .fused_hmm import CUES, FusedModel, observe
from .pauses import motion_spans
from .recognizer import UNKNOWN, MoveClassifier
from .recordings import LONGEST, RATE, WINDOW, bridged, checked_rate, heard, prepared, windows_of

_FOLDS = 3  # of cross-validation; each is a training of its own
_FOLD_EFFORT = 0.25  # a fold's share of the examples, so that scoring takes less than training
_MOST_PATIENCE = 2.0  # seconds; a longer pause ends any move
_HABITS_FROM = 40  # takes of a label at most, since finding pauses goes sample by sample

_WINDOWS = 600  # augmented examples of each label, which bounds the training time
_WHOLES = 160  # the same for whole moves, which cost more to describe
_FULLY_SHOWN_LABELS = 24  # with more labels each gets fewer examples, to keep the time down


def train(
    recordings: Iterable[ArrayLike],
    labels: Iterable[str],
    *,
    rate: float,
    variants: Iterable[str] | None = None,
    validate: bool = True,
) -> Job[MoveClassifier]:
    """Train a recognizer on recordings of one move each.

    `variants` names each recording's clip. Without `validate`, `confusion` stays empty.
    """
    rate = checked_rate(rate)
    given, named = _listed(recordings, "recordings"), _listed(labels, "labels")
    clips = named if variants is None else _listed(variants, "variants")
    kinds = _kinds(named, len(given), len(clips))
    takes = [_checked_take(recording, rate, number) for number, recording in enumerate(given, 1)]
    index = np.array([kinds.index(label) for label in named])
    ensemble = yield from part(_fit(takes, index), 0.0, 0.5)
    held_out = validate and bool(np.bincount(index).min() > 1)
    confusion = np.zeros((len(kinds), len(kinds) + 1), int)
    if held_out:
        confusion = yield from part(_cross_validate(takes, index), 0.5, 0.95)
    elif validate:
        confusion = yield from part(_confusion(ensemble, takes, index), 0.5, 0.95)
    habits = [_habits([takes[n] for n in np.flatnonzero(index == k)]) for k in range(len(kinds))]
    still, patience = map(np.array, zip(*habits, strict=True))
    groups: dict[tuple[str, int], list[Array]] = {}
    for clip, label, take in zip(clips, index, takes, strict=True):
        groups.setdefault((str(clip), label), []).append(take)
    names, owners = zip(*groups, strict=True)
    typical = np.array([_mean_features(ensemble, group) for group in groups.values()], "f4")
    by_variant = names, np.array(owners), typical
    return MoveClassifier(kinds, rate, confusion, held_out, ensemble, still, patience, *by_variant)


def _listed(values: Any, what: str) -> list[Any]:
    if isinstance(values, str) or not np.iterable(values):
        raise WindedError(f"The {what} are not a list; give one for each take.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _kinds(labels: list[Any], recordings: int, variants: int) -> tuple[str, ...]:
    """Check the labels, and return the distinct ones in order of appearance."""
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


def _checked_take(recording: ArrayLike, rate: float, number: int) -> Array:
    take = prepared(recording, rate, f"Recording {number}")
    if not heard(take).any():
        raise WindedError(
            f"Recording {number} has no sensor that is heard for most of it; record it again."
        )
    return take


def _cross_validate(takes: Sequence[Array], labels: Array) -> Job[Array]:
    """Count the confusions among held-out takes.

    A label's takes are held out in runs, since neighbours tend to be by one performer.
    """
    folds = np.zeros(len(labels), int)
    count = min(_FOLDS, np.bincount(labels).min())
    for label in range(labels.max() + 1):
        own = labels == label
        folds[own] = np.arange(own.sum()) * count // own.sum()
    confusions = []
    for fold in range(count):
        shown, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        start, middle, end = (fold + np.array([0, 0.7, 1])) / count
        fitting = _fit([takes[n] for n in shown], labels[shown], _FOLD_EFFORT)
        ensemble = yield from part(fitting, start, middle)
        scoring = _confusion(ensemble, [takes[n] for n in held], labels[held])
        confusions.append((yield from part(scoring, middle, end)))
    return np.sum(confusions, axis=0)


def _confusion(ensemble: Ensemble, takes: Sequence[Array], labels: Array) -> Job[Array]:
    counts = np.zeros((labels.max() + 1, labels.max() + 2), int)
    for done, (take, label) in enumerate(zip(takes, labels, strict=True)):
        yield done / len(takes)
        evidence = ensemble.weigh(take)
        best = evidence.likeliest(evidence.odds(ensemble.weigh_whole(take))) if evidence else None
        counts[label, -1 if best is None else best] += 1
    return counts


def _habits(takes: list[Array]) -> tuple[bool, float]:
    """Tell whether a move is a still posture, and how many seconds it may pause for."""
    moving, gaps = [], []
    for take in takes[:: -(-len(takes) // _HABITS_FROM)]:
        spans = motion_spans(take[:LONGEST])
        moving.append(np.diff(spans).sum() / len(take[:LONGEST]))
        gaps.append((spans[1:, 0] - spans[:-1, 1]).max(initial=0) / RATE)
    pauses = np.count_nonzero(gaps) >= len(gaps) / 10
    patience = min(max(gaps) + 0.3, _MOST_PATIENCE) if pauses else 0.0
    return bool(np.median(moving) < 0.2), float(patience)


def _mean_features(ensemble: Ensemble, takes: list[Array]) -> Array:
    """Average the standardised features of one variant's takes."""
    windows = np.concatenate([windows_of(bridged(take), 200 // len(takes) + 1) for take in takes])
    vectors = ensemble.standardised_features(windows)
    return np.nansum(vectors, axis=0) / np.maximum(np.isfinite(vectors).sum(axis=0), 1)


def _fit(takes: Sequence[Array], labels: Array, effort: float = 1.0) -> Job[Ensemble]:
    """Train the ensemble. Every label gets as many examples as any other, whatever its takes."""
    random, kinds = np.random.default_rng(0), labels.max() + 1
    effort *= min(1.0, max(_FULLY_SHOWN_LABELS / kinds, 0.25))
    windows, observed, wholes, window_labels, whole_labels = [], [], [], [], []
    sensors, frozen = np.zeros(4, bool), np.zeros(kinds, bool)
    for done, (take, label) in enumerate(zip(takes, labels, strict=True)):
        yield 0.4 * done / len(takes)
        share = effort / (labels == label).sum()
        sensors |= (present := heard(take))
        take = np.where(present[:, None], bridged(take), np.nan)
        frozen[label] |= features.is_frozen(features.describe(take[None, :LONGEST])[0])
        varied = augmenting.windows(take, int(np.ceil(_WINDOWS * share)), WINDOW, random)
        windows.append(features.describe(varied))
        observed.append(observe(varied))
        window_labels += [label] * len(varied)
        # Wholes made together are of one length, so a lone take is varied in several lots.
        for lot in np.array_split(range(int(np.ceil(_WHOLES * share))), 1 + int(8 * share)):
            wholes.append(features.describe(augmenting.wholes(take, len(lot), random)))
            whole_labels += [label] * len(lot)
    kind, whole_kind = np.array(window_labels), np.array(whole_labels)
    vectors = _impute(np.concatenate(windows), kind, random)
    centre, scale = vectors.mean(axis=0), vectors.std(axis=0) + np.float32(0.02)
    vectors = (vectors - centre) / scale
    entire = (_impute(np.concatenate(wholes), whole_kind, random) - centre) / scale
    cues = np.concatenate(observed)
    cues = _impute(cues.reshape(len(cues), -1), kind, random).reshape(len(cues), -1, 4 * CUES)
    fused = FusedModel.fit(cues, kind, random)
    yield 0.5
    linear = Discriminant.fit(vectors, kind, random)
    yield 0.6
    whole = Discriminant.fit(entire, whole_kind, random)
    trees = yield from part(forest.grow(vectors, kind, random), 0.7, 1.0)
    clusters = [_k_means(vectors[kind == label], random) for label in range(kinds)]
    prototypes, scatter = (np.array(each, "f4") for each in zip(*clusters, strict=True))
    # What one move happens to hold steady in a few takes, another performer may not.
    scatter = np.sqrt((scatter + scatter.mean(axis=0)) / 2 + np.float32(0.01))
    models = fused, linear, trees, whole
    return Ensemble(sensors, centre, scale, *models, prototypes, scatter, frozen)


def _impute(examples: Array, labels: Array, random: np.random.Generator) -> Array:
    """Impute a lost sensor's features from another example, of the same move if any has them."""
    lacking = np.isnan(examples)
    for column in np.flatnonzero(lacking.any(axis=0)):
        lacks, values = lacking[:, column], examples[:, column]
        for label in np.unique(labels[lacks]):
            alike = labels == label
            donors = values[~lacks & alike] if (~lacks & alike).any() else values[~lacks]
            count = (lacks & alike).sum()
            values[lacks & alike] = random.choice(donors, count) if len(donors) else 0
    return examples


def _k_means(examples: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """Find prototypes by k-means, and each feature's variance about them."""
    centres = examples[random.choice(len(examples), PROTOTYPES, replace=False)]
    for _ in range(6):
        nearest = ((centres**2).sum(axis=1) - 2 * examples @ centres.T).argmin(axis=1)
        members = nearest == np.arange(PROTOTYPES)[:, None]
        centres = (members @ examples + centres) / (members.sum(axis=1, keepdims=True) + 1)
    return centres, ((examples - centres[nearest]) ** 2).mean(axis=0)
