"""Editing and storing muscle sets, and what is measured along their lines."""

import json
from dataclasses import replace

import numpy as np
import pytest

from winded.core.arrays import Z
from winded.core.body.model import GRAVITY, Physique
from winded.core.errors import WindedError
from winded.core.motion.boxer import boxing_clip
from winded.core.muscles import edits, effort, postures, storage
from winded.core.muscles.atlas import ATLAS, fit_atlas, read_atlas
from winded.core.muscles.elongation import Elongation
from winded.core.muscles.model import Cylinder, Muscle, PathPoint, Wrap
from winded.core.muscles.moments import MomentArmSolver
from winded.core.muscles.tracing import Placements, Tracer
from winded.core.progress import finish
from winded.core.skeleton.humanoid import Humanoid

CLIP = boxing_clip()
POSES = CLIP.poses()[::8]
STRAP = Muscle(
    "Strap.L",
    "Mine",
    (
        PathPoint("upper_arm.L", (0.1, 0.04, 0)),
        Wrap("Pad.L"),
        Wrap("Trochlea.L", -1),
        PathPoint("forearm.L", (0.1, 0.03, 0)),
    ),
)
PAD = Cylinder("Pad.L", PathPoint("upper_arm.L", (0.18, 0.03, 0)), (0, 0.1, -1), 0.025, 0.1)


@pytest.fixture(scope="module")
def muscles():
    return fit_atlas(Humanoid.of("Boxer", CLIP.skeleton()))


@pytest.fixture(scope="module")
def solver(muscles):
    return MomentArmSolver(Tracer(muscles))


def by_name(tracer, values):
    return dict(zip(tracer.names, values.T, strict=True))


def test_a_set_survives_json_and_a_file(muscles, tmp_path):
    assert storage.from_json(json.loads(json.dumps(storage.to_json(muscles)))) == muscles
    storage.save(muscles, tmp_path / "set.json")
    assert storage.load(tmp_path / "set.json") == muscles


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (("version",), 3, "newer"),
        (("muscles",), 3, "damaged"),
        (("binding", "metres"), 0, "damaged"),
        (("binding", "parts"), {}, "lacks 'pelvis'"),
        (("muscles", 0, "name"), "Soleus.L", "Two muscles"),
        (("muscles", 0, "path"), [], "start and end"),
        (("muscles", 0, "force"), -1, "force"),
        (("muscles", 0, "region"), "tail", "no region"),
        (("muscles", 0, "path", 0, "bone"), "tail", "no bone"),
        (("muscles", 0, "path", 0, "offset"), [0, float("nan"), 0], "finite"),
        (("muscles", 0, "path", 1), {"cylinder": "Nothing"}, "no cylinder"),
        (("cylinders", 0, "axis"), [0, 0, 0], "no axis"),
    ],
)
def test_a_damaged_set_is_refused(muscles, keys, value, message):
    content = inner = storage.to_json(muscles)
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = value
    with pytest.raises(WindedError, match=message):
        storage.from_json(content)


def test_a_mirrored_muscle_does_what_its_twin_does(muscles):
    both = edits.mirror_muscle(
        edits.with_muscle(edits.with_cylinder(muscles, PAD), STRAP), "Strap.L"
    )
    tracer = Tracer(both)
    paths = tracer.paths(postures.pose(both.binding, {"elbow_flexion": np.linspace(0, 2, 9)}))
    left, right = np.split(paths.points, tracer.starts[1:-1], axis=1)[-2:]
    assert tracer.names[-1] == "Strap.R"
    np.testing.assert_allclose(left * [-1, 1, 1], right, atol=1e-6)
    assert edits.without_muscles(both, ["Strap.L", "Strap.R"]).names == muscles.names
    assert len(edits.without_muscles(both, ["Strap.L"]).cylinders) == len(both.cylinders) - 1


def test_a_set_moves_to_a_rig_of_other_proportions(muscles):
    scales = np.random.default_rng(0).uniform(0.9, 1.1, (len(CLIP.names), 1))
    clip = replace(CLIP, offsets=3 * CLIP.offsets * scales)
    binding, text = fit_atlas(Humanoid.of("Other", clip.skeleton())).binding, ATLAS.read_text()
    theirs = read_atlas(binding, text)
    moved = edits.rebind(read_atlas(muscles.binding, text), binding)
    ours, expected = (Tracer(each).lengths(clip.poses()) for each in (moved, theirs))
    np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_renamed_bones_are_followed_and_lost_ones_reported(muscles):
    poses = replace(POSES, bones=tuple(b.replace("shin", "calf") for b in POSES.bones))
    with pytest.raises(WindedError, match=r"shin\.L"):
        Tracer(muscles).lengths(poses)
    renamed = edits.with_bones_renamed(muscles, {"shin.L": "calf.L", "shin.R": "calf.R"})
    np.testing.assert_array_equal(Tracer(renamed).lengths(poses), Tracer(muscles).lengths(POSES))


def test_a_set_with_no_lines_can_still_be_measured(muscles):
    solver = MomentArmSolver(Tracer(edits.without_muscles(muscles, muscles.names)))
    assert solver.tracer.paths(POSES).points.shape == (len(POSES), 0, 3)
    assert finish(effort.solve(solver, POSES, 30, Physique())).shape == (len(POSES), 0)


def test_a_point_shows_where_it_is_pinned(solver):
    point, place = solver.tracer.muscles.muscle("Rhomboid major.L").points[-1], np.array([0, 1, 2])
    pinned = solver.tracer.pin(point, place, POSES)
    assert solver.tracer.locate(pinned, POSES) == pytest.approx(place)


def test_lines_follow_a_cylinder_that_is_placed(solver):
    tracer = solver.tracer
    pose = postures.pose(tracer.muscles.binding, {"elbow_flexion": [1.9, 2.0]})
    used = tracer.paths(pose).cylinders
    at = [used.names.index("Trochlea.L")]
    wider = Placements(
        ("Trochlea.L",), used.centres[:, at], used.axes[:, at], used.radii[:, at] + 0.004
    )
    longer = tracer.lengths(pose, wider) - tracer.lengths(pose) > 1e-9
    assert {name for name, is_so in by_name(tracer, longer).items() if is_so.all()} == {
        f"Triceps {head} head.L" for head in ("long", "lateral", "medial")
    }
    column = solver.columns.index(("Triceps medial head.L", "elbow_flexion.L"))
    assert solver.moment_arms(pose, wider)[:, column] == pytest.approx(-wider.radii[:, 0], rel=0.02)
    assert tracer.paths(pose, replace(wider, radii=3 * wider.radii)).sunk.any()


def test_moment_arms_are_the_jacobian_of_length_and_complete(solver):
    binding, names = solver.tracer.muscles.binding, solver.tracer.names
    arms = np.zeros((len(solver.coordinates), len(names)))
    arms[solver.angles, solver.lines] = solver.moment_arms(postures.pose(binding, {}))[0]
    turned = postures.one_at_a_time(binding, np.tile([-1e-4, 1e-4], (len(arms), 1)))
    jacobian = np.diff(solver.tracer.lengths(turned).reshape(len(arms), 2, -1), axis=1)[:, 0] / 2e-4
    np.testing.assert_allclose(arms, -jacobian, atol=1e-5)


@pytest.mark.parametrize(
    ("line", "coordinate", "sign"),
    [
        ("Rectus abdominis medial.R", "lumbar_flexion", 1),
        ("Longissimus thoracis.L", "lumbar_flexion", -1),
        ("Quadratus lumborum lateral.R", "lumbar_bending", 1),
        ("Sternocleidomastoid sternal head.R", "neck_rotation", 1),
        ("Splenius capitis.L", "neck_flexion", -1),
        ("Trapezius upper.R", "girdle_elevation.R", 1),
        ("Serratus anterior middle.L", "girdle_protraction.L", 1),
        ("Pronator teres.R", "pronation.R", 1),
        ("Pronator quadratus.L", "pronation.L", 1),
        ("Supinator.L", "pronation.L", -1),
        ("Biceps short head.R", "pronation.R", -1),
        ("Brachioradialis.L", "elbow_flexion.L", 1),
        ("Flexor carpi radialis.R", "wrist_flexion.R", 1),
        ("Extensor digitorum.L", "wrist_flexion.L", -1),
        ("Flexor carpi ulnaris.R", "wrist_deviation.R", 1),
        ("Tibialis posterior.R", "ankle_inversion.R", 1),
        ("Peroneus brevis.L", "ankle_inversion.L", -1),
        ("Piriformis.R", "hip_rotation.R", -1),
    ],
)
def test_lines_with_no_published_curve_pull_the_right_way(solver, line, coordinate, sign):
    pose = postures.pose(solver.tracer.muscles.binding, {"elbow_flexion": 1.2})
    assert sign * solver.moment_arms(pose)[0, solver.columns.index((line, coordinate))] > 0.002


def test_elongation_is_zero_in_its_posture_and_fills_the_range(solver):
    tracer, binding = solver.tracer, solver.tracer.muscles.binding
    sitting = tracer.lengths(postures.neutral(binding, "sitting"))
    assert Elongation.of(tracer, "sitting")(sitting) == pytest.approx(0)
    strains = by_name(tracer, Elongation.of(tracer, "standing")(sitting))
    assert strains["Brachialis.L"] < -0.05 and strains["Vastus medialis.R"] > 0.05
    bent = tracer.lengths(postures.pose(binding, {"elbow_flexion": np.radians([-5, 70, 150])}))
    shares = by_name(tracer, Elongation.of(tracer, "range")(bent))["Triceps medial head.L"]
    assert shares == pytest.approx([0, 0.5, 1], abs=0.06)
    with pytest.raises(WindedError, match="standing"):
        Elongation.of(tracer, "flying")


def test_load_sharing_solves_non_negative_least_squares():
    from scipy.optimize import nnls

    rng = np.random.default_rng(0)
    gains = 20 * rng.normal(size=(200, 8, 30)) * (rng.random((200, 8, 30)) < 0.3)
    torques = 5 * rng.normal(size=(200, 8))
    for rows, torque, found in zip(
        gains, torques, effort.static_optimization(gains, torques), strict=True
    ):
        stacked = np.vstack([rows / effort._RESERVE, np.eye(30)])
        expected = nnls(stacked, np.append(torque / effort._RESERVE, np.zeros(30)))[0]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_level_forearm_is_held_by_the_flexors_and_upside_down_by_the_triceps(solver):
    tracer, physique = solver.tracer, Physique()
    pose = postures.pose(tracer.muscles.binding, {"elbow_flexion": np.pi / 2})
    elbow = [c.name for c in solver.coordinates].index("elbow_flexion.L")
    torque = effort.joint_torques(solver, pose, 30, physique)[0, elbow]
    weight = GRAVITY * physique.mass
    assert torque == pytest.approx(weight * (0.0162 * 0.12 + 0.0061 * 0.33), rel=0.06)
    upright, inverted = (finish(effort.solve(solver, pose, 30, physique, up=up)) for up in (Z, -Z))
    forces = np.array([muscle.force for muscle in tracer.muscles.muscles])
    pulls = solver.moment_arms(pose)[0] * (forces * upright[0])[solver.lines]
    assert pulls[solver.angles == elbow].sum() == pytest.approx(torque, rel=0.05)
    upright, inverted = by_name(tracer, upright), by_name(tracer, inverted)
    assert upright["Brachialis.L"] > 0.01 and upright["Triceps medial head.L"] == 0
    assert inverted["Brachialis.L"] == 0 and inverted["Triceps medial head.L"] > 0.01


def test_a_squat_works_the_thighs_that_stand(solver):
    bends = {"hip_flexion": [0, 0.7], "knee_flexion": [0, 1.4], "ankle_dorsiflexion": [0, 0.7]}
    poses = postures.pose(solver.tracer.muscles.binding, bends)
    efforts = finish(effort.solve(solver, poses, 30, Physique()))
    standing, squatting = efforts[:, solver.tracer.names.index("Vastus lateralis.L")]
    assert standing < 0.03 and 0.1 < squatting < 0.6


def test_boxing_tires_the_shoulders_more_than_the_calves(solver):
    efforts = finish(effort.solve(solver, CLIP.poses(), CLIP.rate, Physique()))
    tired = by_name(solver.tracer, effort.fatigue(solver.tracer.muscles, efforts, CLIP.rate)[-1])
    assert tired["Deltoid anterior.L"] > 0.01 + tired["Soleus.L"]


def test_a_steady_load_tires_a_shoulder_line_at_the_published_rate(muscles):
    efforts, line = np.full((1801, len(muscles.names)), 0.3), muscles.names.index("Supraspinatus.L")
    tired = effort.fatigue(muscles, efforts, 30)[:, line]
    assert tired[[0, 300, 1800]] == pytest.approx([0, 0.054, 0.31], abs=0.003)
    later = effort.fatigue(muscles, efforts[:30], 30, prior_seconds=60, build_up=0)[:, line]
    assert later == pytest.approx(tired[-1], abs=1e-3)
