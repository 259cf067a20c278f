"""Contact detection, step synthesis and limb IK, together on figures of several sizes."""

from dataclasses import replace

import numpy as np
import pytest
from sample_takes import boxing

from winded.core import rotation
from winded.core.arrays import Y, Z, norm
from winded.core.body.model import GRAVITY
from winded.core.contact.detection import Contacts
from winded.core.contact.footsteps import Footsteps
from winded.core.contact.limb_ik import place_feet
from winded.core.skeleton.take import Take

RATE, FRAMES = 30.0, 61


@pytest.fixture(params=[0.5, 1.0, 1.4])
def standing(request):
    """A figure at that scale, which stands still on bent knees."""
    figure = boxing().figure
    figure = replace(
        figure, offsets=request.param * figure.offsets, soles=request.param * figure.soles
    )
    root = np.tile(0.92 * figure.hip_height * Z, (FRAMES, 1))
    take = Take(figure, RATE, root, rotation.identity(FRAMES, len(figure.names)))
    ankles = figure.standing[figure.pair("foot")] + figure.hip_height * Z
    return place_feet(take, np.tile(ankles, (FRAMES, 1, 1)), rotation.identity(FRAMES, 2))


def test_a_figure_steps_to_its_footprint_without_sliding(standing):
    size, plan = standing.figure.size, Footsteps.over(standing, [(0, 20, 35)])
    goal = plan.places[0] - 0.2 * size * Y[:2]
    plan = replace(plan, steps=[plan.steps[0]._replace(place=tuple(goal))])
    tracks = [plan.track(foot, np.arange(FRAMES) / RATE) for foot in range(2)]
    ankles, turns = (np.stack(pair, axis=1) for pair in zip(*(t[:2] for t in tracks), strict=True))
    take = place_feet(standing, ankles, turns)

    soles, is_down = take.soles(), Contacts.of(take).feet
    assert take.heads[-1, take.figure.pair("foot")[0], :2] == pytest.approx(goal, abs=1e-5)
    assert norm(soles[:21, 0, 1] - soles[0, 0, 1]).max() < 1e-5
    assert soles[20, 0, 0, 2] > 0.03 * size
    assert soles[..., 2].min() > -0.005 * size
    assert is_down[:, 1].all() and is_down[:20, 0].all() and not is_down[24:31, 0].any()


def test_steps_in_turn_release_one_foot_at_a_time(standing):
    steps = Footsteps.in_turn(standing, slice(10, 50), [1, 0, 1, 0])
    is_down = steps.lift_feet(Contacts.of(standing), RATE).feet
    assert [step.foot for step in steps.steps] == [1, 0, 1]
    assert is_down.any(axis=1).all()
    assert (~is_down).sum(axis=0).tolist() == [10, 20]


def test_a_jump_is_airborne_and_a_hoist_is_not(standing):
    time = np.arange(FRAMES) / RATE - 1

    def airborne(rise):
        take = replace(standing, root=standing.root + np.outer(np.maximum(rise, 0), Z))
        return Contacts.of(take).is_airborne(take.root, RATE)

    assert not airborne(0.5 * time).any()
    # Off the ground at the start and the end, so that no push or landing is averaged in.
    assert airborne(6 - GRAVITY / 2 * time**2).all()
