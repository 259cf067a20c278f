"""Recordings with measured forces, as motions that know nothing of those forces."""

import importlib.util
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from winded.core import kinematics, rotation
from winded.core.body.model import Physique
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.shot import Shot
from winded.core.formats import opensim
from winded.core.formats.bvh import parse_bvh
from winded.core.motion.time_map import Timeline
from winded.core.skeleton import stance
from winded.core.skeleton.clip import Clip
from winded.core.skeleton.humanoid import Humanoid

FROM_OPENSIM = rotation.from_matrix(opensim.AXES.T)
_LIMBS = {
    "pelvis": {"femur": "thigh", "tibia": "shin", "talus": "foot", "toes": "toe"},
    "spine": {"humerus": "upper_arm", "ulna": "forearm", "hand": "hand"},
}


def in_opensim(task, *files):
    if not importlib.util.find_spec("opensim"):
        pytest.skip("OpenSim is not installed; `make test` installs it where it can")
    script = Path(__file__).with_name("in_opensim.py")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, script, task, *files, "out.npz"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        with np.load(Path(folder, "out.npz")) as found:
            return dict(found)


def read_storage(file):
    labels, *rows = Path(file).read_text().split("endheader")[1].strip().splitlines()
    return dict(zip(labels.split(), np.loadtxt(rows, ndmin=2).T, strict=True))


def opensim_clip(model, coordinates):
    """The model's joints at 120 Hz, the time at which they start, and its mass."""
    found = in_opensim("poses", model, coordinates)
    bones = {"pelvis": ("pelvis", None), "spine": ("torso", "pelvis")}
    for side in "LR":
        for parent, limb in _LIMBS.items():
            for body, part in limb.items():
                if f"{body}_{side.lower()}" in found["names"]:
                    bones[f"{part}.{side}"] = (f"{body}_{side.lower()}", parent)
                    parent = f"{part}.{side}"
    frames = found["frames"][:, [list(found["names"]).index(body) for body, _ in bones.values()]]
    frames[..., 3:] = rotation.continuous(frames[..., 3:])
    rest, known = frames[0, :, :3], found["times"]
    times = np.arange(known[0], known[-1], 1 / 120)
    frames = np.apply_along_axis(lambda values: np.interp(times, known, values), 0, frames[1:])
    names = tuple(bones)
    parents = tuple(names.index(parent) if parent else -1 for _, parent in bones.values())
    heads, world = frames[..., :3], frames[..., 3:]
    spans = rotation.unrotate(world[:, parents], heads - heads[:, parents])
    offsets = rest - rest[list(parents)]
    offsets[0], spans[:, 0] = rest[0], heads[:, 0]
    local, paths = kinematics.local_rotations(parents, world), spans.swapaxes(0, 1)
    clip = Clip(names, parents, offsets, {}, 120, local, dict(zip(names, paths, strict=True)))
    return clip.transformed(FROM_OPENSIM), times[0], float(found["mass"])


def completed(clip):
    """Add a rigid trunk, head and arms wherever the recording has none."""
    missing = {
        "spine": ("pelvis", [0, 0, 0.1]),
        "chest": ("spine", [0, 0, 0.2]),
        "neck": ("chest", [0, 0, 0.22]),
        "head": ("neck", [0, 0, 0.1]),
    }
    for side, out in (("L", 0.18), ("R", -0.18)):
        missing[f"upper_arm.{side}"] = ("chest", [out, 0, 0.17])
        missing[f"forearm.{side}"] = (f"upper_arm.{side}", [0, 0, -0.29])
        missing[f"hand.{side}"] = (f"forearm.{side}", [0, -0.05, -0.26])
    for name, (parent, offset) in missing.items():
        if name not in clip.names:
            clip = replace(
                clip,
                names=(*clip.names, name),
                parents=(*clip.parents, clip.names.index(parent)),
                offsets=np.vstack([clip.offsets, offset]),
                rotations=np.hstack([clip.rotations, rotation.identity(len(clip), 1)]),
            )
    return clip


def kinetics_of(clip, mass=75.0, is_to_scale=False):
    """Fit a body to a clip. With `is_to_scale` it is as tall as the skeleton, in metres."""
    roles = {name: name for name in clip.names} if is_to_scale else None
    humanoid, poses = Humanoid.of("Clip", clip.skeleton(), roles), clip.poses()
    height = stance.stature(humanoid, poses) if is_to_scale else Physique().height
    timeline = Timeline(np.arange(len(poses)), clip.rate)
    return Shot.of(
        "Trial", humanoid, poses, timeline, Settings(height=height, mass=mass)
    ).kinetics()


def recorded(data, name):
    """One of ACCAD's clips, or of CMU's."""
    if name.startswith("Male1"):
        text = (data / "mocap" / "accad" / f"{name}.bvh").read_text()
    else:
        with tarfile.open(data / "mocap" / "cmu" / f"subject-{name[:-3]}.tar.xz") as archive:
            member = next(member for member in archive if member.name.endswith(f"{name}.bvh"))
            text = archive.extractfile(member).read().decode()
    return kinetics_of(parse_bvh(text, name).clip.transformed(stance.to_upright("Y")))
