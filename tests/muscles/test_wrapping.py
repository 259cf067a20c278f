"""Paths over cylinders, against MuJoCo, the closed form and a search for the shortest path."""

import numpy as np
import pytest

from winded.core import rotation
from winded.core.arrays import Z, cross, dot, norm, unit
from winded.core.muscles.wrapping import Obstacle, Passage, polyline, total_length, wrap_in_series

RADIUS = 0.03


def upright(middle=np.pi, centre=(0, 0, 0), axis=Z, radius=RADIUS):
    return Obstacle(np.array(centre, float), unit(np.array(axis, float)), np.array(radius), middle)


def polar(distance, angle, height=0.0):
    parts = distance * np.cos(angle), distance * np.sin(angle), height
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def from_axis(points, obstacle):
    return norm(cross(points - obstacle.centre, obstacle.axis))


def test_one_cylinder_agrees_with_mujoco(record_property):
    mujoco = pytest.importorskip("mujoco")
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><worldbody>
          <body mocap="true"><site name="a"/></body> <body mocap="true"><site name="b"/></body>
          <body mocap="true"><geom name="c" type="cylinder" size="{RADIUS} 1"/></body>
        </worldbody><tendon><spatial>
          <site site="a"/><geom geom="c"/><site site="b"/>
        </spatial></tendon></mujoco>"""
    )
    data, rng, gaps, wrapped = mujoco.MjData(model), np.random.default_rng(0), [], 0
    for _ in range(500):
        turn, centre = unit(rng.normal(size=4)), rng.normal(size=3)
        angles = np.array([0, rng.uniform(1.5, 3.1)])
        ends = polar(rng.uniform(0.032, 0.2, 2), angles, rng.uniform(-0.2, 0.2, 2))
        ends = centre + rotation.rotate(turn, ends)
        passage = Passage(*ends, upright(centre=centre, axis=rotation.rotate(turn, Z)))
        if passage.arc < np.pi / 2:
            data.mocap_pos, data.mocap_quat[2] = [*ends, centre], turn
            mujoco.mj_forward(model, data)
            gaps.append(abs(data.ten_length[0] - passage.length()))
            wrapped += passage.arc > 0
    record_property("from MuJoCo m", max(gaps))
    assert 100 < wrapped < len(gaps) and max(gaps) < 1e-7


def test_a_line_keeps_its_side_far_past_half_a_turn(record_property):
    arcs = np.radians(np.arange(1, 330))
    lead, tangent = np.arccos(RADIUS / 0.1), np.sqrt(0.1**2 - RADIUS**2)
    start, end = polar(0.1, 0 * arcs), polar(0.1, arcs + 2 * lead, 0.07)
    passage = Passage(start, end, upright(middle=np.radians(310)))
    gap = np.abs(passage.length() - np.hypot(2 * tangent + RADIUS * arcs, 0.07)).max()
    record_property("from the closed form m", gap)
    assert gap < 1e-12
    line = np.concatenate([start[None], passage.points(400), end[None]])
    assert from_axis(line[1:-1], passage.obstacle) == pytest.approx(RADIUS)
    assert norm(np.diff(line, axis=0)).sum(axis=0) == pytest.approx(passage.length(), abs=1e-5)


def test_first_contact_keeps_the_line_and_its_length_smooth():
    angles = np.linspace(1.0, 3.5, 2001)
    passage = Passage(polar(0.1, 0 * angles), polar(0.08, angles, 0.05), upright())
    assert passage.arc[0] < 0 < passage.arc[-1]
    assert np.abs(np.diff(passage.length(), 2)).max() < 2e-7
    assert norm(np.diff(passage.points(8), axis=1)).max() < 2e-4


@pytest.mark.parametrize("angle", [1.0, 2.0, 3.0, 4.5, 6.0])
@pytest.mark.parametrize("other", [0.1, 0.025])
def test_an_end_that_sinks_in_degrades_smoothly(angle, other):
    distances = np.linspace(0.05, 1e-4, 2001)
    start, end = polar(other + 0 * distances, 0.0), polar(distances, angle, 0.02)
    passage = Passage(start, end, upright())
    steps = np.diff(passage.length()) / np.diff(distances)
    assert np.abs(steps).max() < 20 and np.abs(np.diff(steps)).max() < 0.5
    assert norm(np.diff(passage.points(8), axis=1)).max() < 2e-3
    assert passage.length()[-1] == pytest.approx(norm(end - start)[-1])


def test_ends_that_coincide_or_a_cylinder_of_no_size_give_numbers():
    for radius in (0.0, RADIUS):
        for end in (np.zeros(3), Z, polar(0.1, 0.0)):
            passages = wrap_in_series(end, end, [upright(radius=radius)] * 2)
            assert np.isfinite(polyline(passages, 5)).all()
            assert total_length(passages) == pytest.approx(0, abs=1e-9)


def shortest_by_search(start, end, obstacles, count):
    """A chain of beads on evenly spaced planes, each kept beyond every cylinder on its own side."""
    from scipy.optimize import minimize

    xs = np.linspace(start[0], end[0], count)[1:-1]

    def chain(free):
        return np.vstack([start, np.column_stack([xs, free.reshape(-1, 2)]), end])

    def length(free):
        spans = np.diff(chain(free), axis=0)
        return norm(spans).sum(), -np.diff(unit(spans), axis=0)[:, 1:].ravel()

    def room(free):
        # Two places along each link, where it bulges out of a curve as much as it cuts into it.
        links, found = chain(free), []
        beads = np.vstack([links[:-1] + share * np.diff(links, axis=0) for share in (0.21, 0.79)])
        for centre, axis, radius, _ in obstacles:
            over = unit(cross([1.0, 0, 0], axis))
            along, up = dot(beads - centre, cross(axis, over)), dot(beads - centre, over)
            found.append(np.hypot(along, np.maximum(up, 0)) - radius)
        return np.concatenate(found)

    # It starts well clear of the cylinders, on the sides asked for, and is pulled tight.
    knots = [
        start,
        *(o.centre + 2.5 * o.radius * unit(cross([1.0, 0, 0], o.axis)) for o in obstacles),
        end,
    ]
    guess = np.column_stack([np.interp(xs, *np.array(knots)[:, [0, i]].T) for i in (1, 2)])
    found = minimize(
        length, guess.ravel(), jac=True, method="SLSQP", options={"maxiter": 300, "ftol": 1e-10},
        constraints={"type": "ineq", "fun": room},
    )  # fmt: skip
    return found.fun


@pytest.mark.parametrize("seed", range(6))
def test_several_cylinders_agree_with_a_search(seed, record_property):
    rng, count = np.random.default_rng(seed), 2 + seed % 2
    obstacles = []
    for x in 0.09 * np.arange(1, count + 1):
        side = rng.choice([-1, 1])
        axis = side * (Z + rng.uniform(-0.3, 0.3, 3))
        obstacles.append(upright(centre=(x, side * rng.uniform(-0.015, 0.04), 0), axis=axis))
    start, end = np.array([0, 0, -0.02]), np.array([0.09 * (count + 1), 0, 0.03])
    passages = wrap_in_series(start, end, obstacles)
    coarse, fine = (shortest_by_search(start, end, obstacles, beads) for beads in (25, 49))
    gap = abs(total_length(passages) - (4 * fine - coarse) / 3)  # its error goes as the link²
    record_property("from a search m", gap)
    assert gap < 1e-4
    line = np.vstack([start, polyline(passages, 200), end])
    assert norm(np.diff(line, axis=0)).sum() == pytest.approx(total_length(passages), abs=1e-6)
    assert all(from_axis(line, obstacle).min() > RADIUS - 1e-6 for obstacle in obstacles)


@pytest.mark.parametrize("apart", [0.01, 0.04, 0.2])
def test_cylinders_that_overlap_act_as_one_smooth_obstacle(apart):
    angles, obstacles = np.linspace(0, 2, 50), [upright(centre=(-apart, 0, 0)), upright()]
    start, end = polar(0.1, 0 * angles + 2.5), polar(0.1, angles)
    joined = total_length(wrap_in_series(start - [apart, 0, 0], end, obstacles))
    assert joined == pytest.approx(Passage(start, end, upright(4.5)).length() + apart, abs=1e-8)


@pytest.mark.parametrize("order", [1, -1])
def test_a_cylinder_that_is_out_of_the_way_changes_nothing(order):
    angles = np.linspace(-1.2, 1.0, 50)
    start, end = polar(0.3, 0 * angles + np.pi), polar(0.3, angles, 0.1)
    idle = upright(centre=(0.1 * order, 0.2, 0))
    joined = total_length(wrap_in_series(start, end, [upright(), idle][::order]))
    assert joined == pytest.approx(Passage(start, end, upright()).length())


def test_a_cylinder_in_a_series_comes_into_play_smoothly():
    heights = np.linspace(0.03, -0.03, 601)
    centres = np.column_stack([0.2 + 0 * heights, heights, 0 * heights])
    obstacles = [upright(centre=(0.1, 0, 0), axis=(0.2, 0, 1)), upright(centre=centres)]
    start, end = (np.tile([x, 0, x / 5], (len(heights), 1)) for x in (0.0, 0.3))
    passages = wrap_in_series(start, end, obstacles)
    assert passages[1].arc[0] < 0 < passages[1].arc[-1]
    assert np.abs(np.diff(total_length(passages), 2)).max() < 1e-6
