"""The `sensors` commands: train a recognizer of moves, or run one on recordings."""

from __future__ import annotations

import glob
import json
from argparse import Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core import files
from ...core.arrays import Array
from ...core.errors import UsageError, WindedError
from ...core.progress import finish
from ...core.sensors import storage, training
from ...core.sensors.placement import limbs_named
from ...core.sensors.reading import accelerations, phones
from ...core.sensors.reading.index import read_index
from ...core.sensors.recognizer import UNKNOWN, MoveClassifier
from ...core.sensors.recordings import checked_rate
from ...core.sensors.stream import moves_in
from ..sensor_takes import read_all
from .shared import check_output, checking_usage, done, tell, warn

_REPORT_VERSION = 1
_MOST_FOLDS = 12  # each fold of the cross-validation trains a whole recognizer


def run(options: Namespace) -> int:
    if options.rate is not None:
        with checking_usage():
            checked_rate(options.rate)
    if options.task == "train":
        print(_train(options))
        return done(options.output)
    results = _recognize(options)
    if options.json:
        header = {"format": "winded-recognition", "version": _REPORT_VERSION}
        print(json.dumps(header | {"recordings": results}, indent=2))
    else:
        print(*map(_describe, results), sep="", end="")
    return 1 if any(result["error"] for result in results) else 0


def _train(options: Namespace) -> str:
    """Train and save a recognizer, and return its confusion matrix as text."""
    output = files.expanded(options.output)
    if output.suffix.lower() in phones.SUFFIXES:
        raise UsageError(f"'{output}' names a recording; end it in {storage.SUFFIX}.")
    check_output(output, [options.index], overwrite=options.overwrite)
    entries = read_index(options.index)
    check_output(output, {path for entry in entries for path in entry.paths}, overwrite=True)
    recordings, rate, warnings = read_all(entries, options.rate)
    warn(warnings)
    labels = [entry.label for entry in entries]
    subjects = list(dict.fromkeys(entry.subject for entry in entries))
    tell(f"Training on {len(entries)} recordings of {len(set(labels))} moves")
    recognizer = finish(training.train(recordings, labels, rate=rate, validate=len(subjects) < 2))
    method = "on held-out takes" if recognizer.cross_validated else "on the training takes"
    if len(subjects) > 1:
        folds = np.array([subjects.index(entry.subject) % _MOST_FOLDS for entry in entries])
        confusion = _cross_validate(folds, recordings, labels, recognizer)
        recognizer = replace(recognizer, confusion=confusion, cross_validated=True)
        left_out = "one subject" if len(subjects) <= _MOST_FOLDS else "a few subjects"
        method = f"leaving out {left_out} at a time"
    storage.save(recognizer, output)
    return _format_confusion(recognizer, method)


def _recognize(options: Namespace) -> list[dict[str, Any]]:
    """Return a result for each recording. One that fails stops no other."""
    recognizer = storage.load(options.model)
    rate = options.rate or recognizer.rate
    results = []
    found = [path for given in options.recordings for path in _expand_pattern(given)]
    for paths in _group_by_recording(found, rate):
        name = " + ".join(paths)
        result: dict[str, Any] = {"recording": name, "label": None, "error": None, "warnings": []}
        try:
            recording, own_rate, result["warnings"] = accelerations.read(paths, rate)
            result |= _classify(recognizer, recording, own_rate)
        except WindedError as error:
            result["error"] = str(error)
        warn(result["warnings"])
        if result["error"]:
            tell(f"winded: error: {name}: {result['error']}")
        results.append(result)
    return results


def _describe(result: dict[str, Any]) -> str:
    def named(move: dict[str, Any]) -> str:
        return UNKNOWN if move["label"] == UNKNOWN else "{label} ({probability:.0%})".format(**move)

    if result["error"]:
        return ""
    moves = [f"  {m['start']:7.2f} to {m['end']:7.2f} s  {named(m)}\n" for m in result["moves"]]
    return f"{result['recording']}: {named(result)}\n" + "".join(moves)


def _cross_validate(
    folds: Array, recordings: list[Array], labels: list[str], whole: MoveClassifier
) -> Array:
    """Count the confusion matrix, leaving out one fold of subjects at a time."""
    answers = [*whole.labels, UNKNOWN]
    counts = np.zeros((len(whole.labels), len(answers)), int)
    for fold in range(folds.max() + 1):
        tell(f"[{fold + 1}/{folds.max() + 1}] Testing on those left out")
        shown = np.flatnonzero(folds != fold)
        lessons = [recordings[i] for i in shown], [labels[i] for i in shown]
        recognizer = finish(training.train(*lessons, rate=whole.rate, validate=False))
        for held in np.flatnonzero(folds == fold):
            answer = UNKNOWN
            with suppress(WindedError):  # this subject wore none of the others' sensors
                answer = recognizer.classify(recordings[held])
            counts[answers.index(labels[held]), answers.index(answer)] += 1
    return counts


def _format_confusion(recognizer: MoveClassifier, method: str) -> str:
    """Format the confusion matrix, with numbered columns, since names would be too wide."""
    counts = recognizer.confusion
    names = [f"{number:>2} {label}" for number, label in enumerate(recognizer.labels, 1)]
    rows = [("done \\ recognised", [*range(1, len(names) + 1), "?"])]
    rows += [(name, [n or "." for n in row]) for name, row in zip(names, counts, strict=True)]
    left, width = max(len(name) for name, _ in rows), max(len(str(counts.max())), 2) + 2
    lines = [name.ljust(left) + "".join(f"{n:>{width}}" for n in row) for name, row in rows]
    right, total = np.trace(counts), counts.sum()
    return "\n".join([*lines, f"{right} of {total} right ({right / total:.1%}), {method}"])


def _expand_pattern(given: str) -> list[str]:
    """Expand `*` and `?`, as Windows does not. What does not exist is kept, to fail later."""
    path = str(files.expanded(given))
    return [given] if glob.glob(glob.escape(path)) else sorted(glob.glob(path)) or [given]  # noqa: PTH207


def _group_by_recording(paths: list[str], rate: float) -> list[list[str]]:
    """Group files that are each named for one limb into one recording."""
    if len(paths) > 1 and None not in limbs_named([Path(path).stem for path in paths]):
        with suppress(WindedError):
            accelerations.read(paths, rate)
            return [paths]
    return [[path] for path in paths]


def _classify(recognizer: MoveClassifier, recording: Array, rate: float) -> dict[str, Any]:
    label = recognizer.classify(recording, rate)
    odds = {name: round(p, 4) for name, p in recognizer.probabilities(recording, rate).items()}
    moves = [
        {
            "label": move.label,
            "probability": None if move.label == UNKNOWN else round(move.probability, 4),
            **{key: round(getattr(move, key), 3) for key in ("start", "decided", "end")},
        }
        for move in moves_in(recognizer, recording, rate)
    ]
    return {"label": label, "probability": odds.get(label), "probabilities": odds, "moves": moves}
