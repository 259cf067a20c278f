"""Driving an armature from a recording of four accelerometers, and making such a recording."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Any

from bpy.types import Action, Object

from ..core.arrays import Array
from ..core.errors import WindedError
from ..core.graph import requests
from ..core.progress import Job, part
from ..core.sensors import graph_training, recordings, storage, virtual
from ..core.sensors.reading import accelerations
from ..core.sensors.recognizer import MoveClassifier
from ..core.sensors.reconstruction import reconstruct
from ..core.sensors.stream import find_moves
from ..scene.actions.sources import scene_rate
from ..scene.arguments import full_path, wrong_kind
from ..scene.graph import ground
from ..scene.keying.takes import KeyedMotion, check_new_motion
from ..scene.rigs import check_armature
from ..scene.sampling import figures
from ..scene.sensors import record
from . import handles
from .graph import graph_for
from .graph_motion import key_generated


@dataclass(frozen=True)
class Driven(KeyedMotion):
    """A keyed action that was driven by sensors."""

    moves: list[handles.RecognisedMove]
    """All the moves that were recognised, whether or not the graph could play them."""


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
    """Recognise a recording's moves, and key them as a new action. See `api.drive`."""
    check_new_motion(armature, frame_start, name)
    trained = load_recognizer(recognizer)
    fitted = graph_for(armature, graph, figures.read_figure(armature))
    samples, warnings = _read_recording(recording, rate, trained)
    seconds = len(samples) / recordings.RATE
    requests.check_seconds(seconds)
    prior = graph_training.prior(fitted, trained.labels)
    moves = yield from part(find_moves(trained, samples, prior), 0.1, 0.4)
    playing = reconstruct(fitted, moves, seconds, ground.placement_of(armature), scene_rate())
    made = yield from part(playing, 0.4, 0.6)
    made = replace(made, warnings=warnings + made.warnings)
    keying = key_generated(armature, made, frame_start, name or f"{armature.name}_driven", None)
    motion = yield from part(keying, 0.6, 1.0)
    told = [handles.plain(handles.RecognisedMove, move) for move in moves]
    return Driven(motion.action, motion.warnings, motion.frame_range, told)


def virtual_sensors(armature: Object, action: Action | str | None, rate: float) -> Job[Array]:
    """Simulate four accelerometers on an armature as it plays an action."""
    rate = recordings.checked_rate(rate)
    reading = yield from figures.read_take(check_armature(armature), action, rate)
    return virtual.sense(reading.take)


def load_recognizer(source: object) -> MoveClassifier:
    """Load a recognizer from a file, or from the armature that keeps it."""
    if isinstance(source := handles.inner(source), MoveClassifier):
        return source
    if isinstance(source, Object):
        return record.kept(check_armature(source))
    if isinstance(source, str | os.PathLike):
        return storage.load(full_path(source))
    raise wrong_kind(source, "a recognizer", "train or load one")


def _read_recording(
    recording: Any, rate: float | None, by: MoveClassifier
) -> tuple[Array, list[str]]:
    """Read and resample a recording from samples or files, and return it with warnings."""
    rate, warnings = None if rate is None else recordings.checked_rate(rate), list[str]()
    given = recording if isinstance(recording, list | tuple) else [recording]
    if any(isinstance(item, str | os.PathLike) for item in given[:4]):
        if not all(isinstance(item, str | os.PathLike | None) for item in given):
            raise WindedError("The recording mixes files with other things; give files or samples.")
        recording, rate, warnings = accelerations.read([p and full_path(p) for p in given], rate)
    return recordings.prepared(recording, rate or by.rate), warnings
