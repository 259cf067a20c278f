"""3CC, the chain, and the networks that stand in for it."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from tiring import analysed_and_sagged

from winded.core.arrays import norm
from winded.core.body.segments import JOINTS, TIRING
from winded.core.fatigue.model import compartments
from winded.core.fatigue.model.networks import MODELS, Networks, shipped_networks
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve import analysis
from winded.core.fatigue.solve.kinetics import Kinetics
from winded.core.progress import finish
from winded.models.training import corpus, scores

LOADS = (0.2, 0.3, 0.5, 0.7, 0.9)
# Seconds until the unfatigued share falls below the load, at Frey-Law's published rates.
ENDURANCE = {
    "ankle": (864.0, 450.5, 178.9, 74.5, 19.1),
    "knee": (340.6, 177.4, 70.4, 29.3, 7.6),
    "trunk": (676.0, 352.0, 139.7, 58.2, 14.9),
    "shoulder": (275.0, 144.8, 57.9, 24.2, 6.2),
    "elbow": (566.2, 293.1, 115.9, 48.2, 12.4),
    "wrist": (473.7, 258.7, 105.7, 44.5, 11.5),
    "neck": (517.7, 271.9, 108.5, 45.2, 11.6),
}


def share(effort, seconds, floor=0.0, prior=0.0, build_up=1.0):
    efforts = np.repeat(np.atleast_1d(effort), seconds * 30)[:, None] * np.ones(len(JOINTS))
    return finish(compartments.shares(efforts, 30, np.full(len(efforts), floor), prior, build_up))[
        1
    ]


def tire(kinetics, **settings):
    return analysed_and_sagged(kinetics, Settings().updated(settings))


@pytest.mark.parametrize("stepper", ["equations", "network"])
def test_endurance_times_match_the_published_rates(stepper, record_property):
    step = compartments.advance if stepper == "equations" else shipped_networks().advance
    fatigue, recovery, _ = np.repeat(
        [compartments.RATES[region] for region in ENDURANCE], len(LOADS), axis=0
    ).T
    load = np.tile(LOADS, len(ENDURANCE))
    state, history = (np.zeros(len(load)), np.zeros(len(load))), [np.zeros(len(load))]
    for _ in range(9000):
        state = step(*state, load, fatigue, recovery, 0.1)
        history.append(state[1])
    times = [
        np.interp(1 - each, own, np.arange(9001) / 10)
        for each, own in zip(load, np.transpose(history), strict=True)
    ]
    worst = np.abs(times / np.ravel(list(ENDURANCE.values())) - 1).max()
    record_property("endurance error", worst)
    assert worst < 0.02


def test_matches_the_papers_three_case_controller():
    def slopes(time, state, load):
        active, fatigued = state
        resting = 1 - active - fatigued
        control = 10 * (load - active if active >= load or resting > load - active else resting)
        return control - 0.2 * active, 0.2 * active - 0.02 * fatigued

    theirs, ours = (0.0, 0.0), (np.zeros(1), np.zeros(1))
    for load in (0.8, 0.1, 1.0, 0.0, 0.4):
        theirs = solve_ivp(slopes, (0, 4), theirs, args=(load,), rtol=1e-8, atol=1e-10).y[:, -1]
        for _ in range(40):
            ours = compartments.advance(*ours, np.array(load), np.array(0.2), np.array(0.02), 0.1)
        assert np.ravel(ours) == pytest.approx(theirs, abs=2e-3)


@given(*[st.floats(0, 1)] * 3, st.floats(0, 2), st.floats(0, 3), st.floats(1e-3, 1e5))
def test_any_time_step_is_stable(active, fatigued, load, fatigue, recovery, seconds):
    state = compartments.advance(
        *np.array([active * (1 - fatigued), fatigued, load, fatigue, recovery]), seconds
    )
    assert all(-1e-9 <= value <= 1 + 1e-9 for value in state)


def test_standing_does_not_tire_and_rest_recovers_faster_than_light_work():
    assert not share(0.04, 600).any()
    assert (share(0.04, 60, floor=0.6) == 0.6).all()
    rested, working = (share([0.5, after], 60)[-1] for after in (0.0, 0.06))
    assert (rested < 0.7 * working).all()


def test_prior_effort_is_time_spent_repeating_the_clip():
    repeated = share([0.6, 0.0] * 11, 3)[-180:]
    assert share([0.6, 0.0], 3, prior=60) == pytest.approx(repeated, abs=1e-3)
    assert np.ptp(share(0.6, 5, prior=60, build_up=0), axis=0).max() == 0


@pytest.mark.parametrize(
    ("steps", "prior_seconds", "build_up", "error"),
    [(600, 0, 1, 1e-6), (600, 0, 30, 1e-6), (20, 31.3, 1, 1e-6), (20, 601.3, 1, 1e-3)],
    ids=["windows", "spent in windows", "stepped laps", "tabulated laps"],
)
def test_windows_and_tabulated_laps_agree_with_plain_stepping(
    steps, prior_seconds, build_up, error
):
    regions, seconds = list(compartments.RATES), compartments.STEP_SECONDS
    effort = np.random.default_rng(0).uniform(-0.3, 1, (steps, len(regions)))
    effort = effort.clip(0) * np.linspace(0.1, 1.2, len(regions))
    loads, recovery = compartments.demand(effort, 0.0, regions)
    fatigue = np.array([compartments.RATES[region][0] for region in regions])
    rows = np.arange(-round(prior_seconds / seconds), steps)
    states = [(loads[rows[0] % steps], np.zeros(len(regions)))]
    for row in rows[:-1]:
        pace = build_up if row >= 0 else 1
        work = loads[row % steps], pace * fatigue, pace * recovery[row % steps]
        states.append(compartments.advance(*states[-1], *work, seconds))
    solving = compartments.shares(
        effort, 1 / seconds, np.zeros(steps), prior_seconds, build_up, regions=regions
    )
    assert np.stack(finish(solving), axis=1) == pytest.approx(np.array(states[-steps:]), abs=error)


@pytest.mark.parametrize(
    ("more", "less"),
    [({"mass": 120}, {}), ({"sex": "female"}, {}), ({}, {"strength": 2}), ({"build_up": 5}, {})],
)
def test_harder_settings_make_a_body_tire_sooner(boxer, more, less):
    from scenes import hand_drop

    base = {"fatigue": 0, "prior_seconds": 10}
    assert hand_drop(boxer, **base, **more) > 1.1 * hand_drop(boxer, **base, **less)


def test_lambda_spares_a_side(boxing):
    deviation = norm(
        tire(boxing, fatigue=0.5, lambdas={"trunk": 0, "shoulder.L": 0, "elbow.L": 0})[1].turns[
            :, TIRING
        ]
    ).mean(axis=0)
    assert deviation[JOINTS.index("elbow.L")] < 0.2 * deviation[JOINTS.index("elbow.R")]


def test_the_networks_come_close_on_a_clip_that_is_not_mocap(boxing, record_property):
    exact, standard, draft = (
        tire(boxing, fatigue=0.4, quality=q)[1].turns[:, TIRING]
        for q in ("exact", "standard", "draft")
    )
    record_property("draft on the boxer", np.degrees(scores.rms(norm(draft - exact))))
    assert 0 < np.degrees(scores.rms(norm(standard - exact))) < 1
    assert 0 < scores.rms(norm(draft - exact)) < scores.rms(norm(exact)) / 2


def test_only_a_draft_estimates_its_effort(boxing):
    exact, standard, draft = (
        tire(boxing, fatigue=0.4, quality=q)[0].effort for q in ("exact", "standard", "draft")
    )
    assert (standard == exact).all()
    assert 0 < np.abs(draft - exact).mean() < 0.05


def test_long_clips_have_no_seams_between_blocks(boxing):
    rows = np.arange(len(boxing.source) - 1)
    laps = np.tile(rows, 10)
    kinetics = Kinetics(boxing.body, boxing.source[laps], boxing.soles[laps])
    for quality in ("draft", "standard"):
        _, sag = tire(
            kinetics, fatigue=0.4, build_up=0, quality=quality, breath=0, tremor=0, sway=0
        )
        cycles = sag.turns[:, TIRING].reshape(10, len(rows), -1)[1:-1]
        assert np.degrees(np.std(cycles, axis=0).max()) < 1


def test_falls_back_to_exact_when_onnxruntime_cannot_load(boxing, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(analysis, "shipped_networks", Networks)
    found, sag = tire(boxing)
    assert found.networks is None
    assert "onnxruntime" in found.warnings[0]
    assert np.array_equal(sag.turns[:, TIRING], tire(boxing, quality="exact")[1].turns[:, TIRING])


def test_telemetry_is_off_before_onnxruntime_loads_and_neither_bpy_nor_torch_is_needed():
    script = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = []
def watch(event, args):
    if event == "import" and args[0] == "onnxruntime":
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
from winded.core.fatigue.model import networks
networks.shipped_networks()
print(seen[0], {"bpy", "torch"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1 set()"


def test_models_are_small():
    assert 0 < sum(model.stat().st_size for model in MODELS.glob("*.onnx")) < 15e6


@pytest.mark.corpus
def test_the_networks_score_well_on_held_out_subjects(data, record_property):
    networks, takes = shipped_networks(), list(corpus.takes(data / "mocap", "test"))
    r2 = scores.inverse_r2(networks, takes)
    record_property("R2", r2)
    assert r2.mean() >= 0.97
    assert r2.min() >= 0.93
    record_property("compartments error", gap := scores.compartment_error(networks, takes))
    assert gap < 0.01
    errors = scores.deviation_errors(networks, takes)
    pooled_and_worst = {
        quality: (scores.rms(np.concatenate(by_take)), max(map(scores.rms, by_take)))
        for quality, by_take in errors.items()
    }
    record_property("draft", pooled_and_worst["draft"])
    record_property("standard", pooled_and_worst["standard"])
    assert scores.rms(np.concatenate(errors["draft"])) < 2.5
    assert max(map(scores.rms, errors["standard"])) < 1
