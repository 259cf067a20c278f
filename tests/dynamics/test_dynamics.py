"""The exact dynamics, against MuJoCo and closed forms."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
from conftest import EVERY
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq

from winded.core import kinematics, rotation, signals
from winded.core.arrays import X, Y, norm, skew, unit
from winded.core.body import ranges
from winded.core.body.angles import anatomical_angles
from winded.core.body.model import GRAVITY
from winded.core.body.motion import Motion
from winded.core.body.segments import FREE_AXES, INDEX, PARENTS, SEGMENTS, TIRING
from winded.core.dynamics.forward import forward_dynamics
from winded.core.dynamics.impedance import bracing_for, bracing_in_extremes, springs, weight_torques
from winded.core.dynamics.inverse import (
    axis_forces,
    inverse_dynamics,
    static_torques,
    to_axes,
    world_torques,
)
from winded.core.dynamics.law import Law
from winded.core.dynamics.stops import resistance, stops_around
from winded.core.fatigue.solve.kinetics import prepared
from winded.core.progress import finish
from winded.models.training import corpus
from winded.tools.bench import mujoco_body


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def bracing_of(body, motion, law):
    bracing = bracing_for(body, motion)
    return bracing if law == "braced" else bracing_in_extremes(body, bracing)


def solve(body, motion, fatigue, law="braced"):
    torques = inverse_dynamics(body, motion)
    unmet = fatigue * (static_torques(body, motion) if law == "braced" else torques)
    return finish(forward_dynamics(body, motion, torques, unmet, bracing_of(body, motion, law)))


def held(frames=40, **turns):
    """A still pose, from rotation vectors in degrees by segment."""
    local = rotation.identity(frames, len(SEGMENTS))
    for name, turn in turns.items():
        local[:, INDEX[name.replace("_L", ".L").replace("_R", ".R")]] = rotation.from_rotvec(
            np.radians(turn)
        )
    return Motion(30.0, np.zeros((frames, 3)), kinematics.world_rotations(PARENTS, local))


def at_rate(motion, rate):
    times = np.arange(int(motion.times[-1] * rate)) / rate
    root, turns = (CubicSpline(motion.times, x)(times) for x in (motion.root, motion.rotations))
    return Motion(rate, root, unit(turns))


def mujoco_torques(body, motion, *, is_static=False):
    """MuJoCo's joint torques in the parents' frames, without the first and last frame."""
    local = motion.local_rotations()
    qpos, *rates = mujoco_body.states(motion.root, local, motion.rate)
    own = mujoco_body.inverse(
        mujoco_body.model_of(body), qpos, *(r * (not is_static) for r in rates)
    )
    return rotation.rotate(local[1:-1], own)[:, TIRING]


def test_inverse_dynamics_equals_mujoco_given_the_same_state(boxing, record_property):
    random = np.random.default_rng(0)
    local = unit(random.normal(size=(50, len(SEGMENTS), 4)))
    spin, spin_up = random.normal(size=(2, 50, len(SEGMENTS), 3)) * [[[[4]]], [[[30]]]]
    push = random.normal(size=(50, 3)) * 5
    state = [
        np.hstack([push * k, x.reshape(50, -1)]) for k, x in ((0, local), (0, spin), (1, spin_up))
    ]
    theirs = mujoco_body.inverse(mujoco_body.model_of(boxing.body), *state)

    # The matrices of a chain, and their derivatives by the product rule.
    r, w = rotation.to_matrix(local).copy(), skew(spin)
    rd, rdd = r @ w, r @ (skew(spin_up) + w @ w)
    for s, p in list(enumerate(PARENTS))[1:]:
        rdd[:, s] = rdd[:, p] @ r[:, s] + 2 * rd[:, p] @ rd[:, s] + r[:, p] @ rdd[:, s]
        rd[:, s] = rd[:, p] @ r[:, s] + r[:, p] @ rd[:, s]
        r[:, s] = r[:, p] @ r[:, s]
    world = world_torques(to_axes(r), axis_forces(boxing.body, to_axes(rdd), push))
    error = rms(np.einsum("fsij,fsi->fsj", r, world) - theirs) / rms(theirs)
    record_property("inverse error", error)
    assert error < 1e-6


def test_inverse_dynamics_of_a_finely_sampled_motion_matches_mujoco(boxing):
    motion = at_rate(prepared(boxing.source), 480)
    theirs = mujoco_torques(boxing.body, motion)
    errors = inverse_dynamics(boxing.body, motion)[1:-1] - theirs
    assert all(rms(errors[:, j]) < 0.01 * rms(theirs[:, j]) for j in range(len(TIRING)))


def test_an_arm_held_out_needs_its_weight_times_its_reach(boxing):
    body, arm = boxing.body, [INDEX[f"{part}.L"] for part in ("upper_arm", "forearm", "hand")]
    reaches = np.cumsum([0, *norm(body.offsets[arm[1:]])]) + norm(body.centres[arm])
    torque = inverse_dynamics(body, held(upper_arm_L=-90 * X))[5, TIRING.index(arm[0])]
    assert_allclose(torque, -GRAVITY * (body.masses[arm] @ reaches) * X, atol=1e-6)


def test_a_weak_wrist_sags_to_where_its_spring_takes_the_weight(boxing):
    pose, wrist = held(forearm_L=-90 * X), TIRING.index(INDEX["hand.L"])
    fatigue = np.zeros((len(TIRING), 1))
    fatigue[wrist] = 0.7
    solution = solve(boxing.body, pose, fatigue)
    spring = (springs(boxing.body, pose)[0][0] / weight_torques(boxing.body))[wrist]
    sag = brentq(lambda angle: np.cos(angle) - 0.3 - spring * angle, 0, 1)
    assert_allclose(solution[0][-1, wrist], sag * X, atol=2e-3)


def test_the_laws_jacobians_match_finite_differences(boxing):
    body, motion = boxing.body, prepared(boxing.source)
    drive = 0.5 * inverse_dynamics(body, motion)
    law = Law.following(body, motion.extended(), drive, bracing_for(body, motion)).window(23, 24)
    deviation = np.random.default_rng(1).normal(size=(3, *FREE_AXES.shape)) * 0.3 * FREE_AXES
    residual, slopes = law.linearise(deviation)
    for frame, slope in enumerate(slopes):
        for dof, (joint, axis) in enumerate(np.argwhere(FREE_AXES)):
            nudged = deviation.copy()
            nudged[frame, joint, axis] += 1e-6
            assert_allclose(
                (law.linearise(nudged)[0] - residual)[0] / 1e-6, slope[0, :, dof], atol=0.05
            )


def test_full_capacity_gives_no_deviation(boxing):
    assert np.abs(solve(boxing.body, prepared(boxing.source), 0.0)[0]).max() < 1e-9


def stepped_in_mujoco(body, motion, fatigue, law, start, rate=960):
    """Step the law with MuJoCo's own springs and integrator. Huge rotors carry the source."""
    fine, rotor = at_rate(motion, rate), 1e7
    bracing = signals.interpolated(fine.times[1:-1], motion.times, bracing_of(body, motion, law))
    stiffness, damping = springs(body, fine[1:-1], bracing)
    outer = {
        segment: f'<joint name="d{segment}" '
        + ('type="ball"/>' if free.all() else 'axis="1 0 0"/>')
        for segment, free in zip(TIRING, FREE_AXES, strict=True)
    }
    model = mujoco_body.model_of(
        body, f'armature="{rotor}"', outer, f'timestep="{1 / rate}" integrator="implicitfast"'
    )
    data = mujoco.MjData(model)
    places, speeds = np.arange(model.nq), np.arange(model.nv)
    own = [model.joint(f"d{segment}") for segment in TIRING]
    own_places = [
        places[j.qposadr[0] :][: 4 if free.all() else 1]
        for j, free in zip(own, FREE_AXES, strict=True)
    ]
    own_speeds = np.concatenate(
        [speeds[j.dofadr[0] :][: free.sum()] for j, free in zip(own, FREE_AXES, strict=True)]
    )
    source_places, source_speeds = (
        np.delete(places, np.concatenate(own_places)),
        np.delete(speeds, own_speeds),
    )
    is_ball = FREE_AXES.all(axis=1)
    balls, hinges = (np.array([p for p in own_places if len(p) == size]) for size in (4, 1))
    data.qpos[balls], data.qpos[hinges] = rotation.from_rotvec(start[is_ball]), start[~is_ball, :1]

    local = fine.local_rotations()
    unmet = fatigue * mujoco_torques(body, fine, is_static=law == "braced")
    drive, stops = mujoco_torques(body, fine) - unmet, stops_around(local[1:-1, TIRING])
    deviation, joint_ids = np.zeros_like(drive), [joint.id for joint in own]
    for step, (qpos, qvel, qacc) in enumerate(
        zip(*mujoco_body.states(fine.root, local, rate), strict=True)
    ):
        now = deviation[step]
        now[is_ball], now[~is_ball, :1] = rotation.to_rotvec(data.qpos[balls]), data.qpos[hinges]
        model.jnt_stiffness[joint_ids] = stiffness[step]
        model.dof_damping[own_speeds] = np.repeat(damping[step], FREE_AXES.sum(axis=1))
        torque = drive[step] - stiffness[step][:, None] * resistance(stops[step], now)[0]
        data.qpos[source_places], data.qvel[source_speeds] = qpos, qvel
        data.qfrc_applied[source_speeds] = rotor * qacc
        data.qfrc_applied[own_speeds] = rotation.unrotate(rotation.from_rotvec(now), torque)[
            FREE_AXES
        ]
        mujoco.mj_step(model, data)
    return deviation[round(rate / motion.rate) - 1 :: round(rate / motion.rate)]


def degrees_from_mujoco(body, source, law="braced"):
    motion = prepared(source)
    ours = solve(body, motion, 0.4, law)[0]
    theirs = stepped_in_mujoco(body, motion, 0.4, law, ours[0])
    assert np.degrees(rms(norm(theirs))) > 2.5
    return np.degrees(rms(norm(ours[1 : len(theirs) + 1] - theirs)))


@pytest.mark.parametrize("law", ["braced", "paper"])
def test_forward_dynamics_matches_the_law_stepped_in_mujoco(boxing, law, record_property):
    record_property(
        "forward degrees", error := degrees_from_mujoco(boxing.body, boxing.source, law)
    )
    assert error < 1


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["boxing", "punch", "wave", "run"])
def test_forward_dynamics_of_mocap_matches_mujoco(data, name, record_property):
    take = corpus.take(name, "", (data / "mocap" / "clips" / f"{name}.bvh").read_bytes())
    record_property("forward degrees", error := degrees_from_mujoco(take.body, take.motion[:2400]))
    assert error < 1


@pytest.mark.corpus
def test_forward_dynamics_converges_on_every_clip(data, record_property):
    takes = corpus.takes(data / "mocap", "train", "validation", "test", every=EVERY)
    unsolved = {t.name: solve(t.body, prepared(t.motion), 0.4)[1].any() for t in takes}
    record_property("converged", (len(unsolved) - sum(unsolved.values()), len(unsolved)))
    assert len(unsolved) > 300 / EVERY
    assert [name for name, failed in unsolved.items() if failed] == []


def test_a_cut_does_not_make_the_body_flail(boxing):
    root = boxing.source.root + 5 * Y * (np.arange(len(boxing.source)) > 40)[:, None]
    whole, cut = (
        solve(boxing.body, prepared(m), 0.6)
        for m in (boxing.source, replace(boxing.source, root=root))
    )
    assert np.degrees(norm(cut[0] - whole[0]).max()) < 2


def test_joint_limits_hold_and_widen_to_include_the_source():
    random = np.random.default_rng(2)
    local = rotation.from_rotvec(random.normal(size=(500, len(TIRING), 3)) * 0.5)
    deviation = ranges.keep_in_range(local, random.normal(size=(500, len(TIRING), 3)) * 0.4)
    fresh, tired = (
        ranges.joint_angles(q)
        for q in (local, rotation.multiply(rotation.from_rotvec(deviation), local))
    )
    assert (tired <= np.maximum(ranges.UPPER, fresh) + 1e-6).all()
    assert (tired >= np.minimum(ranges.LOWER, fresh) - 1e-6).all()
    assert not ranges.keep_in_range(local, np.zeros_like(deviation)).any()


def test_anatomical_angles_have_the_papers_names_and_signs():
    pose = held(
        2,
        spine=10 * X,
        upper_arm_L=-30 * Y,
        upper_arm_R=30 * Y,
        forearm_R=-80 * X,
        thigh_L=-40 * X,
        shin_L=60 * X,
    )
    angles = {
        name: round(np.degrees(values[0])) for name, values in anatomical_angles(pose).items()
    }
    assert len(angles) == 32
    assert {name: angle for name, angle in angles.items() if angle} == {
        "lumbar_extension": -10,
        "arm_add_l": -30,
        "arm_add_r": -30,
        "elbow_flex_r": 80,
        "hip_flexion_l": 40,
        "knee_angle_l": 60,
    }
