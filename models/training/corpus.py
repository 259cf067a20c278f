"""The recorded and the hand-keyed clips, split by subject."""

from __future__ import annotations

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path

from winded.core import files
from winded.core.arrays import Array
from winded.core.body.model import Body
from winded.core.body.motion import Motion
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.shot import Shot
from winded.core.formats.bvh import parse_bvh
from winded.core.progress import finish
from winded.core.skeleton import stance

TEST_SUBJECTS = {"cmu-2", "cmu-5", "cmu-35", "cmu-39", "cmu-86", "cmu-131", "reactidle-10"}
VALIDATION_SUBJECTS = {"cmu-1", "cmu-10", "cmu-15", "cmu-127", "reactidle-3"}
GAME_FILES = {"train": "AnimationLibrary_Godot_Standard.gltf", "test": "Knight.glb"}


@dataclass(frozen=True)
class CorpusClip:
    name: str
    subject: str
    body: Body
    motion: Motion
    soles: Array


def split_of(subject: str) -> str:
    if subject in TEST_SUBJECTS:
        return "test"
    return "validation" if subject in VALIDATION_SUBJECTS else "train"


def takes(mocap: Path, *splits: str, every: int = 1) -> Iterator[CorpusClip]:
    return starmap(take, islice(_files(mocap, splits), 0, None, every))


def game_takes(rigs: Path, split: str) -> list[CorpusClip]:
    """Read the split's game character, if it has one. This imports bpy, and empties its file."""
    shots = game_shots(rigs / GAME_FILES[split]) if split in GAME_FILES else {}
    return [_of_shot(name, GAME_FILES[split], shot) for name, shot in shots.items()]


def game_shots(file: Path) -> dict[str, Shot]:
    """Read every action of a character's file, at 30 fps."""
    from winded.jobs.reading import read_in_slices
    from winded.scene.actions.sources import Source, bakeable_actions, set_scene_rate
    from winded.scene.io.importing import import_file, open_empty_file

    open_empty_file()
    set_scene_rate(30)
    rig = import_file(file)[0]
    sources = (Source.of(rig, action) for action in bakeable_actions(rig))
    return {source.name: finish(read_in_slices(source, Settings())) for source in sources}


def take(name: str, subject: str, bvh: bytes) -> CorpusClip:
    clip = parse_bvh(files.decode(bvh), name).clip.transformed(stance.to_upright("Y"))
    return _of_shot(name, subject, Shot.of_clip(clip))


def _of_shot(name: str, subject: str, shot: Shot) -> CorpusClip:
    kinetics = shot.kinetics()
    return CorpusClip(name, subject, kinetics.body, kinetics.source, kinetics.soles)


def _files(mocap: Path, splits: tuple[str, ...]) -> Iterator[tuple[str, str, bytes]]:
    for archive in sorted(mocap.glob("cmu/subject-*.tar.xz")):
        subject = f"cmu-{int(archive.name.removeprefix('subject-').partition('.')[0])}"
        if split_of(subject) in splits:
            with tarfile.open(archive) as tar:
                for member in tar:
                    if member.name.endswith(".bvh") and (stream := tar.extractfile(member)):
                        yield Path(member.name).name, subject, stream.read()
    for file in sorted([*mocap.glob("accad/*.bvh"), *mocap.glob("reactidle/*.bvh")]):
        subject = "accad" if file.parent.name == "accad" else f"reactidle-{int(file.name[:3])}"
        if split_of(subject) in splits:
            yield file.name, subject, file.read_bytes()
