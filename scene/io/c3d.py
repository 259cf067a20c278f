"""Marker recordings as armatures, with their force plates kept on the action."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from bpy.types import Action, Object

from ...core.formats.c3d_plates import ForcePlate
from ...core.formats.c3d_trial import read_trial
from ...core.formats.marker_maps import GivenMap
from ..actions.sources import scene_rate, set_scene_rate
from ..storage.notes import newer
from .armatures import build_armature
from .origins import Origin, write_origin

VERSION = 1
_PLATES = "winded_force_plates"
_ARRAYS = ("corners", "force", "moment")


def import_c3d(
    file: Path,
    adopt_rate: bool,
    *,
    marker_map: GivenMap = None,
    unit: float | None = None,
    up_axis: str = "auto",
) -> Object:
    """Fit an armature to a C3D or TRC file's markers or segments, and add it to the scene.

    `unit` is the metres in one of the file's units. It and `up_axis` overrule the file.
    """
    trial = read_trial(file, marker_map, unit, up_axis)
    clip, warnings = trial.clip, list(trial.clip.warnings)
    if adopt_rate:
        set_scene_rate(clip.rate)
    if abs(scene_rate() / clip.rate - 1) > 1e-4:
        warnings.append(
            f"The file is at {clip.rate:g} Hz and the scene at {scene_rate():.5g} fps; the clip"
            " keeps its duration and every sample."
        )
    # Not `add_clip`, whose guess at the size would overrule `unit` and part feet from plates.
    armature = build_armature(clip, file.stem)
    origin = Origin(
        file.suffix.lower(), clip.rate, trial.up_axis, unit=trial.unit, warnings=warnings
    )
    write_origin(armature, origin)
    if trial.plates:
        _write_force_plates(armature.animation_data.action, trial.plates)
    return armature


def read_force_plates(action: Action) -> list[ForcePlate]:
    """Read an action's force plates, in the armature's space and from its first key on."""
    try:
        stored = action[_PLATES]
        if stored["version"] <= VERSION:
            return [
                ForcePlate(plate["rate"], *(np.array(plate[n]).reshape(-1, 3) for n in _ARRAYS))
                for plate in stored["plates"]
            ]
    except (KeyError, ValueError, TypeError):
        return []  # it has none, or they were edited by hand
    raise newer(f"'{action.name}'")


def _write_force_plates(action: Action, plates: tuple[ForcePlate, ...]) -> None:
    stored = [
        {"rate": plate.rate} | {name: getattr(plate, name).ravel() for name in _ARRAYS}
        for plate in plates
    ]
    action[_PLATES] = {"version": VERSION, "plates": stored}
