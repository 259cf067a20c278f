"""Tired timing: moves take longer and still arrive, and flights obey gravity."""

import numpy as np
import pytest
from gait_measures import GaitMeasures
from tiring import full

from winded.core.arrays import norm
from winded.core.fatigue.pipeline import tire
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.shot import Shot
from winded.core.motion.boxer import boxing_clip
from winded.core.progress import finish


@pytest.mark.parametrize(
    ("name", "move"),
    [
        ("punch", "A punch"),
        ("Punch_Cross", "A game's punch"),
        ("A6", "A lift"),
        ("wave", "A raised hand"),
    ],
)
def test_a_move_takes_longer_and_still_arrives(shot_of, name, move, record_property):
    outcome = full(shot := shot_of(name))
    rows, hands = outcome.shot.time_map.rows, shot.take.figure.pair("hand")
    old, new = shot.take.heads[:, hands], outcome.take.heads[:, hands]
    out = old[..., 2] if name in ("wave", "A6") else norm(old - shot.take.root[:, None])
    row, hand = np.unravel_index(out.argmax(), out.shape)
    miss = norm(new[abs(rows - row) <= 2, hand] - old[row, hand]).min()
    longer = 100 * (outcome.take.seconds / shot.take.seconds - 1)
    speed = norm(np.diff(new, axis=0)).max() / norm(np.diff(old, axis=0)).max()
    record_property("move", [move, longer, 100 * miss, speed])
    assert 15 < longer < 60
    assert miss < 0.1
    assert speed > 0.75 or "unch" not in name


def test_timing_sets_how_much_longer(shot_of):
    shot = shot_of("Punch_Jab")
    extra = [len(full(shot, timing=timing).take) - len(shot.take) for timing in (0, 1, 2)]
    assert extra == pytest.approx([0, extra[1], 2 * extra[1]], abs=1)
    assert len(full(shot, slowing=1).take) > len(shot.take) + extra[1] > len(shot.take)


def test_a_punch_is_an_event_where_it_lands(shot_of):
    outcome = full(shot_of("Punch_Jab"))
    ((kind, frame),), take = outcome.events, outcome.take
    reach = norm(take.heads[:, take.figure.pair("hand")] - take.root[:, None]).max(axis=1)
    assert kind == "strike"
    assert np.interp(frame, outcome.shot.frames, reach) > 0.97 * reach.max()


def test_a_blow_that_the_clip_cuts_off_lands_on_its_last_frame():
    """At 120 fps, the solver's last row can lie three frames past the clip's."""
    take, settings = Shot.of_clip(boxing_clip()).take.resampled(120), Settings(quality="draft")
    at_the_end = 0
    for count in range(86, 94):
        (outcome,) = finish(tire([Shot.of_take(take[:count], settings)], settings))
        frames = [event.frame for event in outcome.events]
        assert max(frames, default=0) <= count - 1
        at_the_end += count - 1 in frames
    assert at_the_end >= 4


@pytest.mark.parametrize("name", ["16_01", "16_03", "16_05", "B18"])
def test_a_jump_obeys_gravity_and_is_no_higher(shot_of, name, record_property):
    outcome = full(shot := shot_of(name))
    falls = GaitMeasures.of(outcome).falls(clearance=0.06)
    record_property("jump falls", falls)
    assert len(falls)
    assert falls == pytest.approx(1, abs=0.1)
    assert outcome.take.root[:, 2].max() < shot.take.root[:, 2].max() + 0.01
