"""Control rigs: a pruned copy plays as the rig does, and known controls never outlive an edit."""

import bpy
import numpy as np
from numpy.testing import assert_allclose
from rigify_rigs import rigify
from scenes import scene_state, world_matrices

from winded.core.progress import finish
from winded.scene.actions.sources import Source
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.keying.controls import find_controls
from winded.scene.rigs import read_humanoid
from winded.scene.sampling.signature import signature
from winded.scene.sampling.stage import staged
from winded.scene.sampling.upstream import Upstream

FRAMES = np.arange(1.0, 26)
HAND = "DEF-hand.L"
ARM = "upper_arm_parent.L"


def sampled(rig, bones):
    """The bones' matrices, and whether a copy of the rig was in the file meanwhile."""
    count = len(bpy.data.objects)
    with staged(Source.of(rig)) as stage:
        job = stage.sample(FRAMES, bones)
        next(job)
        return len(bpy.data.objects) > count, finish(job).matrices


def assert_plays_alike(rig, bones, *, is_pruned=True):
    was_pruned, matrices = sampled(rig, bones)
    assert was_pruned == is_pruned
    assert_allclose(matrices, world_matrices(rig, bones, FRAMES)[..., :3, :], atol=1e-5)


def drive(owner, name, target, path):
    driver = owner.driver_add(name).driver
    driver.type = "SUM"
    source = driver.variables.new().targets[0]
    source.id, source.data_path = target, path
    return driver


def overridden(rig, file):
    """Save the rig, and link it into an empty file as an editable override."""
    bpy.ops.wm.save_as_mainfile(filepath=str(file), copy=True)
    name = rig.name
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(file), link=True) as (_, wanted):
        wanted.objects = [name]
    scene = bpy.context.scene
    scene.collection.objects.link(linked := wanted.objects[0])
    return linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)


def test_a_pruned_rig_plays_as_the_whole_does(rigify_file, tmp_path):
    rig = rigify(rigify_file, fk=[0, 0.5, 1, 1, 0, 0])
    track, pose = Track.playing(rig.animation_data), rig.pose.bones
    track.key(bone_path("shoulder.L", "location"), np.ones(1), np.array([[0.02, 0, 0.03]]))
    track.key(bone_path("breast.R", "location"), np.array([1, 25]), np.eye(3)[:2])
    # The hand reads one far bone through a driver, and another's bent shape.
    pull = pose[HAND].constraints.new("COPY_LOCATION")
    pull.target, pull.subtarget, pull.head_tail = rig, "DEF-spine.003", 0.5
    pull.use_bbone_shape = True
    drive(pull, "influence", rig, bone_path("breast.R", "location[1]"))
    assert "DEF-breast.L" not in Upstream.of(rig, [HAND]).bones
    assert_plays_alike(rig, [HAND, "DEF-foot.R"])
    assert_plays_alike(overridden(rig, tmp_path / "library.blend"), [HAND])


def test_a_rig_that_reads_another_object_plays_whole(rigify_file):
    rig = rigify(rigify_file, fk=0)
    goal = bpy.data.objects.new("Goal", None)
    goal.parent, goal.parent_type, goal.parent_bone = rig, "BONE", "breast.R"
    bpy.context.scene.collection.objects.link(goal)
    rig.pose.bones[HAND].constraints.new("COPY_LOCATION").target = goal
    assert_plays_alike(rig, [HAND], is_pruned=False)


def test_cancelled_sampling_leaves_no_copy(rigify_file):
    rig = rigify(rigify_file, fk=0)
    before = scene_state(), bpy.data.armatures.keys()
    with staged(Source.of(rig)) as stage:
        job = stage.sample(FRAMES, [HAND])
        next(job)
        job.close()
    assert (scene_state(), bpy.data.armatures.keys()) == before


def test_every_kind_of_edit_changes_the_signature(rigify_file):
    rig = rigify(rigify_file, fk=0)
    solver = rig.pose.bones["MCH-forearm_ik.L"]
    driver = next(c for c in rig.animation_data.drivers if '"ORG-hand.L"' in c.data_path).driver
    edits = [
        (solver, "lock_ik_x", True),
        (solver.constraints[0], "chain_count", 1),
        (solver.constraints[0], "subtarget", "hand_ik.L"),
        (solver.bone, "inherit_scale", "NONE"),
        (rig.pose.bones["hand_ik.L"], "rotation_mode", "ZXY"),
        (driver, "type", "MAX"),
        (driver.variables[0].targets[0], "data_path", f'pose.bones["{ARM}"]["IK_Stretch"]'),
    ]
    last = signature(Upstream.of(rig, [HAND]))
    for owner, name, value in edits:
        assert signature(Upstream.of(rig, [HAND])) == last
        setattr(owner, name, value)
        before, last = last, signature(Upstream.of(rig, [HAND]))
        assert last != before, name
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["hand_ik.L"].roll += 0.1
    bpy.ops.object.mode_set(mode="OBJECT")
    assert signature(Upstream.of(rig, [HAND])) != last


def left_arm_controls(rig):
    """The controls of the left arm, and how many frames were played to find them."""
    played = []

    def count(*_):
        played.append(1)

    bpy.app.handlers.frame_change_post.append(count)
    source = Source.of(rig)
    with staged(source) as stage:
        controls = finish(find_controls(stage, source, read_humanoid(rig), FRAMES))
    bpy.app.handlers.frame_change_post.remove(count)
    return {control.bone for control in controls if control.bone.endswith(".L")}, len(played)


def test_controls_are_remembered_until_the_rig_changes(rigify_file, tmp_path):
    def with_pole(rig):
        rig.pose.bones[ARM]["pole_vector"] = True
        rig.update_tag()
        assert left_arm_controls(rig)[0] - first == {"upper_arm_ik_target.L"}

    rig, saved = rigify(rigify_file, fk=0), str(tmp_path / "rig.blend")
    bpy.ops.wm.save_as_mainfile(filepath=saved, copy=True)
    bpy.ops.ed.undo_push()
    first, frames = left_arm_controls(rig)
    bpy.context.scene.frame_set(22)  # which stretches bones
    again, fewer = left_arm_controls(rig)
    assert again == first
    assert fewer < frames / 20

    # A limit that the pose keeps within changes nothing but the rig.
    rig.pose.bones["hand_ik.L"].constraints.new("LIMIT_SCALE")
    assert left_arm_controls(rig) == (first, frames)
    with_pole(rig)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    rig = bpy.data.objects["rig"]
    assert left_arm_controls(rig)[0] == first
    with_pole(rig)
    bpy.ops.wm.open_mainfile(filepath=saved, use_scripts=False)
    rig = bpy.data.objects["rig"]
    assert left_arm_controls(rig)[0] == first
    rig = overridden(rig, tmp_path / "library.blend")
    assert left_arm_controls(rig)[0] == first
    with_pole(rig)
