"""Readers of the public data sets: Kinect exercises, accelerometers and motion capture."""

from __future__ import annotations

import io
import re
import tarfile
import tempfile
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from winded.core.arrays import Array
from winded.core.body.model import GRAVITY
from winded.core.formats.takes import read_recording
from winded.core.motion.recordings import pooled_takes
from winded.core.skeleton.take import Take

from .tables import BenchRun

UIPRMD_EXERCISES = (
    *("deep squat", "hurdle step", "inline lunge", "side lunge", "sit to stand"),
    *("straight leg raise", "shoulder abduction", "shoulder extension", "shoulder rotation"),
    "shoulder scaption",
)
"""UI-PRMD's exercises, which its files number from 1."""
RATE = 25.0  # Hz: accelerometer takes are read at DSADS's own rate
_MHAD_LIMBS = (1, 2, 5, 6)  # the numbers of the sensors on the four limbs
_DSADS_LIMBS = (18, 9, 36, 27)  # the first column of each limb's accelerometer
_MHAD_MOVES = (
    *("jump", "jumping jacks", "bend", "punch", "wave both", "wave right", "clap", "throw"),
    *("sit and stand", "sit down", "stand up"),
)
_DSADS_MOVES = (
    *("sit", "stand", "lie on back", "lie on side", "stairs up", "stairs down", "stand in lift"),
    *("move in lift", "walk", "treadmill", "treadmill uphill", "run", "stepper", "cross trainer"),
    *("bike, lying", "bike, upright", "row", "jump", "basketball"),
)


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
    """Read UI-PRMD's repetitions. `data` is the folder that holds `exercise`."""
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
    """Read IntelliRehabDS's repetitions. Subject 217 is in a wheelchair."""
    found = []
    for archive in sorted((data / "exercise" / "irds").glob("*.tar.xz")):
        for file in unpacked(archive) if int(archive.name[:3]) in subjects else ():
            subject, _, exercise, number, label = map(int, file.stem.split("_")[:5])
            if exercise in exercises:
                found.append(_read(file, subject, exercise, number, label == 1))
    return found


def unpacked(archive: Path) -> Iterator[Path]:
    """Yield an archive's text files, which exist until the last one has been taken."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(archive) as members:
        members.extractall(folder, filter="data")
        yield from sorted(Path(folder).rglob("*.txt"))


def _read(
    file: Path, subject: int, exercise: int, number: int, is_correct: bool
) -> RecordedRepetition:
    (take,) = pooled_takes([read_recording(file)])
    return RecordedRepetition(subject, exercise, number, is_correct, take, file.stem)


@dataclass(frozen=True, eq=False)
class LabelledTake:
    """One subject's move, as the accelerations of the four limbs at `RATE`."""

    subject: int
    label: str
    samples: Array


def mhad(folder: Path) -> list[LabelledTake]:
    """Read Berkeley MHAD. Sensors have their own clocks, so a take is the time that all cover."""
    files = _members(folder / "mhad", r"acc_h(\d+)_s(\d+)_a(\d+)_r(\d+)\.txt")
    takes = []
    for subject, move, take in sorted({key[1:] for key in files}):
        limbs = [np.loadtxt(files[limb, subject, move, take]) for limb in _MHAD_LIMBS]
        start, end = max(rows[0, 3] for rows in limbs), min(rows[-1, 3] for rows in limbs)
        times = np.arange(0, end - start, 1 / RATE)
        samples = [
            [np.interp(times, rows[:, 3] - start, axis) for axis in rows.T[:3]] for rows in limbs
        ]
        accelerations = GRAVITY * np.transpose(samples, (2, 0, 1))
        takes.append(LabelledTake(subject, _MHAD_MOVES[move - 1], accelerations))
    return takes


def dsads(folder: Path) -> list[LabelledTake]:
    """Read UCI Daily and Sports Activities."""
    files = _members(folder / "dsads", r"a(\d+)/p(\d+)/s(\d+)\.txt")
    columns = np.add.outer(_DSADS_LIMBS, range(3))
    return [
        LabelledTake(subject, _DSADS_MOVES[move - 1], np.loadtxt(text, delimiter=",")[:, columns])
        for (move, subject, _), text in sorted(files.items())
    ]


def _members(folder: Path, pattern: str) -> dict[tuple[int, ...], io.BytesIO]:
    """Read the files in a folder's archives, keyed by the numbers in their names."""
    return {
        tuple(map(int, match.groups())): io.BytesIO(file.read_bytes())
        for archive in sorted(folder.glob("*.tar.xz"))
        for file in unpacked(archive)
        if (match := re.search(pattern, file.as_posix()))
    }


def unpack_cmu(run: BenchRun, folder: Path) -> list[Path]:
    archives = sorted(run.needs("mocap", "cmu").glob("*.tar.xz"), key=lambda f: f.stat().st_size)
    for archive in archives[:3] if run.is_quick else archives:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    return sorted(folder.rglob("*.bvh"))


def accad(run: BenchRun) -> list[Path]:
    files = sorted(run.needs("mocap", "accad").glob("*.bvh"))
    return files[15:21] if run.is_quick else files  # those few are walks
