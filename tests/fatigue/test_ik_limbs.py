"""Hand-made IK limbs: with no pole, and with a goal that copies from its own hand or foot."""

import bpy
import numpy as np
import pytest
from scenes import contents, gap, play, playing, world_matrices

from winded import api
from winded.scene.actions.tracks import Track
from winded.scene.temporary import selecting

FRAMES = np.arange(1, 30, 2)
LIMBS = [
    tuple(f"{part}.{side}" for part in parts)
    for parts in (("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand"))
    for side in "LR"
]
MIDDLES, ENDS = ([limb[joint] for limb in LIMBS] for joint in (1, 2))


def places(rig, bones):
    return world_matrices(rig, bones, FRAMES)[..., :3, 3]


def twin(rig, with_ik):
    """Copy the demo with a slight bend in each limb, and IK goals with no poles if asked."""
    other = rig.copy()
    other.data = rig.data.copy()
    other.animation_data_clear()
    bpy.context.scene.collection.objects.link(other)
    with selecting([other]):
        bpy.ops.object.mode_set(mode="EDIT")
        bones = other.data.edit_bones
        for upper, lower, end in LIMBS:
            bones[lower].head.y += -0.02 if "thigh" in upper else 0.02
            bones[upper].tail = bones[lower].head
            goal = bones.new(f"goal_{end}")
            goal.head, goal.tail, goal.use_deform = bones[end].head, bones[end].tail, False
        bpy.ops.object.mode_set(mode="OBJECT")
    for bone in other.pose.bones:
        bone.matrix_basis.identity()
    for _, lower, end in LIMBS if with_ik else ():
        ik = other.pose.bones[lower].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = other, f"goal_{end}", 2
    return other


def close_cycles(rig, kind="COPY_ROTATION"):
    for end in ENDS:
        copy = rig.pose.bones[f"goal_{end}"].constraints.new(kind)
        copy.target, copy.subtarget = rig, end


@pytest.fixture
def rigs(demo):
    """The walking demo, and a plain and an IK twin that it is retargeted to."""
    play(demo, Track.of(demo, bpy.data.actions["Walk"]))
    plain, rig = twin(demo, False), twin(demo, True)
    api.retarget(demo, plain, name="plain")
    return demo, plain, rig


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1)])
def test_limbs_with_no_pole_retarget_and_bake_as_plain_ones(rigs, scale):
    demo, plain, rig = rigs
    plain.scale = rig.scale = scale
    api.retarget(demo, plain, name="plain")
    assert api.retarget(demo, rig).warnings == []
    assert gap(places(rig, MIDDLES + ENDS), places(plain, MIDDLES + ENDS)) < 0.005
    source = playing(rig).action
    assert contents(api.bake_fatigue(rig, fatigue=0, build_up=0).action) == contents(source)
    api.bake_fatigue(plain, fatigue=0.6, legs=1)
    assert api.bake_fatigue(rig, source, fatigue=0.6, legs=1).warnings == []
    assert gap(places(rig, MIDDLES + ENDS), places(plain, MIDDLES + ENDS)) < 0.015


def test_limbs_in_a_cycle_are_retargeted_in_fk(rigs):
    demo, plain, rig = rigs
    close_cycles(rig, "COPY_TRANSFORMS")
    (warning,) = api.retarget(demo, rig).warnings
    assert "'goal_foot.L'" in warning
    assert gap(places(rig, MIDDLES + ENDS), places(plain, MIDDLES + ENDS)) < 0.002
    api.bake_fatigue(plain, fatigue=0.6, legs=1)
    assert api.bake_fatigue(rig, fatigue=0.6, legs=1).warnings == []
    assert gap(places(rig, ENDS), places(plain, ENDS)) < 0.015


def test_a_cycle_does_not_change_a_bake(rigs):
    demo, _, rig = rigs
    source = api.retarget(demo, rig).action
    api.bake_fatigue(rig, fatigue=0.6, legs=1)
    expected = places(rig, MIDDLES + ENDS)
    close_cycles(rig)
    assert api.bake_fatigue(rig, source, fatigue=0.6, legs=1).warnings == []
    for end in ENDS:  # with them, Blender plays any action a frame late
        constraints = rig.pose.bones[f"goal_{end}"].constraints
        constraints.remove(constraints[0])
    assert gap(places(rig, MIDDLES + ENDS), expected) < 0.002


def test_a_knee_that_a_limit_bends_backwards_is_warned_of(rigs):
    demo, _, rig = rigs
    thigh, shin = (rig.pose.bones[bone] for bone in LIMBS[0][:2])
    thigh.lock_ik_y = shin.lock_ik_y = shin.lock_ik_z = shin.use_ik_limit_x = True
    shin.ik_min_x, shin.ik_max_x = -3.0, 0.0
    assert any("left leg" in warning for warning in api.retarget(demo, rig).warnings)
