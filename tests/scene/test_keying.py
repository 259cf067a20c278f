"""Takes into and out of armatures. Poses are read back with Blender's own evaluation."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from recorded_takes import read_takes
from rigify_rigs import open_rigify
from sample_takes import boxing, levelled, turn_between
from scenes import contents, gap, hands, joints, playing, rebuilt, scene_state, world_matrices

from winded import api
from winded.core import rotation
from winded.core.arrays import Z, norm
from winded.core.errors import WindedError
from winded.core.motion.retargeting import retarget, same_figure
from winded.core.progress import finish
from winded.core.skeleton.calibration import poses_of
from winded.core.skeleton.links import whole_body
from winded.scene.actions.sources import Source
from winded.scene.actions.tracks import bone_in
from winded.scene.drawing.meshes import skin_points, triangles
from winded.scene.io.exporting import export_file
from winded.scene.keying.controls import find_controls
from winded.scene.keying.posing import Poser, sample_controls
from winded.scene.keying.takes import key_take, publish_take
from winded.scene.rigs import orientations, read_humanoid
from winded.scene.sampling import figures
from winded.scene.sampling.stage import staged


def spinning(armature):
    """The demo's boxing, turning right round as it goes."""
    take = boxing()[::2]
    rotations = take.rotations.copy()
    spin = rotation.from_rotvec(np.linspace(0, 7, len(take))[:, None] * Z)
    rotations[:, 0] = rotation.multiply(spin, rotations[:, 0])
    take = replace(take, root=take.root + np.array([2, 1, 0]), rotations=rotations)
    return retarget(take, figures.read_figure(armature))


def played(armature, take, name="Motion", **options):
    return publish_take(armature, finish(key_take(armature, take)), name, **options)


def misses(armature, take, roles, frames=None, metres=1.0):
    bones = [take.figure.roles[role] for role in roles]
    frames = np.arange(1, len(take) + 1) if frames is None else frames
    matrices = world_matrices(armature, [take.figure.names[bone] for bone in bones], frames)
    poses = poses_of(take)
    return (
        norm(matrices[..., :3, 3] * metres - poses.heads[:, bones]).max(),
        turn_between(orientations(matrices), poses.rotations[:, bones]).max(),
    )


def moving(action):
    return {bone_in(path) for (path, _), held in contents(action).items() if len(held["co"]) > 8}


ENDS = ["pelvis", "head", "hand.L", "hand.R", "foot.L", "foot.R"]


@pytest.mark.parametrize("scale", [(0.01, 0.01, 0.01), (-0.01, 0.01, 0.01)])
def test_a_take_plays_in_the_world_on_any_plain_rig(boxer, scene, scale):
    rolls = np.random.default_rng(0).uniform(-3, 3, len(boxer.data.bones))
    modes = ("XYZ", "QUATERNION", "AXIS_ANGLE", "ZXY")
    rig = rebuilt(boxer, rolls=rolls, modes=modes, size=8000, last_frame=3)
    rig.location, rig.rotation_euler, rig.scale = (300, -100, 0), (0, 0, 2), scale
    scene.unit_settings.scale_length, scene.render.fps = 0.01, 60
    bpy.context.view_layer.update()
    take, source = spinning(rig), playing(rig).action
    before = contents(source)
    motion = publish_take(rig, finish(key_take(rig, take, 10)), "Spin", markers=[("Half", 0.5)])
    distance, angle = misses(rig, take, ENDS, 10 + 2 * np.arange(len(take)), metres=0.01)
    assert distance < 2e-4
    assert angle < 0.05
    assert take.figure.size == pytest.approx(0.8 * figures.read_figure(boxer).size / 0.01, 1e-3)
    assert [(m.name, m.frame) for m in motion.action.pose_markers] == [("Half", 40)]
    assert contents(source) == before
    assert source.use_fake_user


def test_feet_that_hang_from_the_root_follow_their_legs(boxer):
    rig = rebuilt(boxer, parents={"foot.L": "pelvis", "foot.R": "pelvis"}, last_frame=3)
    played(rig, take := spinning(rig))
    assert misses(rig, take, ENDS)[0] < 2e-4


def test_a_rig_without_hands_or_feet_is_keyed(boxer):
    kept = [b.name for b in boxer.data.bones if not b.name.startswith(("hand", "foot", "toe"))]
    rig = rebuilt(boxer, only=kept, last_frame=3)
    played(rig, take := spinning(rig))
    assert misses(rig, take, ["forearm.L", "shin.R"])[0] < 2e-4
    assert take.figure.size == pytest.approx(figures.read_figure(boxer).size, 0.01)


@pytest.mark.parametrize(
    ("fk", "pole", "keyed"),
    [
        (0.0, False, {"foot_ik.L", "thigh_ik.L", "hand_ik.R"}),
        (0.0, True, {"foot_ik.L", "thigh_ik_target.L"}),
        (1.0, False, {"thigh_fk.L", "shin_fk.L", "foot_fk.L", "foot_ik.L", "hand_ik.R"}),
    ],
    ids=["IK", "IK with poles", "FK"],
)
def test_rigify_plays_a_take_through_its_controls(rigify_file, fk, pole, keyed):
    rig = open_rigify(rigify_file, fk, pole)
    rig.pose.bones["root"].location = 1, 0, 0.5
    motion = played(rig, take := spinning(rig))
    rig.pose.bones["thigh_parent.L"]["IK_FK"] = 1 - fk  # the action holds the switch
    distance, angle = misses(rig, take, [*ENDS, "toe.L"])
    assert motion.warnings == []
    assert distance < 0.001
    assert angle < 0.5
    assert misses(rig, take, ["shin.L", "shin.R", "forearm.L"])[0] < 0.03
    assert keyed | {"torso"} <= moving(motion.action)
    assert not any(b.startswith(("DEF-", "ORG-", "MCH-", "root")) for b in moving(motion.action))


@pytest.mark.parametrize("fk", [0.0, 1.0])
def test_a_change_to_the_pelvis_carries_the_legs(rigify_file, fk):
    rig = open_rigify(rigify_file, fk)
    played(rig, spinning(rig)[:10])
    source, frames, shift = Source.of(rig), np.arange(1.0, 11), np.array([0.03, 0, -0.05])
    humanoid, before = read_humanoid(rig), joints(rig, ENDS, frames)
    links = whole_body(humanoid)
    with staged(source) as stage:
        controls = finish(find_controls(stage, source, humanoid, frames, links))
        sample = finish(sample_controls(stage, humanoid, controls, frames))
        poser = Poser(stage, humanoid, controls, frames, sample)
        goal = sample.poses.only(links)
        changes, _ = finish(poser.follow(replace(goal, heads=goal.heads + shift), source.track))
    for path, values in changes.items():
        source.track.key(path, frames, values)
    assert gap(joints(rig, ENDS, frames), before + shift) < 0.001


def test_new_motion_replaces_the_last_unless_edited_or_in_use(boxer):
    take = spinning(boxer)
    played(boxer, take)
    again = played(boxer, take)
    assert (again.action.name, again.warnings) == ("Motion", [])
    again.action.pose_markers.new("Mine")
    assert "'Motion' has been edited" in played(boxer, take).warnings[0]
    fresh = hands(boxer, range(1, 40))
    api.bake_fatigue(boxer, fatigue=0.5)
    assert (fresh - hands(boxer, range(1, 40)))[..., 2].mean() > 0.03
    assert played(boxer, take).action.name == "Motion.002"


def test_cancelling_leaves_the_scene_as_it_was(boxer):
    take, before, pose = spinning(boxer), scene_state(), world_matrices(boxer, frames=[1])
    job = key_take(boxer, take)
    next(job)
    job.close()
    assert scene_state() == before
    assert world_matrices(boxer, frames=[1]) == pytest.approx(pose)


def test_an_action_read_and_keyed_again_is_the_same_motion(boxer):
    (reading,) = finish(figures.read_takes(boxer, [playing(boxer).action]))
    assert same_figure(reading.take.figure, figures.read_figure(boxer))
    before = world_matrices(boxer)
    played(boxer, reading.take)
    assert world_matrices(boxer) == pytest.approx(before, abs=2e-4)


def test_files_of_any_format_are_read_without_a_trace(boxer, data, tmp_path):
    (tmp_path / "empty.bvh").write_text("")
    files = [data / "rigs" / name for name in ("CesiumMan.glb", "Fox.glb", "human-female.glb")]
    files += [data / "c3d" / "02_01.c3d", tmp_path / "empty.bvh", tmp_path / "two.fbx"]
    files += [data / "rigs" / "animation-human-jumping-jacks.blend"]
    source = playing(boxer).action
    actions = [source, played(boxer, spinning(boxer)).action]
    export_file(boxer, files[5], actions)

    def state():
        kinds = ("libraries", "texts", "shape_keys", "collections", "materials", "images")
        return scene_state(), [len(getattr(bpy.data, kind)) for kind in kinds]

    before, left_out = state(), {}
    readings = finish(figures.read_takes(boxer, files, left_out=left_out))
    assert state() == before
    assert sorted(left_out) == [1, 2, 4]
    assert [reading.clip for reading in readings] == [0, 3, 5, 5, 6]
    assert {r.name for r in readings} >= {"CesiumMan", "02_01", "Motion", source.name}
    assert readings[1].take.seconds == pytest.approx(2.85, abs=0.05)
    with pytest.raises(WindedError, match="holds no motion"):
        finish(figures.read_takes(boxer, files[2:]))


@pytest.mark.parametrize("rig", ["Knight.glb", "CesiumMan.glb", "human-kenney.glb"])
def test_a_retargeted_walk_keeps_the_skin_on_the_floor(scene, data, rig):
    armature, file = api.import_motion(data / "rigs" / rig), data / "mocap" / "clips" / "walk.bvh"
    floor, walk = skin_points(armature)[:, 2].min(), levelled(read_takes([file])[0])
    motion = api.retarget(file, armature)
    assert (motion.action.name, motion.warnings) == ("walk_retargeted", [])
    skins = [item for item in scene.objects if item.type == "MESH" and item.find_armature()]
    for frame in range(1, len(walk), 4):
        scene.frame_set(frame)
        shapes = (item.evaluated_get(bpy.context.evaluated_depsgraph_get()) for item in skins)
        assert abs(min(triangles(shape)[0][:, 2].min() for shape in shapes) - floor) < 0.03
    travel = norm(
        np.subtract(*joints(armature, ["thigh.L", "thigh.R"], [1, len(walk)]).mean(axis=1))
    )
    scale = figures.read_figure(armature).size / walk.figure.size
    assert travel == pytest.approx(scale * norm(walk.root[-1] - walk.root[0]), 0.03)


def test_fingers_go_from_one_rig_to_another(scene, data):
    armature = api.import_motion(data / "rigs" / "m2m-sample-rig.glb")
    file = data / "rigs" / "AnimationLibrary_Godot_Standard.gltf"

    def reach():
        bones = world_matrices(armature, ["hand_l", "middle_03_l"], [5])[0, :, :3, 3]
        return norm(bones[1] - bones[0])

    rest = norm(
        np.subtract(*(armature.data.bones[b].head_local for b in ("hand_l", "middle_03_l")))
    )
    assert api.retarget(file, armature, "Punch_Jab").action.name == "Punch_Jab_retargeted"
    assert reach() < 0.75 * rest


def test_retargeting_from_an_armature_starts_where_the_target_stands(boxer):
    other = rebuilt(boxer, last_frame=2)
    other.location = 3, 0, 1
    bpy.context.view_layer.update()
    api.retarget(boxer, other)
    assert gap(hands(other), hands(boxer) + np.array([3, 0, 1])) < 0.04
    with pytest.raises(WindedError, match="no action 'Waltz'"):
        api.retarget(boxer, other, "Waltz")
