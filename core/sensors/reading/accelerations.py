"""Recordings of four accelerometers: `(samples, 4, 3)` in m/s² with gravity, NaN where lost."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from ... import files
from ...arrays import Array
from ...errors import WindedError, listing
from ...formats.series import write_table
from ...formats.tables import read_table
from ..placement import LIMBS, limb_named, limbs_named, spoken
from . import phones
from .columns import SensorTrack, tracks_in
from .merging import merge

Paths = files.StrPath | Sequence[files.StrPath | None]
_MOST_PARTS = 16  # files; a folder with more is a library, and not one recording


def read(paths: Paths, rate: float | None = None) -> tuple[Array, float, list[str]]:
    """Read a file, a zip, a folder or a file for each limb; return recording, rate, warnings.

    `rate` is for files that have no times. Files whose names tell no limbs are taken in the order
    of the limbs, with None for one that has no file.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    found = [files.expanded(path) if path else None for path in given]
    if not any(found):
        raise WindedError("No file is given; choose a recording.")
    warnings: list[str] = []
    if len(found) == 1 and found[0]:
        tracks = _assign_sensors(_tracks_at(found[0], warnings), found[0], warnings)
    else:
        parts = [_tracks_at(path, warnings) if path else [] for path in found]
        tracks = _assign_files([path.stem if path else "" for path in found], parts)
    return *merge(tracks, _name(found), rate, warnings), warnings


def read_limbs(
    paths: Sequence[files.StrPath | None], rate: float | None = None
) -> tuple[Array, float, list[str]]:
    """Read a recording from a file or None for each limb in turn, whatever their names."""
    warnings: list[str] = []
    parts = [_tracks_at(files.expanded(path), warnings) if path else [] for path in paths]
    unnamed = [[replace(track, limb=None) for track in part] for part in parts]
    tracks = _assign_files([""] * len(parts), unnamed)
    return *merge(tracks, _name(paths), rate, warnings), warnings


def write(path: files.StrPath, recording: Array, rate: float) -> None:
    names = [f"{limb}_{axis} (m/s^2)" for limb in LIMBS for axis in "xyz"]
    frames = np.arange(len(recording))
    write_table(path, frames, frames / rate, names, recording.reshape(-1, len(names)))


def _name(paths: Sequence[files.StrPath | None]) -> str:
    return " + ".join(Path(path).absolute().name for path in paths if path)


def _tracks_at(path: Path, warnings: list[str]) -> list[SensorTrack]:
    if path.is_dir():
        return _folder_tracks(path, warnings)
    if path.suffix.lower() == ".zip":
        with phones.zip_export(path) as export:
            return _export_tracks(export, warnings)
    if path.stem.lower() in ("accelerometer", "gravity") and path.is_file():
        export = phones.folder_export(path.parent)
        if export.find("metadata") and (track := phones.phone_track(export)):
            return [track]
    return tracks_in(read_table(path))


def _folder_tracks(folder: Path, warnings: list[str]) -> list[SensorTrack]:
    export = phones.folder_export(folder)
    if track := phones.phone_track(export):
        return [track]
    visible = sorted(folder.glob("[!.]*"))
    inside = [p for p in visible if PurePosixPath(p.name) in export.members or _is_an_export(p)]
    chosen = _choose(export.name, [path.stem for path in inside], warnings)
    parts = [_tracks_at(inside[index], warnings) for index in chosen]
    return parts[0] if len(inside) == 1 else _assign_files([inside[i].stem for i in chosen], parts)


def _is_an_export(path: Path) -> bool:
    if path.is_dir() and not path.is_symlink():
        return limb_named(path.name) is not None or any(path.glob("[Mm]eta*"))
    return path.suffix.lower() == ".zip"


def _export_tracks(export: phones.Export, warnings: list[str]) -> list[SensorTrack]:
    if track := phones.phone_track(export):
        return [track]
    members = [path for path in export.members if path.parent.name != "meta"]
    homes = sorted({path.parent for path in members})
    if len(homes) < 2:
        names = [path.stem for path in members]
        chosen = _choose(export.name, names, warnings)
        parts = [export.tracks(members[index]) for index in chosen]
    else:
        names = [home.name for home in homes]
        chosen = _choose(export.name, names, warnings)
        parts = [_export_tracks(export.within(homes[index]), warnings) for index in chosen]
    return parts[0] if len(names) == 1 else _assign_files([names[i] for i in chosen], parts)


def _choose(where: str, names: list[str], warnings: list[str]) -> list[int]:
    """Choose which of the files that lie together are the sensors'."""
    if not names:
        raise WindedError(f"'{where}' holds no recording; give CSV files or a phone's export.")
    named = [i for i, limb in enumerate(limbs_named(names[:_MOST_PARTS])) if limb is not None]
    if len(names) > _MOST_PARTS or len(named or names) > len(LIMBS):
        raise WindedError(
            f"'{where}' holds {len(names)} files, which are not one for each limb; give the files"
            " themselves, or name four of them left_arm, right_arm, left_leg and right_leg."
        )
    if named and len(named) < len(names):
        others = [name for index, name in enumerate(names) if index not in named]
        warnings.append(f"In '{where}', {listing(others)} tells no limb, and is left out.")
    if not named and len(names) > 1:
        order = listing(f"{name} as the {spoken(limb)}" for limb, name in enumerate(names))
        warnings.append(f"The names in '{where}' tell no limbs, so it is read with {order}.")
    return named or list(range(len(names)))


def _assign_files(names: list[str], parts: list[list[SensorTrack]]) -> list[SensorTrack]:
    """Assign limbs to files of one sensor each, by their names or else by their order."""
    for part in parts:
        if len(part) > 1:
            raise WindedError(
                f"'{part[0].name}' is a whole recording of several sensors; give it alone."
            )
    slots = [index for index, part in enumerate(parts) if part]
    tracks = [parts[index][0] for index in slots]
    by_name = limbs_named([names[index] for index in slots])
    limbs = [t.limb if limb is None else limb for t, limb in zip(tracks, by_name, strict=True)]
    agrees = all(limb in (None, slot) for limb, slot in zip(limbs, slots, strict=True))
    if len(parts) <= len(LIMBS) and (agrees or (len(parts) == len(LIMBS) and len({*limbs}) == 1)):
        limbs = list(slots)
    return _with_limbs(limbs, tracks)


def _assign_sensors(
    tracks: list[SensorTrack], path: Path, warnings: list[str]
) -> list[SensorTrack]:
    """Assign limbs to the sensors of a recording that came as one file or folder."""
    if any(track.limb is not None for track in tracks):
        named = [track for track in tracks if track.limb is not None]
        if len(named) < min(len(tracks), len(LIMBS)):
            warnings.append(f"Some sensors in '{path.name}' tell no limb, and are left out.")
        return _with_limbs([track.limb for track in named], named)
    if len(tracks) == 1 and (limb := limb_named(path.stem)) is not None:
        return _with_limbs([limb], tracks)
    if len(tracks) < len(LIMBS):
        limbs = listing(map(spoken, range(len(tracks))))
        warnings.append(f"'{path.name}' tells no limbs, and is taken to hold the {limbs}.")
    return _with_limbs(list(range(len(tracks))), tracks)


def _with_limbs(limbs: Sequence[int | None], tracks: list[SensorTrack]) -> list[SensorTrack]:
    if len({*limbs}) < len(limbs) or not {*limbs} <= {*range(len(LIMBS))}:
        names = listing(dict.fromkeys(f"'{track.name}'" for track in tracks), 4)
        raise WindedError(
            f"The sensors in {names} are not one for each limb; name their files or columns"
            " left_arm, right_arm, left_leg and right_leg."
        )
    return [replace(track, limb=limb) for track, limb in zip(tracks, limbs, strict=True)]
