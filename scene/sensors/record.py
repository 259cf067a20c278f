"""A recognizer and its takes in the .blend, in hidden texts."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.sensors import storage
from ...core.sensors.recognizer import MoveClassifier
from ..properties.rows import Rows
from ..rigs import check_editable
from ..storage.texts import Texts, discard
from .properties import panel_of

_RATE = "winded_rate"
_SAMPLE = np.dtype(("<f4", (4, 3)))


def _samples(content: Any, name: str) -> Array:
    if not isinstance(content, bytes) or len(content) % _SAMPLE.itemsize:
        raise WindedError(f"{name} is damaged; remove it.")
    return np.frombuffer(content, _SAMPLE)


_RECOGNIZERS = Texts(".Recognizer", "The stored recognizer", storage.VERSION, storage.unpack)
_TAKES = Texts(".Sensor Take", "The take", 1, _samples)


def check_can_keep(armature: Object) -> None:
    check_editable(armature, "keep a recognizer or takes")


def keep(armature: Object, recognizer: MoveClassifier | None) -> None:
    """Store a recognizer as the armature's own. None removes it, whichever Winded made it."""
    check_can_keep(armature)
    panel = panel_of(armature)
    if recognizer:
        _RECOGNIZERS.check_not_newer(panel.recognizer)
    text = _RECOGNIZERS.new(storage.pack(recognizer)) if recognizer else None
    old, panel.recognizer = panel.recognizer, text
    discard(old)


def kept(armature: Object) -> MoveClassifier:
    """Return the recognizer that the armature keeps."""
    if (text := panel_of(armature).recognizer) is None:
        raise WindedError(f"'{armature.name}' has no recognizer; train or load one.")
    return _RECOGNIZERS.read(text)


def add_take(armature: Object, label: str, samples: Array, rate: float) -> None:
    check_can_keep(armature)
    row = Rows(panel_of(armature), "takes").add()
    row.label, row.samples = label, _TAKES.new(samples.astype("<f4").tobytes())
    row.samples[_RATE] = rate


def remove_take(armature: Object, index: int) -> None:
    panel = panel_of(armature)
    text = panel.takes[index].samples
    Rows(panel, "takes").remove(index)
    discard(text)


def takes_of(armature: Object, rate: float) -> list[tuple[Array, str]]:
    """Read the armature's takes, each with its label."""
    takes = []
    for number, row in enumerate(panel_of(armature).takes, 1):
        try:
            _TAKES.check_not_newer(row.samples)
            if row.samples is None or row.samples.get(_RATE) != rate:
                raise WindedError("The take is damaged; remove it.")
            takes.append((_TAKES.read(row.samples).astype(float), row.label.strip()))
        except WindedError as error:
            raise WindedError(f"Take {number} ('{row.label}'): {error}") from None
    return takes
