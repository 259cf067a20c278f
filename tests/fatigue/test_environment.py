"""Supports, obstacles, platforms, held things and things to look at, in Blender's scene."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from scenes import gap, hands, joints, play, playing, scene_state, world_matrices
from tiring import cmu_text

from winded import api
from winded.core.arrays import angle_between
from winded.jobs.demo import add_demo_character

FRAMES = np.arange(1, 60, 2)


def add_box(name, centre, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre)
    box = bpy.context.object
    box.name, box.scale = name, size
    bpy.context.view_layer.update()
    return box


def baked(rig, measure, **settings):
    """Bake, measure the result, and leave the source playing."""
    source = playing(rig)
    result = api.bake_fatigue(rig, **{"fatigue": 0.6} | settings)
    found = measure()
    play(rig, source)
    return found, result


@pytest.fixture
def clerk(scene):
    """The demo character, standing still with its forearms level."""
    rig = add_demo_character()
    api.bake_fatigue(rig, "Idle", fatigue=0, build_up=0)
    scene.frame_set(1)
    rig.animation_data.action = None
    for side in "LR":
        bone = rig.pose.bones[f"forearm.{side}"]
        level = (bone.tail - bone.head).rotation_difference(Vector((0, -1, 0))).to_matrix().to_4x4()
        bone.matrix = (
            Matrix.Translation(bone.head) @ level @ Matrix.Translation(-bone.head) @ bone.matrix
        )
    for frame in (1, 60):
        for bone in rig.pose.bones:
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            bone.keyframe_insert("location", frame=frame)
    return rig


def add_desk(rig, below):
    """With its top that far under the wrists."""
    wrist = hands(rig, [1])[0].mean(axis=0)
    return add_box("Desk", wrist - [0, 0.3, below + 0.02], (1.4, 0.7, 0.04)), wrist[2] - below


def test_hands_rest_on_a_desk_that_takes_their_weight(clerk, record_property):
    fresh, (desk, _) = hands(clerk, FRAMES), add_desk(clerk, 0.04)
    (on, resting), (off, holding), (loose, _) = (
        baked(clerk, lambda: hands(clerk, FRAMES), **each)
        for each in ({}, {"environment": "none"}, {"contacts": 0})
    )
    record_property("supports m", gap(on, fresh))
    assert gap(on, fresh) < 0.01 < 0.1 < min(gap(off, fresh), gap(loose, fresh))
    elbow = resting.joints.index("elbow.L")
    assert resting.load[:, elbow].mean() < 0.5 * holding.load[:, elbow].mean()

    desk.hide_viewport = True
    assert gap(baked(clerk, lambda: hands(clerk, FRAMES))[0], off) < 1e-4
    for named in (desk, [desk.name], desk.users_collection[0].objects[:]):
        assert gap(baked(clerk, lambda: hands(clerk, FRAMES), environment=named)[0], on) < 1e-4
    assert desk.hide_viewport


def test_hands_sink_onto_a_desk_and_no_further(clerk):
    fresh, (_, top) = hands(clerk, FRAMES), add_desk(clerk, 0.2)
    tired, _ = baked(clerk, lambda: hands(clerk, FRAMES), fatigue=0.8)
    free, _ = baked(clerk, lambda: hands(clerk, FRAMES), fatigue=0.8, environment="none")
    assert free[..., 2].max() < top < tired[..., 2].min() < fresh[..., 2].min() - 0.05


def test_the_head_stays_out_of_a_wall(clerk):
    def head():
        return joints(clerk, ["head"], FRAMES)[..., 1].min()

    face = head() - 0.2
    add_box("Cupboard", (0, face - 0.2, 1.7), (1.5, 0.4, 0.8))
    assert baked(clerk, head, environment="none")[0] < face + 0.05 < baked(clerk, head)[0]


def test_a_wall_at_the_back_takes_the_trunks_weight(clerk):
    chest = joints(clerk, ["chest"], [1])[0, 0]
    add_box("Wall", (0, chest[1] + 0.23, 1), (2, 0.2, 2))
    (hips, leant), (_, free) = (
        baked(clerk, lambda: joints(clerk, ["pelvis"], FRAMES), environment=each)
        for each in ("auto", "none")
    )
    trunk = leant.joints.index("trunk")
    assert leant.load[:, trunk].mean() < 0.5 * free.load[:, trunk].mean()
    assert (hips - joints(clerk, ["pelvis"], FRAMES))[..., 1].max() < 0.02


def test_the_default_cube_is_no_support(boxer):
    alone, _ = baked(boxer, lambda: hands(boxer, FRAMES))
    bpy.ops.mesh.primitive_cube_add()
    assert gap(baked(boxer, lambda: hands(boxer, FRAMES))[0], alone) < 1e-5


def test_hands_stay_on_the_rungs_of_a_ladder(data, scene, tmp_path, record_property):
    (file := tmp_path / "ladder.bvh").write_text(cmu_text(data, "14_33"))
    rig = api.import_motion(file)
    frames = np.arange(2, rig.animation_data.action.frame_range[1], scene.render.fps // 30)
    fresh = hands(rig, frames)
    is_held = np.linalg.norm(np.gradient(fresh, axis=0), axis=-1) * 30 < 0.15
    is_held[:58] = is_held[290:] = False
    for place in np.unique(fresh[is_held].round(1), axis=0):
        add_box("Rung", place - [0, 0, 0.04], (0.06, 0.06, 0.03))
    misses = np.linalg.norm(baked(rig, lambda: hands(rig, frames))[0] - fresh, axis=-1)[is_held]
    record_property("supports m", misses.max())
    assert misses.max() < 0.01


def test_hands_stay_on_a_crate_that_moves(clerk, scene, record_property):
    wrist = hands(clerk, [1])[0].mean(axis=0)
    crate = add_box("Crate", wrist - [0, 0.42, 0], (0.9, 0.6, 0.8))
    for frame, y in ((1, 0), (60, -1.5)):
        for item, start in ((clerk, 0), (crate, wrist[1] - 0.42)):
            item.location.y = start + y
            item.keyframe_insert("location", frame=frame)
    fresh = hands(clerk, FRAMES)
    record_property("supports m", miss := gap(baked(clerk, lambda: hands(clerk, FRAMES))[0], fresh))
    assert (
        miss
        < 0.01
        < 0.1
        < gap(baked(clerk, lambda: hands(clerk, FRAMES), environment="none")[0], fresh)
    )


@pytest.mark.parametrize("channel", ["location", "rotation_euler"])
def test_legs_tire_on_a_platform_as_on_the_ground(boxer, scene, channel):
    def sink():
        fresh = joints(boxer, ["pelvis"], FRAMES)
        return (fresh - baked(boxer, lambda: joints(boxer, ["pelvis"], FRAMES))[0])[..., 2].mean()

    still, deck = sink(), bpy.data.objects.new("Deck", None)
    scene.collection.objects.link(deck)
    boxer.parent, boxer.location.x = deck, 5
    for frame, value in (
        (1, (0, 0, 0)),
        (241, (0, 0, 8) if channel == "location" else (0.15, 0, 1.5)),
    ):
        setattr(deck, channel, value)
        deck.keyframe_insert(channel, frame=frame)
    assert still > 0.03
    assert sink() == pytest.approx(still, rel=0.2)


def add_sword(rig, way):
    """A metre long, from the right wrist along `way`. Returns it, and what traces its tip."""
    wrist, way = Vector(hands(rig, [1])[0, 1]), Vector(way).normalized()
    sword = add_box("Sword", wrist + way / 2, (0.04, 0.01, 1))
    sword.rotation_euler = way.to_track_quat("Z").to_euler()
    bpy.context.view_layer.update()
    placed = sword.matrix_world.copy()
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "hand.R"
    sword.matrix_world = placed
    local = np.linalg.solve(world_matrices(rig, ["hand.R"], [1])[0, 0], [*(wrist + way), 1])
    return sword, lambda: (world_matrices(rig, ["hand.R"], FRAMES)[:, 0] @ local)[:, :3]


def test_a_blade_sinks_to_the_floor_and_no_further(clerk, record_property):
    _, tip = add_sword(clerk, (0, -0.5, -1))
    kept, free = (baked(clerk, tip, environment=each)[0][:, 2] for each in ("auto", "none"))
    record_property("blade m", [kept.min(), free.min()])
    assert free.min() < -0.05 < 0 < kept.min() < tip()[:, 2].min() - 0.03


def test_a_swords_lever_loads_the_wrist_which_droops(clerk):
    def bend():
        forearm, hand = world_matrices(clerk, ["forearm.R", "hand.R"], FRAMES)[..., :3, 1].swapaxes(
            0, 1
        )
        return np.degrees(np.arcsin(forearm[:, 2]) - np.arcsin(hand[:, 2])).mean()

    sword, _ = add_sword(clerk, (0, -1, 0))
    (point, short), (lever, long) = (
        baked(clerk, bend, grip="off", loads=[{"at": "hand.R", "mass": 1.5} | more])
        for more in ({}, {"object": sword})
    )
    wrist = long.joints.index("wrist.R")
    assert long.load[:, wrist].mean() > 3 * short.load[:, wrist].mean()
    assert lever > point + 3


def test_the_eyes_follow_an_object(boxer, scene, record_property):
    target = bpy.data.objects.new("Opponent", None)
    scene.collection.objects.link(target)
    for frame, place in ((1, (-1, -1.5, 1.9)), (60, (0.7, -1.2, 1.0))):
        target.location = place
        target.keyframe_insert("location", frame=frame)
    api.bake_fatigue(boxer, fatigue=0.6, look_at=target)
    ahead = boxer.data.bones["head"].matrix_local.to_3x3().inverted() @ Vector((0, -1, 0))
    misses = []
    for frame in FRAMES:
        head = world_matrices(boxer, ["head"], [frame])[0, 0]
        eyes = head @ [0, 0.07, 0, 1]
        misses.append(
            np.degrees(angle_between(head[:3, :3] @ ahead, target.location - Vector(eyes[:3])))
        )
    record_property("look_at degrees", max(misses))
    assert max(misses) < 5


@pytest.mark.parametrize(
    "setting",
    [{"environment": "Ghost"}, {"look_at": "Ghost"}, {"loads": [{"mass": 2, "object": "Ghost"}]}],
)
def test_a_missing_object_is_refused_by_name(boxer, setting):
    before = scene_state()
    with pytest.raises(api.WindedError, match="Ghost"):
        api.bake_fatigue(boxer, **setting)
    assert scene_state() == before
