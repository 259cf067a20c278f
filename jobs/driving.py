"""Driving an armature from a recording of four accelerometers, and making such a recording."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Action, Object

from ..core.arrays import Array, Z
from ..core.errors import WindedError
from ..core.graph import requests
from ..core.graph.model import Graph
from ..core.progress import Job, part
from ..core.sensors import lessons, recordings, storage, virtual
from ..core.sensors.reading import accelerations
from ..core.sensors.recognizer import MoveClassifier
from ..core.sensors.reconstruction import reconstruct
from ..core.sensors.segments import DetectedMove
from ..core.sensors.stream import Stream
from ..scene.actions.sources import scene_rate
from ..scene.arguments import full_path, wrong_kind
from ..scene.graph import clips, ground
from ..scene.io.armatures import FIRST_FRAME
from ..scene.keying.takes import KeyedMotion, check_new_motion, key_take, publish_take
from ..scene.rigs import check_armature
from ..scene.sampling import figures
from ..scene.sensors import record
from . import handles
from .graph import graph_for

_BLOCK = round(recordings.RATE)


@dataclass(frozen=True)
class Driven(KeyedMotion):
    moves: list[handles.RecognisedMove]
    """All that were recognised, whether or not the graph could play them."""


def drive(
    armature: Object,
    recognizer: object,
    recording: Any,
    *,
    rate: float | None = None,
    graph: object = None,
    frame_start: float | None = None,
    name: str | None = None,
) -> Job[Driven]:
    check_new_motion(armature, frame_start, name)
    trained = load_recognizer(recognizer)
    fitted = graph_for(armature, graph, figures.read_figure(armature))
    samples, warnings = _prepared(recording, rate, trained)
    seconds = len(samples) / recordings.RATE
    requests.check_seconds(seconds)
    moves = yield from part(_recognised(trained, samples, fitted), 0.1, 0.4)
    playing = reconstruct(fitted, moves, seconds, ground.placement_of(armature), scene_rate())
    made = yield from part(playing, 0.4, 0.6)
    take = replace(made.take, root=made.take.root + figures.floor_of(armature) * Z)
    first = FIRST_FRAME if frame_start is None else frame_start
    draft = yield from part(key_take(armature, take, first), 0.6, 1.0)
    motion = publish_take(
        armature,
        draft,
        name or f"{armature.name}_driven",
        markers=[(title, time) for time, title in made.markers],
        recipe={clips.GENERATED: True},
        warnings=warnings + made.warnings,
    )
    told = [handles.plain(handles.RecognisedMove, move) for move in moves]
    return Driven(motion.action, motion.warnings, motion.frame_range, told)


def virtual_sensors(armature: Object, action: Action | str | None, rate: float) -> Job[Array]:
    rate = recordings.checked_rate(rate)
    reading = yield from figures.read_take(check_armature(armature), action, rate)
    return virtual.sense(reading.take)


def load_recognizer(source: object) -> MoveClassifier:
    """From a file, or from the armature that keeps it."""
    if isinstance(source := handles.inner(source), MoveClassifier):
        return source
    if isinstance(source, Object):
        return record.kept(check_armature(source))
    if isinstance(source, str | os.PathLike):
        return storage.load(full_path(source))
    raise wrong_kind(source, "a recognizer", "train or load one")


def _prepared(recording: Any, rate: float | None, by: MoveClassifier) -> tuple[Array, list[str]]:
    """From samples, or from one or several files."""
    rate, warnings = None if rate is None else recordings.checked_rate(rate), list[str]()
    given = recording if isinstance(recording, list | tuple) else [recording]
    if any(isinstance(item, str | os.PathLike) for item in given[:4]):
        if not all(isinstance(item, str | os.PathLike | None) for item in given):
            raise WindedError("The recording mixes files with other things; give files or samples.")
        recording, rate, warnings = accelerations.read([p and full_path(p) for p in given], rate)
    return recordings.prepared(recording, rate or by.rate), warnings


def _recognised(
    recognizer: MoveClassifier, samples: Array, graph: Graph
) -> Job[list[DetectedMove]]:
    stream = Stream(recognizer, recordings.RATE, lessons.prior(graph, recognizer.labels))
    news = []
    for start in range(0, len(samples), _BLOCK):
        news += stream.push(samples[start : start + _BLOCK])
        yield start / len(samples)
    return [move for move in news + stream.flush() if move.end is not None]
