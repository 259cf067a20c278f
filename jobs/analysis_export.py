"""Write a bake's angles, torques, compartments and ground forces, for a spreadsheet or OpenSim."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..core import files, ledger
from ..core.arrays import Array
from ..core.errors import WindedError, listing
from ..core.fatigue.solve import gait_lab
from ..core.formats import opensim
from ..core.formats.series import write_table
from ..scene.drawing import images

_HEAD_BYTES = 160  # enough of a file's start to tell that it is one of Winded's
_TABLES = (".csv", ".mot", ".sto")
SUFFIXES = (*_TABLES, *images.SUFFIXES)


def checked(path: files.StrPath, suffixes: tuple[str, ...] = SUFFIXES) -> Path:
    """Return the expanded path, if its suffix is one that an analysis can be written as."""
    file = files.expanded(path)
    if file.suffix.lower() not in suffixes:
        raise WindedError(
            f"An analysis cannot be written as '{file.name}'; end it in one of {listing(suffixes)}."
        )
    return file


def export(
    report: gait_lab.GaitLabReport, path: files.StrPath, frames: Array | None = None
) -> list[Path]:
    """Write the analysis, and return its files: `path`, and for OpenSim four more beside it.

    `frames` are the scene's, one for each sample of the source. Without them a CSV counts from 0.
    """
    file = checked(path, _TABLES)
    if file.suffix.lower() != ".csv":
        return _write_opensim(report, file)
    times, columns = report.motion.times, report.columns()
    frames = np.arange(len(times)) if frames is None else frames
    write_table(file, frames, times, columns, np.column_stack(list(columns.values())))
    return [file]


def _write_opensim(report: gait_lab.GaitLabReport, file: Path) -> list[Path]:
    times = report.motion.times
    pelvis = opensim.pelvis_coordinates(report.motion, report.body.physique.height)
    angles = pelvis | {name: v for name, v in report.angles.items() if name not in pelvis}
    with files.replacing(file) as scratch:
        torques, fatigue, ground = (
            scratch.with_name(f"{file.stem}_{ending}")
            for ending in ("torques.sto", "fatigue.sto", "ground.mot")
        )
        opensim.write_storage(scratch, "Coordinates", times, angles, in_degrees=True)
        opensim.write_storage(torques, "Generalized forces", times, report.moments)
        opensim.write_storage(fatigue, "Compartments", times, report.compartments)
        opensim.write_ground(ground, times, report.forces, report.centres)
        others = sorted(set(scratch.parent.iterdir()) - {scratch})
        for other in others:
            _check_is_analysis(file.with_name(other.name), other)
    return [file, *(file.with_name(other.name) for other in others)]


def _check_is_analysis(old: Path, new: Path) -> None:
    """Refuse to replace a side file that does not begin as Winded's own: nobody named it."""
    head = new.read_bytes()[:_HEAD_BYTES].partition(b"nRows")[0]
    if old.is_file() and not (ledger.may_overwrite() or old.read_bytes().startswith(head)):
        raise WindedError(
            f"'{old}' already exists, and the analysis would replace it; move it, or choose"
            " another name."
        )
