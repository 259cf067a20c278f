"""Figures and takes, without Blender."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recorded_takes import read_takes, takes_of
from sample_takes import boxing, levelled, turn_between

from winded.core import rotation
from winded.core.arrays import X, Y, Z, angle_between, norm, unit
from winded.core.contact import detection, limb_ik
from winded.core.formats.bvh import read_bvh, write_bvh
from winded.core.motion.boxer import boxing_clip
from winded.core.motion.recordings import clip_of
from winded.core.motion.retargeting import mirrored, retarget, same_figure
from winded.core.skeleton import stance
from winded.core.skeleton.calibration import (
    figure_of,
    hinged_poses_of,
    is_figure_of,
    poses_of,
    take_of,
)
from winded.core.skeleton.humanoid import Humanoid

seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module", params=["accad/Male1_B15_WalkTurnAround", "clips/walk"])
def walk(request, data):
    return levelled(read_takes([data / "mocap" / f"{request.param}.bvh"])[0])


def reshaped(figure, thigh=1.0, shin=1.0, hips=1.0, feet=1.0):
    offsets = figure.offsets.copy()
    for part, factor in (("shin", thigh), ("foot", shin), ("thigh", [hips, 1, 1]), ("toe", feet)):
        offsets[figure.pair(part)] *= factor
    return replace(figure, offsets=offsets, soles=figure.soles * feet)


def knee_bends(take):
    hips, knees, ankles = (take.heads[:, take.figure.pair(p)] for p in ("thigh", "shin", "foot"))
    return np.degrees(angle_between(knees - hips, ankles - knees))


@given(seeds)
def test_two_bone_ik_reaches_any_goal_within_range(seed):
    random = np.random.default_rng(seed)
    frame = unit(random.normal(size=(20, 4)))
    bend = rotation.from_rotvec(random.uniform(0, 2.4, (20, 1)) * X)
    upper = rotation.rotate(frame, -0.45 * Z)
    lower = rotation.rotate(rotation.multiply(frame, bend), -0.4 * Z)
    limb, hinge = (np.zeros((20, 3)), upper, upper + lower), rotation.rotate(frame, X)
    goal = unit(random.normal(size=(20, 3))) * random.uniform(0.1, 0.849, (20, 1))
    first, second = limb_ik.two_bone_ik(*limb, goal, hinge)
    assert rotation.rotate(first, upper) + rotation.rotate(second, lower) == pytest.approx(goal)
    assert rotation.angle(np.array(limb_ik.two_bone_ik(*limb, upper + lower, hinge))).max() < 1e-5


@given(seeds)
def test_leg_ik_puts_the_feet_on_their_targets(seed):
    random, take = np.random.default_rng(seed), boxing()[:5]
    feet = take.figure.pair("foot")
    ankles = take.heads[:, feet] + random.uniform([-0.05, -0.05, 0.04], 0.1, (5, 2, 3))
    turns = rotation.from_rotvec(random.normal(0, 0.3, (5, 2, 3)))
    moved = limb_ik.place_feet(take, ankles, turns)
    assert moved.heads[:, feet] == pytest.approx(ankles)
    assert turn_between(moved.world[:, feet], turns).max() < 1e-4


@given(seeds)
def test_bone_axes_do_not_change_the_take(seed):
    clip = boxing_clip()
    skeleton, poses = clip.skeleton(), clip.poses(slice(0, 90, 6))
    axes = unit(np.random.default_rng(seed).normal(size=(len(skeleton.names), 4)))
    rolled = replace(poses, rotations=rotation.multiply(poses.rotations, axes))
    takes = [
        take_of(figure_of(Humanoid.of("Boxer", bones), [own], 5), own, 5)
        for bones, own in ((skeleton, poses), (replace(skeleton, rotations=axes), rolled))
    ]
    assert turn_between(*(take.rotations for take in takes)).max() < 1
    back = poses_of(takes[1])
    assert back.heads == pytest.approx(rolled.only(back.bones).heads, abs=1e-6)
    assert turn_between(back.rotations, rolled.only(back.bones).rotations).max() < 1e-4


@pytest.mark.parametrize(
    "file",
    ["mocap/accad/Male1_B1_StandToWalk", "mocap/clips/wave", "rigs/wave_hello", "rigs/05_20-daz"],
)
def test_any_skeleton_is_a_person_standing_on_flat_feet(data, file):
    (take,) = read_takes([data / f"{file}.bvh"])
    figure, take = take.figure, levelled(take)
    assert 0.9 < figure.size < 1.15
    for top, bottom in (("thigh", "foot"), ("upper_arm", "hand")):
        limbs = figure.standing[figure.pair(bottom)] - figure.standing[figure.pair(top)]
        assert np.degrees(angle_between(limbs, -Z)).max() < 3
    assert figure.standing[figure.roles["thigh.L"], 0] > 0.05
    is_flat = detection.detect(take.soles(), take.rate, figure.size).all(axis=2)
    ups = rotation.rotate(take.world[:, figure.pair("foot")][is_flat], Z)
    assert np.degrees(np.median(angle_between(ups, Z))) < 6
    assert turn_between(take.rotations[0], take.rotations[1]).mean() < 3


def test_a_take_has_the_files_own_joints_without_its_t_pose(data):
    file = data / "mocap" / "clips" / "walk.bvh"
    (take,), clip = read_takes([file]), read_bvh(file).clip
    poses = clip.transformed(stance.to_upright("Y"), 0.056444).poses(slice(1, None, 4))
    assert take.heads == pytest.approx(poses.only(take.figure.names).heads, abs=1e-6)


def test_clips_of_one_skeleton_share_a_figure(data):
    files = ["accad/Male1_A1_Stand", "clips/walk", "accad/Male1_A9_LieDown", "clips/run"]
    stand, walk, lie, run = (
        take.figure for take in read_takes(data / "mocap" / f"{file}.bvh" for file in files)
    )
    assert stand is lie
    assert walk is run
    assert not same_figure(stand, walk)


def test_a_figure_knows_its_own_rig():
    skeleton = boxing_clip().skeleton()
    turned, grown = (skeleton.transformed(rotation.from_rotvec(Z), scale) for scale in (1, 1.01))
    assert is_figure_of(boxing().figure, Humanoid.of("Boxer", turned))
    assert not is_figure_of(boxing().figure, Humanoid.of("Boxer", grown))


def test_a_single_pose_is_a_take():
    pose = replace(boxing_clip(), rotations=boxing_clip().rotations[:1], positions={})
    (take,) = takes_of([pose], ["Pose"])
    assert np.isfinite(retarget(take, reshaped(take.figure, thigh=0.7)).heads).all()


def test_a_figure_of_another_size_moves_in_proportion():
    take = boxing()
    assert retarget(take, take.figure) is take
    half = replace(take.figure, offsets=take.figure.offsets / 2, soles=take.figure.soles / 2)
    assert retarget(take, half).heads == pytest.approx(take.heads / 2, abs=1e-6)


@pytest.mark.parametrize(
    "shape", [{"thigh": 0.6, "shin": 0.5, "hips": 1.2}, {"shin": 1.3, "feet": 0.7}, {"feet": 1.5}]
)
def test_planted_feet_stay_planted_on_other_proportions(walk, shape):
    figure = reshaped(walk.figure, **shape)
    moved, is_down = retarget(walk, figure), detection.detect(walk.soles(), 30, walk.figure.size)

    def slide(take):
        pivots = norm(np.diff(take.soles(), axis=0)).min(axis=2)
        return pivots[(is_down[1:] & is_down[:-1]).any(axis=2)].mean()

    def jolt(take):
        return norm(np.diff(take.root, 2, axis=0)).max() / take.figure.size

    scale = figure.size / walk.figure.size
    lowest, old_lowest = (take.soles()[..., 2].min(axis=2) for take in (moved, walk))
    assert np.abs(lowest - scale * old_lowest)[is_down.any(axis=2)].max() < 0.004
    assert slide(moved) < 1.2 * slide(walk)
    assert knee_bends(moved).min() > 0.7 * knee_bends(walk).min()
    assert jolt(moved) < 1.2 * jolt(walk)


def test_another_skeleton_points_its_limbs_the_same_way(walk):
    moved = retarget(walk, boxing().figure)
    for top, bottom in (("upper_arm", "forearm"), ("forearm", "hand"), ("thigh", "foot")):
        old, new = (
            take.heads[:, take.figure.pair(bottom)] - take.heads[:, take.figure.pair(top)]
            for take in (walk, moved)
        )
        assert np.degrees(angle_between(old, new)).max() < 6


def test_long_toes_stay_out_of_the_floor(walk):
    def deepest(take):
        toes = rotation.rotate(take.world[:, take.figure.pair("toe")], -0.2 * Y)
        balls = take.soles()[:, :, 1, 2]
        return (balls + toes[..., 2] - np.minimum(balls, 0)).min()

    figure = reshaped(walk.figure, thigh=0.8)
    assert deepest(retarget(walk, figure)) < -0.03
    assert deepest(retarget(walk, replace(figure, toe_length=0.2))) > -0.01


def test_a_mirrored_take_is_the_mirror_image(walk):
    image, figure = mirrored(walk), walk.figure
    assert image.figure is figure
    assert image.soles() == pytest.approx(walk.soles()[:, ::-1] * [-1, 1, 1], abs=0.015)
    hands = walk.heads[:, figure.pair("hand")]
    assert norm(image.heads[:, figure.pair("hand")] - hands[:, ::-1] * [-1, 1, 1]).max() < 0.08


def test_hinged_limbs_bend_about_one_axis():
    take = boxing()
    arms = take.figure.pair("forearm")
    rotations = take.rotations.copy()
    rotations[:, arms] = rotation.multiply(rotations[:, arms], rotation.from_rotvec(Z))
    twisted = replace(take, rotations=rotations)
    hinged = take_of(take.figure, hinged_poses_of(twisted), take.rate)
    assert hinged.heads == pytest.approx(twisted.heads, abs=1e-3)
    assert np.abs(rotation.to_rotvec(hinged.rotations[:, arms])[..., 2]).max() < 0.01


def test_a_take_survives_a_bvh_file(tmp_path):
    take, file = boxing(), tmp_path / "take.bvh"
    with file.open("w") as stream:
        write_bvh(stream, clip_of(take).transformed(rotation.between(Z, Y)), {})
    (again,) = read_takes([file])
    assert again.figure.names == take.figure.names
    assert again.heads == pytest.approx(take.heads, abs=1e-4)
