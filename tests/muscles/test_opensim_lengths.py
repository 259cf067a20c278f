"""Loaded models against OpenSim's own lengths, on Blender rigs of the models' proportions."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
from gait_labs import FROM_OPENSIM, completed, read_storage

from winded.core import kinematics, rotation
from winded.core.body.model import Physique
from winded.core.muscles.opensim.reading import read_model
from winded.core.progress import finish
from winded.core.skeleton.clip import Clip

# In a process of its own, so that OpenSim's ezc3d does not meet Winded's.
QUERY = """
import sys
import numpy as np
import opensim

opensim.Logger.removeFileSink()
opensim.Logger.setLevelString("off")
model, values = opensim.Model(sys.argv[1]), dict(np.load("values.npz"))
state, lengths, frames = model.initSystem(), [], []
coordinates = [c for c in model.getCoordinateSet() if c.getName() in values]
muscles, bodies = list(model.getMuscles()), list(model.getBodySet())
for row in zip(*(values[c.getName()] for c in coordinates)):
    for coordinate, value in zip(coordinates, row):
        coordinate.setLocked(state, False)
        coordinate.setClamped(state, False)
        coordinate.setValue(state, value, False)
    model.realizePosition(state)
    lengths.append([muscle.getLength(state) for muscle in muscles])
    placed = [body.getTransformInGround(state) for body in bodies]
    turns = [[t.R().convertRotationToQuaternion().get(i) for i in range(4)] for t in placed]
    frames.append([[*t.p().to_numpy(), *turn] for t, turn in zip(placed, turns)])
names = {"muscles": [m.getName() for m in muscles], "bodies": [b.getName() for b in bodies]}
np.savez("found.npz", lengths=lengths, frames=frames, **names)
"""
WALK = "opensim/walk-fullbody/coordinates_plain.sto"
CASES = {
    "Rajagopal, walking": ("muscles/legs/Rajagopal2016.osim", WALK),
    "arm26, elbow flexion": ("muscles/arm/arm26.osim", ""),
    "Lai and Uhlrich, walking": ("muscles/legs/LaiUhlrich2022.osim", WALK),
    "gait2354, walking": (
        "opensim/walk-gait2354/subject01.osim",
        "opensim/walk-gait2354/subject01_walk1_ik.mot",
    ),
}
LIMBS = {
    "pelvis": {"femur": "thigh", "tibia": "shin", "talus": "foot", "toes": "toe"},
    "spine": {"humerus": "upper_arm", "ulna": "forearm", "hand": "hand"},
}


def ask_opensim(file, values, folder):
    if not importlib.util.find_spec("opensim"):
        pytest.skip("OpenSim is not installed; `make test` installs it where it can")
    np.savez(folder / "values.npz", **values)
    run = subprocess.run([sys.executable, "-c", QUERY, file], cwd=folder, capture_output=True)
    assert run.returncode == 0, run.stderr
    with np.load(folder / "found.npz") as found:
        return dict(found)


def coordinates(data, motion):
    """The zero pose, and then about 45 poses of the motion."""
    if not motion:
        return {"r_elbow_flex": np.radians(np.arange(0, 131, 5.0))}
    table, to_radians = read_storage(data / motion), np.radians if ".mot" in motion else np.positive
    return {
        name: np.append(0, to_radians(column[:: len(column) // 45]))
        for name, column in table.items()
        if name != "time" and not name.startswith(("pelvis_tx", "pelvis_ty", "pelvis_tz"))
    }


def rigid_clip(bones, rest, world):
    """A clip whose bones turn as `world` has them, about joints that do not slide."""
    names = tuple(bones)
    parents = tuple(names.index(parent) if parent else -1 for parent in bones.values())
    offsets = rest - rest[list(parents)]
    offsets[0] = 0, 0.95, 0
    local = kinematics.local_rotations(parents, world)
    return completed(Clip(names, parents, offsets, {}, 30, local, {}).transformed(FROM_OPENSIM))


def walker(found):
    bodies, bones = ["pelvis", "torso"], {"pelvis": None, "spine": "pelvis"}
    for side in "LR":
        for parent, limb in LIMBS.items():
            for body, part in limb.items():
                if (name := f"{body}_{side.lower()}") in found["bodies"]:
                    bodies.append(name)
                    bones[f"{part}.{side}"], parent = parent, f"{part}.{side}"
    frames = found["frames"][:, [*map(list(found["bodies"]).index, bodies)]]
    return rigid_clip(bones, frames[0, :, :3], frames[..., 3:])


def one_armed(found):
    """arm26's arm and its mirror image, with a usual wrist, trunk and legs."""
    shoulder, elbow = found["frames"][0, -2:, :3] - found["frames"][0, -2, :3] * [1, 1, 0]
    arm = np.array([shoulder, elbow, np.add(elbow, [0, -0.25, 0.03])]) + np.array([0, 0.5, 0])
    leg = [[0, 0, 0.08], [0, -0.41, 0.08], [0, -0.81, 0.08], [0.14, -0.87, 0.08]]
    bones, rest = {"pelvis": None, "spine": "pelvis"}, [[0, 0.03, 0], [0, 0.13, 0]]
    for side, sign in (("L", -1), ("R", 1)):
        for (parent, limb), places in zip(LIMBS.items(), (leg, arm), strict=True):
            rest += list(np.multiply(places, [1, 1, sign]))
            for part in limb.values():
                bones[f"{part}.{side}"], parent = parent, f"{part}.{side}"
    world = rotation.identity(len(found["frames"]), len(bones))
    world[:, -2:] = found["frames"][:, -1:, 3:]
    return rigid_clip(bones, np.array(rest), world)


def in_blender(clip, folder):
    from winded import api
    from winded.core.formats.bvh import write_bvh

    with (folder / "rig.bvh").open("w") as stream:
        write_bvh(stream, clip, {})
    return api.import_motion(folder / "rig.bvh")


@pytest.mark.parametrize("case", CASES)
def test_lengths_match_opensim(case, data, scene, tmp_path, record_property):
    from winded.jobs import muscles
    from winded.scene.muscles import state

    file, motion = CASES[case]
    model = read_model(data / file)
    found = ask_opensim(data / file, coordinates(data, motion), tmp_path)
    clip = (walker if motion else one_armed)(found)
    rig = in_blender(clip, tmp_path)
    finish(muscles.add(rig, Physique(), data / file))
    assert [line.name for line in model.lines] == list(found["muscles"])
    # Lengths are given for a body of a set height, and the rig's own size is wanted.
    bone = rig.data.bones["forearm.R"]
    metres = np.linalg.norm(clip.offsets[clip.names.index("forearm.R")])
    metres /= (bone.head_local - bone.parent.head_local).length
    lengths = finish(muscles.measure(rig)).lengths * metres
    lengths /= state.current(rig).muscles.binding.metres
    errors = np.abs(lengths / found["lengths"] - 1).max(axis=0)
    is_plain = [all(use.shape.kind == "cylinder" for use in line.wraps) for line in model.lines]
    record_property("worst errors", errors[is_plain])
    assert (errors[is_plain] < 0.03).mean() >= (0.85 if "gait2354" in case else 0.9)  # it slides
    assert errors.max() < 0.06


def test_a_scapula_is_placed_as_opensim_places_it(data, tmp_path):
    file = data / "muscles/shoulder/TSM_subject_noWeight.osim"
    linkage, random = read_model(file).linkage, np.random.default_rng(0)
    values = {name: random.uniform(-0.6, 0.6, 5) for name in linkage.coordinates}
    found, frames = ask_opensim(file, values, tmp_path), linkage.pose(values)
    ours = np.stack([frames[body] for body in found["bodies"]], axis=1)
    assert ours[..., :3, 3] == pytest.approx(found["frames"][..., :3], abs=1e-4)
    assert ours[..., :3, :3] == pytest.approx(
        rotation.to_matrix(found["frames"][..., 3:]), abs=1e-4
    )
