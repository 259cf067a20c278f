"""The offline solver: its derivatives, and what it gains and keeps on the paper's tasks."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from director_scenes import at, run, step_of

from winded.core import rotation
from winded.core.arrays import norm
from winded.core.body.model import GRAVITY, Physique
from winded.core.body.segments import JOINTS
from winded.core.contact import detection
from winded.core.demo import tasks
from winded.core.director.handling import carrying
from winded.core.director.obstacles import Obstacles
from winded.core.director.offline import comfort, solving
from winded.core.director.offline.holds import HeldPlacements
from winded.core.director.offline.least_squares import SPAN, Residuals, gauss_newton_step
from winded.core.director.offline.linkage import Joints, Linkage
from winded.core.director.pins import goal_of
from winded.core.director.scene import Scene, Thing
from winded.core.errors import WindedError
from winded.core.progress import finish
from winded.core.skeleton.collision import CollisionProxy
from winded.tools.bench.director import discomfort, jerks

MM, DEGREE = 1e-3, np.radians(1)


def crate_task():
    """A two-handed task with a crate, from standing."""
    table = Thing("Table", at(0, -0.68, 0.78), tasks.box((1.2, 0.66, 0.04)))
    crate = Thing("Box", at(-0.1, -0.52, 0.925), tasks.box((0.34, 0.25, 0.25)), mass=8.0)
    things = table, crate, Thing("Spot", at(0.12, -0.52, 0.925))
    told = [{"type": "pick_up", "target": "Box"}, {"type": "put_down", "target": "Spot"}]
    return tasks.DemoScene(Scene({thing.name: thing for thing in things}), told)


@cache
def solved(task):
    realtime = run(*task())
    return realtime, finish(solving.optimise(realtime, Physique()))


@pytest.fixture(params=[tasks.cube_task, tasks.drill_task, crate_task], ids=lambda t: t.__name__)
def both(request):
    return solved(request.param)


def linkage_of(rehearsal):
    return Linkage(Joints.of(rehearsal.postures.figure), rehearsal.postures)


def apart(a, b):
    return rotation.angle(rotation.relative(a, b))


@pytest.mark.parametrize(
    "name", ["holds", "likeness", "jerk", "clearance", "stops", "load", "stretch"]
)
def test_gradients_match_finite_differences(name):
    rehearsal = solved(crate_task)[0].during(slice(20, 70))
    start, random = linkage_of(rehearsal), np.random.default_rng(0)
    terms = finish(solving.costs(start, rehearsal, Physique())) | {
        "holds": HeldPlacements(start, rehearsal)
    }
    shape = len(start), len(start.joints.bones)
    now = start.stepped(random.normal(0, 0.03, shape))
    squares = terms[name](now)
    gradient = squares.gradient(squares.jacobian())
    assert squares.cost > 0
    for way in random.normal(0, 1e-7, (4, *shape)):
        ahead, behind = (terms[name](now.stepped(sign * way)).cost for sign in (1, -1))
        assert (gradient * way).sum() == pytest.approx((ahead - behind) / 2, rel=1e-4)


@pytest.mark.parametrize("fixed", [0, SPAN])
def test_the_banded_step_is_that_of_dense_least_squares(fixed):
    from scipy.linalg import block_diag

    random = np.random.default_rng(1)
    values, jacobian = random.normal(size=(2, 9, 5)), random.normal(size=(2, 9, 5, 4))
    squares = [
        Residuals(values[0], lambda: jacobian[0]),
        Residuals(values[1], lambda: jacobian[1], True),
    ]
    jerk = np.kron(np.diff(np.eye(9), 3, axis=0), np.eye(5))
    matrix = np.vstack([block_diag(*jacobian[0]), jerk @ block_diag(*jacobian[1])])[:, 4 * fixed :]
    dense = np.linalg.lstsq(matrix, -np.r_[values[0].ravel(), jerk @ values[1].ravel()], None)[0]
    assert gauss_newton_step(squares, 4, fixed).ravel() == pytest.approx(
        np.r_[np.zeros(4 * fixed), dense]
    )


def test_a_held_mass_loads_the_elbow_by_its_lever():
    rehearsal = solved(crate_task)[0].during(slice(0, 1))
    posture = replace(
        rehearsal.postures, world=rotation.identity(*rehearsal.postures.world.shape[:2])
    )
    posture = posture.turned("forearm.L", [-np.pi / 2, 0, 0])
    forearm = norm(posture.position("hand.L") - posture.position("forearm.L"))[0]

    def effort(mass):
        weight = Thing("Weight", at(0, 0, 0), mass=mass, holder="hand.L", in_hand=at(0, 0, -0.1))
        held = replace(rehearsal, postures=posture, scenes=[Scene({"Weight": weight})])
        load = comfort.Load(held, Physique(1.78, 80.0), np.ones(1))(linkage_of(held))
        return norm(load.values.reshape(-1, 3))[JOINTS.index("elbow.L")]

    torque = 5 * GRAVITY * (forearm + 0.1) * 1.78 / (1.75 * posture.figure.size)
    assert effort(5.0) - effort(0.0) == pytest.approx(torque / 52)


@pytest.mark.parametrize("task", [tasks.cube_task, tasks.drill_task])
def test_the_offline_solver_lowers_jerk(task):
    before, after = map(jerks, solved(task))
    for name in before:
        assert after[name] < (0.95 if name == "wrists' angle jerk" else 0.82) * before[name], name


def test_the_offline_solver_lowers_discomfort(both):
    before, after = (discomfort(rehearsal, Physique()) for rehearsal in both)
    for name in before:
        assert after[name] < 0.98 * before[name], name


def test_pins_are_still_met(both):
    realtime, offline = both
    firm = [
        (s, p) for s, pins in enumerate(offline.constraints) for p in pins.values() if p.weight >= 1
    ]
    assert firm
    for step, pin in firm:
        errors = []
        for posture in (realtime.postures[step], offline.postures[step]):
            position, turn = goal_of(pin, posture)
            errors.append(
                [
                    norm(posture.position(pin.role) - position),
                    apart(posture.rotation(pin.role), turn),
                ]
            )
        assert (np.subtract(errors[1], errors[0]) < [0.1 * MM, 0.05 * DEGREE]).all()


def test_props_are_taken_and_left_where_they_were(both):
    ((name, before),), (after,) = both[0].tracks().items(), both[1].tracks().values()
    is_held = np.array([bool(scene[name].holder) for scene in both[0].scenes])
    is_down = np.convolve(~is_held, np.ones(3), "same") > 0
    assert norm(after.position - before.position)[is_down].max() < 0.1 * MM
    assert apart(after.rotation, before.rotation)[is_down].max() < 0.05 * DEGREE
    assert apart(after.rotation, before.rotation).max() < 8 * DEGREE


def test_planted_feet_stay_and_none_sinks(both):
    before, after = (r.postures.take(r.rate).soles() for r in both)
    assert norm(after - before)[detection.detect(before, both[0].rate)].max() < 0.1 * MM
    assert (after[..., 2] > np.minimum(before[..., 2], 0) - 2 * MM).all()


def test_nothing_goes_deeper_into_an_obstacle(both):
    scenes = both[0].scenes
    near = Obstacles.within(scenes[0], np.array([[-9, -9, 0], [9, 9, 2.2]]), both[0].tracks())
    laden = [step for step, scene in enumerate(scenes) if scene.held]
    for spheres in (
        lambda p: CollisionProxy.of(p).spheres(),
        lambda p: carrying.load_spheres(p[laden], scenes[laden[0]].held[0]),
    ):
        before, after = (near.gaps(spheres(rehearsal.postures), 0.01) for rehearsal in both)
        assert (after > np.minimum(before, 0) - MM).all()


def test_hinges_stay_hinges_and_joints_keep_in_range(both):
    segments = comfort.segments_of(both[0].postures.figure)
    before, after = (linkage_of(rehearsal).turns(*segments) for rehearsal in both)
    assert (comfort.past_limits(after) < comfort.past_limits(before).clip(0) + 0.5 * DEGREE).all()
    for end in ("hand.L", "hand.R", "foot.L", "foot.R"):
        upper, lower, tip = both[0].postures.figure.limb(end)
        before, after = (
            rotation.unrotate(p.world[:, upper], p.heads[:, tip] - p.heads[:, lower])[:, 0]
            for p in (both[0].postures, both[1].postures)
        )
        assert after == pytest.approx(before, abs=1e-9)


def test_the_gaze_and_the_style_are_kept(both):
    before, after = (rehearsal.postures for rehearsal in both)
    assert apart(before.rotation("head"), after.rotation("head")).max() < 2 * DEGREE
    assert norm(after.heads - before.heads).mean() < 10 * MM
    assert norm(after.heads - before.heads).max() < 80 * MM


def tired_task(fatigue=0.6):
    scene, told = tasks.cube_task()
    return tasks.DemoScene(scene, [*told[:3], {"type": "fatigue", "fatigue": fatigue}])


def test_a_tired_walk_keeps_its_slump_and_its_swing():
    def looks(rehearsal):
        postures = rehearsal.postures[step_of(rehearsal, "carry", "start") + 30 :]
        chest = rotation.relative(postures.rotation("pelvis"), postures.rotation("chest"))
        wrist = rotation.unrotate(
            postures.rotation("pelvis"), postures.position("hand.L") - postures.root
        )
        return np.array(
            [rotation.to_rotvec(chest)[:, 0].mean(), wrist[:, 1].std(), postures.root[:, 2].std()]
        )

    fresh, (before, after) = looks(run(*tired_task(0.0))), map(looks, solved(tired_task))
    assert before[0] - fresh[0] > 3 * DEGREE
    assert after[0] - fresh[0] > 0.85 * (before[0] - fresh[0])
    assert after[1:] == pytest.approx(before[1:], rel=0.15)


def test_a_punch_keeps_its_speed():
    realtime = run(Scene({}), [{"type": "clip", "clip": "Punch"}])
    before, after = (
        norm(np.diff(rehearsal.postures.position("hand.R"), axis=0)).max()
        for rehearsal in (realtime, finish(solving.optimise(realtime, Physique())))
    )
    assert after > 0.9 * before


def test_a_long_take_has_no_seams(monkeypatch):
    realtime, whole = solved(crate_task)
    monkeypatch.setattr(solving, "_WINDOW", 3.0)
    monkeypatch.setattr(solving, "_OVERLAP", 1.0)
    pieced = finish(solving.optimise(realtime, Physique()))
    assert norm(pieced.postures.heads - whole.postures.heads).max() < 5 * MM
    assert jerks(pieced) == pytest.approx(jerks(whole), rel=0.05)


def test_direct_takes_the_solver_by_name():
    offline = run(*crate_task(), solver="offline")
    assert offline.postures.heads == pytest.approx(solved(crate_task)[1].postures.heads)
    assert offline.events == solved(crate_task)[0].events
    with pytest.raises(WindedError, match="ofline"):
        run(*crate_task(), solver="ofline")
