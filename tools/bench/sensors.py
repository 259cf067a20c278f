"""The recognizer on MHAD and DSADS, leaving one subject out at a time, and driving by it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from winded.core.progress import finish
from winded.core.sensors import training
from winded.core.sensors.recognizer import UNKNOWN, MoveClassifier
from winded.core.sensors.stream import DetectedMove

from . import datasets, imu_streams, plain_hmms
from .datasets import RATE, LabelledTake
from .imu_streams import POSTURES, live, splice
from .recorded import recorded
from .tables import BenchRun, BenchTable, Measure, Rows, by_measure, listing

LAST_DEVELOPMENT_SUBJECT = {"MHAD": 4, "DSADS": 3}
"""The method was designed on the scores of the subjects up to these, and of no others."""
_TOUR = 40  # moves in a stream with pauses
_UNBROKEN = 12  # moves in a stream without
_SUBSETS = 3  # one performer's moves are trained a third at a time, so that most are never shown
_TRAINING_TAKES = 2  # of each move by that performer; the rest are for testing

Scores = dict[str, list[Any]]
"""Each measure's values, one for each take, move or boundary."""


def _percent(name: str, **goal: float) -> Measure:
    return Measure(name, " %", ".1f", **goal)


_MEASURES = {
    "right": _percent("Whole takes named rightly"),
    "fused": _percent("By the paper's discrete fused HMM"),
    "gaussian": _percent("By a Gaussian HMM"),
    "cost of a loss": Measure("Points that losing one sensor costs", form=".1f", most=8),
    "cost of haste": Measure("Points that the first decision costs", form=".1f", most=5),
    "delay": Measure("Its median delay from the move's start", " s", most=1.6),
    "unknown": _percent("Known moves called unknown"),
    "never shown": _percent("Moves never shown, called unknown"),
    "one right": _percent("Trained by one performer: their moves named rightly"),
    "one never shown": _percent("Their moves never shown, called unknown"),
    "paused found": _percent("Streams with pauses: boundaries found within 0.4 s", least=90),
    "paused false": _percent("Reported boundaries that are false", most=10),
    "at first": _percent("Moves named rightly at first"),
    "at first, guided": _percent("The same, with the graph's prior"),
    "at last": _percent("Moves named rightly in the end"),
    "at last, guided": _percent("The same, with the graph's prior"),
    "speed": Measure("Faster than the stream plays, by CPU time", "×", ".0f", least=50),
    "unbroken found": _percent("Streams without pauses: boundaries found"),
    "unbroken false": _percent("Reported boundaries that are false"),
}
_SETS = {"MHAD": (datasets.mhad, 87), "DSADS": (datasets.dsads, 81)}
"""How each is read, and the goal for its whole takes."""


def recognising(run: BenchRun) -> Rows:
    cases, whole = {}, []
    for name, (read, goal) in _SETS.items():
        takes = read(run.needs("imu", name.lower()).parent)
        subjects = sorted({take.subject for take in takes})
        if run.is_quick:
            takes, subjects = [t for t in takes if t.subject in subjects[-2:]], subjects[-1:]
        folds = {subject: fold(takes, subject) for subject in subjects}
        untouched = [folds[n] for n in subjects if n > LAST_DEVELOPMENT_SUBJECT[name]]
        for label, own in (("untouched", untouched), ("all", list(folds.values()))):
            cases[f"{name}, {label} {len(own)}"] = values = _pooled(own)
            whole.append(replace(_MEASURES["right"], least=goal).cell(values[0]))
    rows = by_measure("Subjects", list(_MEASURES.values()), cases)
    rows[1][1:] = [*whole, ", ".join(f"≥ {goal} %" for _, goal in _SETS.values())]
    return rows


def _pooled(folds: Sequence[Scores]) -> list[float]:
    joined = {name: np.concatenate([fold[name] for fold in folds]) for name in folds[0]}
    found = {name: 100 * values.mean() for name, values in joined.items()}
    found |= {name: np.median(joined[name]) for name in ("delay", "speed")}
    found["cost of a loss"] = found["right"] - found["one lost"]
    found["cost of haste"] = found["right"] - found["first decision"]
    return [found[name] for name in _MEASURES]


def driving(run: BenchRun) -> Rows:
    found = recorded(run, "sensors/test_sensor_driving.py")
    right, commonest = found.one("frames right")
    return listing(
        Measure("Frames in the right state", " %", ".0f").row(
            100 * right, f"Always the commonest state, {100 * commonest:.0f} %"
        ),
        Measure("The hardest acceleration of a joint at a join", "×", most=1).row(
            found.all("acceleration at a join").max(), "That joint's in the clips blended there"
        ),
    )


def fold(takes: Sequence[LabelledTake], subject: int) -> Scores:
    """Score one fold of leave-one-subject-out cross-validation."""
    shown = [take for take in takes if take.subject != subject]
    held = [take for take in takes if take.subject == subject]
    recognizer = trained(shown)
    return {
        **whole_takes(recognizer, held),
        **_peers(recognizer.labels, shown, held),
        **early(recognizer, held),
        **streams(recognizer, held),
        **_never_shown(recognizer.labels[subject % 3 :: 3], shown, held),
        **one_performer(held),
    }


def trained(takes: Sequence[LabelledTake]) -> MoveClassifier:
    """Train a recognizer as `train_recognizer` does, but without its confusion matrix."""
    recordings, labels = [take.samples for take in takes], [take.label for take in takes]
    return finish(training.train(recordings, labels, rate=RATE, validate=False))


def whole_takes(recognizer: MoveClassifier, takes: Sequence[LabelledTake]) -> Scores:
    answers = np.array([recognizer.classify(take.samples) for take in takes])
    return {
        "right": list(answers == [take.label for take in takes]),
        "unknown": list(answers == UNKNOWN),
        "one lost": [
            recognizer.classify(np.where(lost, np.nan, take.samples)) == take.label
            for take in takes
            for lost in np.eye(4, dtype=bool)[..., None]
        ],
    }


def early(recognizer: MoveClassifier, takes: Sequence[LabelledTake]) -> Scores:
    """Score only the first announcement for each take, streamed alone."""
    right, delays = [], []
    for take in takes:
        move = next(imu_streams.announced(recognizer, take.samples), None)
        start = 0 if take.label in POSTURES else imu_streams.motion_in(take.samples)[0] / RATE
        right.append(move is not None and move.label == take.label)
        delays.append(move.decided - start if move else np.inf)
    return {"first decision": right, "delay": delays}


def streams(recognizer: MoveClassifier, takes: Sequence[LabelledTake]) -> Scores:
    random = np.random.default_rng(takes[0].subject)
    moving = [take for take in takes if take.label not in POSTURES]
    walk, graph = imu_streams.tour(moving, recognizer.labels, random, _TOUR)
    paused = splice(walk, imu_streams.rests_of(takes), random)
    unbroken = splice(walk[:_UNBROKEN], [], random)
    began = time.process_time()
    firsts, finals = live(recognizer, paused.samples)
    speed = len(paused.samples) / RATE / (time.process_time() - began)
    guided = live(recognizer, paused.samples, graph)
    scores: Scores = {}
    _, unpaused = live(recognizer, unbroken.samples)
    for name, stream, moves in (("paused", paused, finals), ("unbroken", unbroken, unpaused)):
        matches = stream.matches(moves)
        scores[f"{name} found"] = list(matches.any(axis=0).ravel())
        scores[f"{name} false"] = list(~matches.any(axis=1).ravel())

    def right(moves: list[DetectedMove]) -> list[bool]:
        pairs = zip(paused.covering(moves), paused.labels, strict=True)
        return [move is not None and move.label == label for move, label in pairs]

    return scores | {
        "at first": right(firsts),
        "at first, guided": right(guided[0]),
        "at last": right(finals),
        "at last, guided": right(guided[1]),
        "speed": [speed],
    }


def one_performer(takes: Sequence[LabelledTake]) -> Scores:
    """Train on a subject's first two takes of a third of the moves, and test on the rest."""
    labels = list(dict.fromkeys(take.label for take in takes))
    groups = [[take for take in takes if take.label == label] for label in labels]
    right, refused = [], []
    for lot in range(_SUBSETS):
        recognizer = trained([t for own in groups[lot::_SUBSETS] for t in own[:_TRAINING_TAKES]])
        for take in (take for group in groups for take in group[_TRAINING_TAKES:]):
            answer = recognizer.classify(take.samples)
            if take.label in recognizer.labels:
                right.append(answer == take.label)
            else:
                refused.append(answer == UNKNOWN)
    return {"one right": right, "one never shown": refused}


def _peers(
    labels: Sequence[str], shown: Sequence[LabelledTake], held: Sequence[LabelledTake]
) -> Scores:
    groups = [[take.samples for take in shown if take.label == label] for label in labels]
    truth, takes = [labels.index(take.label) for take in held], [take.samples for take in held]
    return {
        name: list(peer(groups)(takes).argmax(axis=0) == truth)
        for name, peer in (("fused", plain_hmms.fused), ("gaussian", plain_hmms.gaussian))
    }


def _never_shown(
    hidden: Sequence[str], shown: Sequence[LabelledTake], held: Sequence[LabelledTake]
) -> Scores:
    recognizer = trained([take for take in shown if take.label not in hidden])
    strangers = [take.samples for take in held if take.label in hidden]
    return {"never shown": [recognizer.classify(s) == UNKNOWN for s in strangers]}


TABLES = [
    BenchTable("Recognising moves", recognising, minutes=5),
    BenchTable("Driving from sensors", driving),
]
