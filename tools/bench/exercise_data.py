"""Two public sets of exercises that a Kinect recorded, as labelled takes."""

from __future__ import annotations

import re
import tarfile
import tempfile
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from winded.core.formats.takes import read_recording
from winded.core.motion.recordings import pooled_takes
from winded.core.skeleton.take import Take

UIPRMD_EXERCISES = (
    *("deep squat", "hurdle step", "inline lunge", "side lunge", "sit to stand"),
    *("straight leg raise", "shoulder abduction", "shoulder extension", "shoulder rotation"),
    "shoulder scaption",
)
"""Numbered from 1."""


@dataclass(frozen=True, eq=False)
class RecordedRepetition:
    subject: int
    exercise: int
    number: int
    is_correct: bool
    take: Take
    name: str


def uiprmd(
    data: Path,
    subjects: Container[int] = range(99),
    exercises: Container[int] = range(99),
    numbers: Container[int] = range(99),
) -> list[RecordedRepetition]:
    """`data` is the folder that holds `exercise`."""
    found = []
    for archive in sorted((data / "exercise" / "uiprmd").glob("s*.tar.xz")):
        for file in unpacked(archive) if int(archive.name[1:3]) in subjects else ():
            named = re.fullmatch(r"m(\d+)_s(\d+)_e(\d+)_positions(_inc)?", file.stem)
            if named and int(named[1]) in exercises and int(named[3]) in numbers:
                exercise, subject, number = map(int, named.groups()[:3])
                found.append(_read(file, subject, exercise, number, not named[4]))
    return found


def irds(
    data: Path, subjects: Container[int] = range(999), exercises: Container[int] = range(99)
) -> list[RecordedRepetition]:
    """IntelliRehabDS. Subject 217 is in a wheelchair."""
    found = []
    for archive in sorted((data / "exercise" / "irds").glob("*.tar.xz")):
        for file in unpacked(archive) if int(archive.name[:3]) in subjects else ():
            subject, _, exercise, number, label = map(int, file.stem.split("_")[:5])
            if exercise in exercises:
                found.append(_read(file, subject, exercise, number, label == 1))
    return found


def unpacked(archive: Path) -> Iterator[Path]:
    """Its files, which last until the last one has been taken."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(archive) as members:
        members.extractall(folder, filter="data")
        yield from sorted(Path(folder).rglob("*.txt"))


def _read(
    file: Path, subject: int, exercise: int, number: int, is_correct: bool
) -> RecordedRepetition:
    (take,) = pooled_takes([read_recording(file)])
    return RecordedRepetition(subject, exercise, number, is_correct, take, file.stem)
