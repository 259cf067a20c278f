"""The zips and folders that phyphox and Sensor Logger export, and others that hold tables."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from ... import files, limits
from ...errors import WindedError
from ...formats.tables import parse_table, parse_words
from ...formats.timestamps import in_order, values_at
from .columns import SensorTrack, tracks_in

SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
MAX_MEMBERS = 1000  # files; a zip with more is not one recording
_PHYPHOX = ("raw data", "accelerometer", "linear acceleration", "linear accelerometer")


@dataclass(frozen=True)
class Export:
    """A zip or folder of tables, by their paths within it, each read only when asked for."""

    name: str
    members: dict[PurePosixPath, Callable[[], bytes]]

    def find(self, stem: str) -> PurePosixPath | None:
        found = [path for path in self.members if path.stem.lower() == stem]
        return found[0] if len(found) == 1 else None

    def within(self, folder: PurePosixPath) -> Export:
        homes = (folder, folder / "meta")
        return Export(self.name, {p: read for p, read in self.members.items() if p.parent in homes})

    def tracks(self, member: PurePosixPath) -> list[SensorTrack]:
        return tracks_in(parse_table(self.members[member](), f"{self.name}/{member}"))

    def rows(self, stem: str) -> list[dict[str, str]]:
        member = self.find(stem)
        rows = parse_words(self.members[member](), member.name) if member else []
        cells = [[cell.lower() for cell in row] for _, row in rows]
        return [dict(zip(cells[0], row, strict=False)) for row in cells[1:]]


def folder_export(folder: Path) -> Export:
    try:
        found = [*folder.iterdir(), *folder.glob("meta/*")]
    except OSError as error:
        raise WindedError(
            f"'{folder}' cannot be read ({error.strerror}); check its permissions."
        ) from error
    paths = {PurePosixPath(file.relative_to(folder).as_posix()): file for file in sorted(found)}
    tables = {path: partial(_file, file) for path, file in paths.items() if _is_table(path)}
    return Export(folder.absolute().name, dict(tables))


@contextmanager
def zip_export(file: Path) -> Iterator[Export]:
    """Open a zip as an export, without unpacking it to disk."""
    try:
        with zipfile.ZipFile(files.readable(file, limits.MAX_TABLE_BYTES)) as archive:
            if len(archive.infolist()) > MAX_MEMBERS:
                raise WindedError(
                    f"'{file.name}' holds over {MAX_MEMBERS:,} files; zip one recording alone."
                )
            paths = {PurePosixPath(i.filename.replace("\\", "/")): i for i in archive.infolist()}
            members = {p: partial(_member, archive, i) for p, i in paths.items() if _is_table(p)}
            yield Export(file.name, dict(members))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise WindedError(f"'{file.name}' is damaged or locked; export it again.") from error


def phone_track(export: Export) -> SensorTrack | None:
    """Read the track of a Sensor Logger or phyphox export, or return None for any other."""
    is_sensor_logger = any(map(export.find, ("metadata", "gravity", "totalacceleration")))
    if is_sensor_logger and (track := _sensor_logger(export)):
        return track
    member = next(filter(None, map(export.find, _PHYPHOX)), None)
    tracks = export.tracks(member) if member else []
    return _on_the_wall_clock(tracks[0], export) if len(tracks) == 1 else None


def _sensor_logger(export: Export) -> SensorTrack | None:
    def track(stem: str) -> SensorTrack | None:
        member = export.find(stem)
        if member is None or export.members[member]().strip().count(b"\n") < 2:
            return None  # the app leaves a file empty for a sensor that the phone lacks
        return replace(first := export.tracks(member)[0], unit=first.unit or 1.0)

    moving, gravity = track("accelerometer"), track("gravity")
    if moving and gravity and moving.times is not None and gravity.times is not None:
        gravity_then = values_at(moving.times, *in_order(gravity.times, gravity.values))
        whole = replace(moving, values=moving.values + gravity_then)
    elif total := track("totalacceleration"):
        whole = total
    elif moving:
        whole = replace(moving, lacks_gravity=True)
    else:
        return None
    return replace(whole, values=-whole.values) if _has_apple_signs(export) else whole


def _has_apple_signs(export: Export) -> bool:
    facts = [row for row in export.rows("metadata") if "platform" in row]
    if not facts and not export.find("totalacceleration"):
        raise WindedError(
            f"'{export.name}' lacks Sensor Logger's Metadata.csv, which tells the signs of its"
            " axes; give the whole export."
        )
    return any(f["platform"] == "ios" and f.get("standardisation") != "true" for f in facts)


def _on_the_wall_clock(track: SensorTrack, export: Export) -> SensorTrack:
    """Shift phyphox's times by the start that it notes, so that phones can be aligned."""
    for event in export.rows("time")[:1]:
        with suppress(KeyError, ValueError):
            start = float(event["system time"].replace(",", "."))
            if track.times is not None and np.isfinite(start):
                return replace(track, times=track.times + start)
    return track


def _is_table(path: PurePosixPath) -> bool:
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    is_note = path.stem.lower() in ("readme", "license", "notes")
    return path.suffix.lower() in SUFFIXES and not is_hidden and not is_note


def _file(file: Path) -> bytes:
    if file.is_file() and not file.stat().st_size:
        return b""
    return files.readable(file, limits.MAX_TABLE_BYTES).read_bytes()


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > limits.MAX_TABLE_BYTES:
        raise WindedError(
            f"'{member.filename}' unpacks to {member.file_size / 2**20:,.0f} MB, and the limit is"
            f" {limits.MAX_TABLE_BYTES // 2**20} MB; export a shorter recording."
        )
    # Only these two are unpacked a piece at a time, whatever size the member claims to have.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise WindedError(f"'{member.filename}' is packed in an unusual way; unzip it first.")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
