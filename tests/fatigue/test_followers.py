"""Bones that are keyed to mirror a hand or a foot, as Unreal's IK bones are."""

import bpy
import numpy as np
import pytest
from scenes import contents, gap, play, world_matrices

from winded import api
from winded.core import rotation
from winded.scene.actions.tracks import Track, bone_path
from winded.scene.rigs import orientations
from winded.scene.temporary import selecting

# Each bone's parent, what it mirrors, and how far along that it sits.
FOLLOWERS = {
    "gun": ("base", "hand.R", 0.0),
    "other": ("gun", "hand.L", 0.0),
    "mark": ("base", "foot.R", 0.0),
    "sword": ("base", "hand.L", 0.15),
}


def add_followers(rig, clips):
    with selecting([rig]):
        bpy.ops.object.mode_set(mode="EDIT")
        edit = rig.data.edit_bones
        for name, (parent, *_) in {"base": (None,), "camera": ("base",), **FOLLOWERS}.items():
            bone = edit.new(name)
            bone.tail, bone.parent = (0, 0.1, 0), edit[parent] if parent else None
        bpy.ops.object.mode_set(mode="OBJECT")
    for clip in clips:
        play(rig, track := Track.of(rig, bpy.data.actions[clip]))
        frames, placed = frames_of(track.action), {"base": np.eye(4)}
        for name, (parent, end, along) in FOLLOWERS.items():
            placed[name] = seat(rig, end, along, frames)
            basis = np.linalg.inv(placed[parent]) @ placed[name]
            turns = rotation.continuous(orientations(basis))
            track.key(bone_path(name, "location"), frames, basis[:, :3, 3])
            track.key(bone_path(name, "rotation_quaternion"), frames, turns)
        track.key(
            bone_path("camera", "location"), frames[[0, -1]], np.array([[0, 0, 1], [0.3, 0, 1]])
        )


def frames_of(action):
    first, last = action.frame_range
    return np.arange(round(first), int(last) + 1)


def seat(rig, end, along, frames):
    matrices = world_matrices(rig, [end], frames)[:, 0]
    matrices[:, :3, 3] += along * matrices[:, :3, 1]
    return matrices


def stray(rig, frames):
    """The furthest that a follower is from its seat: in metres, or in the length of an axis."""
    seats = np.stack([seat(rig, end, along, frames) for _, end, along in FOLLOWERS.values()], 1)
    return np.abs(world_matrices(rig, list(FOLLOWERS), frames) - seats).max()


@pytest.mark.parametrize(
    ("clip", "settings"),
    [
        ("Punch", {"legs": 0}),
        ("Punch", {"output": "layer"}),
        ("Punch", {"slowing": 1}),
        ("Walk", {"freedom": "steps"}),
        ("Walk", {"freedom": "full", "repeat": 3}),
    ],
)
def test_followers_stay_on_the_tired_hands_and_feet(demo, clip, settings):
    add_followers(demo, [clip])
    result = api.bake_fatigue(demo, fatigue=0.7, **settings)
    assert stray(demo, frames_of(result.action)[::2]) < 0.002


def test_followers_stay_on_in_a_set(demo):
    add_followers(demo, ["Idle", "Punch"])
    for result in api.bake_fatigue_set(demo, ["Idle", "Punch"], fatigue=0.7):
        play(demo, Track.of(demo, result.action))
        assert stray(demo, frames_of(result.action)[::2]) < 0.003


def test_other_bones_and_fresh_bakes_are_left_alone(demo):
    add_followers(demo, ["Punch"])
    source, frames = bpy.data.actions["Punch"], np.arange(1, 90, 8)
    camera = world_matrices(demo, ["camera"], frames)
    assert contents(api.bake_fatigue(demo, fatigue=0, build_up=0).action) == contents(source)
    api.bake_fatigue(demo, source, fatigue=0.7)
    assert gap(world_matrices(demo, ["camera"], frames), camera) == 0


def test_the_knights_leftover_ik_bones_follow(data, scene):
    rig, frames = api.import_motion(data / "rigs" / "Knight.glb"), np.arange(0, 30, 2)
    play(rig, Track.of(rig, bpy.data.actions["Walking_A"]))

    def gaps():
        bones = ["wrist.r", "foot.l"], ["handIK.r", "IK-foot.l"]
        ends, goals = (world_matrices(rig, own, frames)[..., :3, 3] for own in bones)
        return np.linalg.norm(ends - goals, axis=-1)

    fresh = gaps()
    api.bake_fatigue(rig, fatigue=0.7)
    assert np.abs(gaps() - fresh).max() < 0.001
    api.bake_fatigue(rig, fatigue=0.7, freedom="steps")
    assert gaps().max() < fresh.max() + 0.001
