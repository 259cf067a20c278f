"""The demo's clips hold up as motion: on their feet, in step, and under gravity."""

from functools import cache

import bpy
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from winded import api
from winded.core import rotation
from winded.core.arrays import angle_between, norm
from winded.core.body.model import GRAVITY
from winded.core.demo import balance
from winded.core.demo.acting import HEEL
from winded.core.demo.clips import demo_clips
from winded.core.fatigue.solve.shot import Shot
from winded.core.signals import runs, second_derivative
from winded.core.skeleton.humanoid import Humanoid
from winded.core.skeleton.mannequin import mannequin
from winded.jobs.demo import add_demo_character, add_demo_clips
from winded.scene.actions import nla
from winded.scene.actions.tracks import Track

RATE = 30
ENDS = {
    "Idle": ("Idle", "Idle"),
    "Idle to Walk": ("Idle", "Walk"),
    "Walk": ("Walk", "Walk"),
    "Walk Turn Left": ("Walk", "Walk"),
    "Walk Turn Right": ("Walk", "Walk"),
    "Walk to Run": ("Walk", "Run"),
    "Run": ("Run", "Run"),
    "Run to Walk": ("Run", "Walk"),
    "Walk to Idle": ("Walk", "Idle"),
    "Jump": ("Idle", "Idle"),
    "Punch": ("Idle", "Idle"),
    "Throw": ("Idle", "Idle"),
}
every_clip = pytest.mark.parametrize("name", ENDS)
clips = cache(demo_clips)


def soles(name):
    """Each foot's heel and ball `(frames, 2, 2, 3)`, at height 0 when it stands."""
    clip = clips()[name]
    poses = clip.poses()

    def points(side):
        turn = poses.rotations[:, clip.names.index(f"foot.{side}")]
        heel = poses.head(f"foot.{side}") + rotation.rotate(turn, HEEL)
        return np.stack([heel, poses.head(f"toe.{side}") - [0, 0, 0.025]], axis=1)

    return np.stack([points("L"), points("R")], axis=1)


def is_down(name):
    return soles(name)[..., 2] < 1e-5


def support(name):
    """The floor's upward force in body weights, by the body that a bake fits to the rig."""
    clip = clips()[name]
    fitted = Shot.of_clip(clip).kinetics()
    body, motion = fitted.body, fitted.source
    centres = motion.joint_positions(body) + rotation.rotate(motion.rotations, body.centres)
    return 1 + second_derivative(centres[..., 2] @ body.masses, RATE) / GRAVITY / body.masses.sum()


def heading(clip, frame):
    ahead = rotation.rotate(clip.rotations[frame, 0], [0.0, -1.0, 0.0])
    return np.arctan2(ahead[0], -ahead[1])


@every_clip
def test_feet_do_not_slide_during_contact(name):
    points, down = soles(name), is_down(name)
    assert down.any(axis=(1, 2)).mean() > 0.5
    assert norm(np.diff(points, axis=0))[down[1:] & down[:-1]].max() < 1e-4
    assert points[..., 2].min() > -1e-4


@every_clip
def test_the_skin_stays_above_the_floor(name):
    clip = clips()[name]
    humanoid, poses = Humanoid.of(name, clip.skeleton()), clip.poses()
    skin = mannequin(humanoid, humanoid.rest())
    is_low = skin.vertices[:, 2] < 0.1
    bones = [clip.names.index(bone) for bone in skin.bones[is_low]]
    local = skin.vertices[is_low] - clip.skeleton().heads[bones]
    posed = poses.heads[:, bones] + rotation.rotate(poses.rotations[:, bones], local)
    assert -0.003 < posed[..., 2].min() < 0.003


@every_clip
def test_clips_fit_end_to_end(name):
    def shape(clip, frame):
        heads = clip.poses().heads[frame]
        back = rotation.from_rotvec(np.array([0, 0, -heading(clip, frame)]))
        return rotation.rotate(back, heads - heads[0] * [1, 1, 0])

    for frame, other in zip((0, -1), ENDS[name], strict=True):
        gap = norm(shape(clips()[name], frame) - shape(clips()[other], 0)).max()
        assert gap < (0.001 if name == other or other == "Idle" else 0.03)


@pytest.mark.parametrize(
    ("name", "speeds", "cadences", "stance"),
    [("Walk", (1.2, 1.4), (105, 120), (0.57, 0.64)), ("Run", (2.8, 3.2), (160, 175), (0.3, 0.4))],
)
def test_gait_parameters_are_in_the_human_range(name, speeds, cadences, stance):
    path, down = clips()[name].positions["pelvis"], is_down(name).any(axis=2)
    seconds = (len(path) - 1) / RATE
    assert speeds[0] < (path[0, 1] - path[-1, 1]) / seconds < speeds[1]
    assert cadences[0] < (down[1:] & ~down[:-1]).sum() / seconds * 60 < cadences[1]
    assert stance[0] < down[1:].mean() < stance[1]


def test_a_walk_rolls_from_heel_to_ball_with_the_arms_against_the_legs():
    left = is_down("Walk")[:32, 0]
    starts, _ = runs(left @ [1, 2])
    assert left[starts].tolist() == [[True, False], [True, True], [False, True], [False, False]]
    poses = clips()["Walk"].poses()
    hand, foot = ((poses.head(bone) - poses.head("pelvis"))[:, 1] for bone in ("hand.L", "foot.L"))
    assert np.corrcoef(hand, foot)[0, 1] < -0.8


@pytest.mark.parametrize(("name", "degrees"), [("Walk Turn Left", 90), ("Walk Turn Right", -90)])
def test_turn_clips_change_the_heading(name, degrees):
    clip = clips()[name]
    assert np.degrees(heading(clip, -1) - heading(clip, 0)) == pytest.approx(degrees, abs=1)


@every_clip
def test_the_floor_only_pushes_and_flight_is_a_free_fall(name):
    force, is_flying = support(name), ~is_down(name).any(axis=(1, 2))[1:-1]
    assert is_flying.any() == ("Run" in name or name == "Jump")
    assert np.abs(force[is_flying]).max(initial=0) < 0.1
    assert force.min() > -0.1
    assert force.max() < (2.6 if is_flying.any() else 1.4)


@every_clip
def test_knees_neither_lock_nor_jerk(name):
    poses = clips()[name].poses()
    for side in "LR":
        hip, knee, ankle = (poses.head(f"{part}.{side}") for part in ("thigh", "shin", "foot"))
        bend = np.degrees(angle_between(knee - hip, ankle - knee))
        assert 5 < bend.min() < bend.max() < 130
        assert norm(second_derivative(knee, RATE)).max() < 110


def test_the_centre_of_mass_topples_as_an_inverted_pendulum():
    time = np.arange(301) / RATE
    pressure = np.column_stack([np.sin(np.pi * time), 0 * time])
    track = balance.ground_track(pressure, np.ones(len(time)))
    assert track == pytest.approx(pressure / (1 + np.pi**2 / GRAVITY), abs=1e-3)


@given(st.integers(0, 1000))
@example(621)  # on which a plain search goes in circles
def test_the_pelvis_height_stays_under_any_upper_bound(seed):
    ceiling = np.random.default_rng(seed).uniform(0.9, 1.05, 60)
    path = balance.height(np.ones(60), ceiling, np.zeros(60, bool))
    assert (path - ceiling).max() == pytest.approx(0, abs=5e-4)


def test_the_character_gets_the_clips_once_and_keeps_boxing(scene):
    own = bpy.data.actions.new("Walk")
    armature = add_demo_character()
    count = len(bpy.data.actions)
    actions = add_demo_clips(armature)
    assert len(bpy.data.actions) == count == len(ENDS) + 2
    assert [action.name.removesuffix(".001") for action in actions] == list(ENDS)
    assert own not in actions
    assert all(action.use_fake_user for action in actions)
    assert armature.animation_data.action.name == "Boxing"


def test_the_actions_play_the_clips_at_any_frame_rate(boxer, scene):
    add_demo_clips(boxer)
    scene.render.fps = 60
    run = add_demo_clips(boxer)[list(ENDS).index("Run")]
    nla.play(boxer.animation_data, Track.of(boxer, run))
    scene.frame_set(1 + 2 * 40)
    heads = [boxer.pose.bones[name].head for name in clips()["Run"].names]
    assert np.array(heads) == pytest.approx(clips()["Run"].poses().heads[40], abs=1e-4)


def test_a_tired_clip_is_not_taken_for_the_demos_own(scene):
    armature = add_demo_character()
    api.bake_fatigue(armature, "Walk", quality="draft")
    assert {action.name for action in add_demo_clips(armature)} == set(demo_clips())
