"""The co-simulator, with small units of the tests' own."""

import numpy as np
import pytest
from director_scenes import demo_character
from hypothesis import given
from hypothesis import strategies as st

from winded.core import rotation
from winded.core.demo import tasks
from winded.core.director import obstacles, pins, scripts
from winded.core.director.changes import Attach, Move
from winded.core.director.cues import Cue
from winded.core.director.instructions import read_instructions
from winded.core.director.pins import Pin
from winded.core.director.posture import Posture
from winded.core.director.scene import Place, Scene, Thing
from winded.core.director.simulator import simulate
from winded.core.director.unit import Step, Unit
from winded.core.errors import WindedError
from winded.core.progress import finish
from winded.core.skeleton.collision import Spheres

GOAL = np.array([-0.2, -0.35, 1.2])


class Wait(Unit):
    type, takes_turns, events = "wait", True, ("halfway",)

    def step(self, state):
        events = ["halfway"] * (round(state.elapsed * 30) == 15)
        return Step(state.current, events=events, done=state.elapsed > 0.99)


class Nod(Unit):
    type, is_open_ended = "nod", True

    def step(self, state):
        return Step(
            state.current.turned("head", [self.weight(state) / 2, 0, 0]), done=self.has_faded(state)
        )


class Hold(Unit):
    type, keys = "hold", ("release",)

    def step(self, state):
        pin = None if self.instruction.flag("release") else Pin("hand.R", GOAL)
        return Step(state.current, {"held": pin}, done=True)


class Never(Wait):
    type = "never"

    def prerequisites(self, state):
        return "the moon is not up"


class Endless(Unit):
    type = "endless"

    def step(self, state):
        return Step(state.current)


def play(instructions, *more):
    character = demo_character()
    known = {unit.type: unit for unit in (Wait, Nod, Hold, Never, Endless, *more)}
    told = read_instructions(instructions, known)
    return finish(simulate(character, Scene({}), standing(), told))


def standing():
    return Posture.of(demo_character().clips["Idle"])[0]


def seconds(rehearsal):
    return {f"{e.id}:{e.type}": e.step / 30 for e in rehearsal.events}


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("a:start + 0.5", 2.5),
        (" a : End+0,5 s", 3.5),
        ("a:end - 0.3", 2.7),
        ("a:halfway", 2.5),
        (1.2, 1.2),
        ("a:start and 2.4", 2.4),
        ("a:end || 2.2", 2.2),
    ],
)
def test_instructions_start_on_events_with_offsets(start, expected):
    times = seconds(
        play([{"id": "a", "type": "wait", "start": 2}, {"id": "b", "type": "nod", "start": start}])
    )
    assert times["b:start"] == pytest.approx(expected, abs=0.04)


def test_units_run_by_rising_priority_and_see_three_postures():
    seen = []

    class Watch(Wait):
        type, priority = "watch", 90

        def step(self, state):
            seen.append(state)
            return super().step(state)

    done = play([{"type": "watch"}, {"type": "nod"}, {"type": "hold"}], Watch)
    state = seen[10]
    assert np.array_equal(state.initial.world, done.postures.world[9])
    assert (
        rotation.angle(
            rotation.relative(standing().rotation("head"), state.current.rotation("head"))
        )
        > 0.3
    )
    assert np.allclose(state.current.position("hand.R"), standing().position("hand.R"))
    assert np.allclose(state.constrained.position("hand.R"), GOAL)


def test_a_constraint_outlives_its_unit_until_it_is_removed():
    done = play([{"type": "hold"}, {"type": "hold", "release": True, "start": 1}])
    is_held = np.linalg.norm(done.postures.position("hand.R") - GOAL, axis=1) < 1e-6
    assert is_held.tolist() == [True] * 30 + [False] * (len(is_held) - 30)


def test_an_aborted_unit_blends_itself_out():
    done = play([{"id": "a", "type": "wait"}, {"type": "nod", "end": "a:end"}])
    nod = rotation.angle(
        rotation.relative(standing().rotation("head"), done.postures.rotation("head"))
    )
    assert seconds(done)["nod:end"] == pytest.approx(1.5, abs=0.07)
    assert (nod.max(), nod[-1]) == pytest.approx((0.5, 0), abs=1e-6)
    assert np.abs(np.diff(nod, 2)).max() < 0.015


@pytest.mark.parametrize(
    ("instructions", "message"),
    [
        ([], "list of instructions"),
        (["walk"], "Instruction 1 is"),
        ([{"id": "x"}], "'x': It has no type"),
        ([{"type": "wiat"}], "no type 'wiat'"),
        ([{"type": "wait", "trget": "A"}], "no wait key 'trget'"),
        ([{"id": "a", "type": "wait"}] * 2, "Two instructions have the id 'a'"),
        ([{"type": "wait", "start": "soon"}], "'soon' is no time"),
        ([{"type": "wait", "start": float("nan")}], "is no time"),
        ([{"type": "wait", "start": 1e9}], "beyond the limit"),
        ([{"type": "wait", "start": "b:end"}], "no instruction 'b'"),
        ([{"type": "nod"}, {"type": "wait", "start": "nod:finish"}], "called 'finish'"),
        ([{"id": "a", "type": "wait", "start": "a:end"}], "'a' waits for 'a'"),
        (
            [{"id": a, "type": "wait", "start": f"{b}:end"} for a, b in ("ab", "bc", "cb")],
            "circular, since 'b' waits for 'c' waits for 'b'",
        ),
        ([{"type": "never"}, {"type": "wait"}], "'never': it never starts: the moon is not up"),
        ([{"type": "nod"}, {"type": "wait", "start": "nod:end"}], "'wait': it never starts"),
        ([{"type": "nod", "end": "nod:end"}], "'nod': it never ends"),
        ([{"type": "endless"}], "'endless': its unit is not done"),
        ([{"type": "endless", "duration": 1}], "'endless': its unit is not done"),
    ],
)
def test_errors_say_which_instruction_and_why(instructions, message):
    with pytest.raises(WindedError, match=message):
        play(instructions)


def test_a_faulty_unit_is_named_and_closed():
    closed = []

    class Faulty(Unit):
        type = "faulty"

        def step(self, state):
            return Step(state.current.turned("head", [0.1 / (state.elapsed < 0.1), 0, 0]))

        def close(self):
            closed.append(True)

    with pytest.raises(WindedError, match=r"'faulty': its unit failed \(ZeroDivisionError"):
        play([{"type": "faulty"}], Faulty)
    assert closed == [True]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda: {"constraints": {"a": Pin("hand.R", (0, 1))}}, "position must be 3 finite"),
        (lambda: {"constraints": {"a": Pin("hand.R", GOAL, (0, 0, 0, 0))}}, "length 1"),
        (lambda: {"constraints": {"a": Pin("hand.R", GOAL, pole="up")}}, "pole must be"),
        (lambda: {"constraints": {"a": Pin("hand.R", GOAL, weight=2)}}, "from 0 to 1"),
        (lambda: {"constraints": {"a": Pin("hand.R", GOAL, parent="tail")}}, "no role 'tail'"),
        (lambda: {"constraints": {"a": "hand.R"}}, "give a Pin"),
        (lambda: {"changes": [Move("Cube", (0, np.nan, 0))]}, "position must be 3 finite"),
        (lambda: {"changes": [Attach("Cube", "head")]}, "no hand 'head'"),
        (lambda: {"changes": [Attach("Cube", "hand.L", mass=-1)]}, "0 kg or more"),
        (lambda: {"changes": Attach("Cube", "hand.L")}, "a list of Attach"),
        (lambda: {"events": "raised"}, "a list of words"),
        (lambda: {"warnings": None}, "a list of sentences"),
    ],
)
def test_a_faulty_step_is_blamed_on_its_unit(parts, message):
    class Faulty(Unit):
        type = "faulty"

        def step(self, state):
            return Step(state.current, done=True, **parts())

    with pytest.raises(WindedError, match=f"'faulty': .*{message}"):
        play([{"type": "faulty"}], Faulty)


def test_a_unit_that_fails_to_close_is_named():
    class Faulty(Hold):
        def close(self):
            raise OSError("the disk is full")

    with pytest.raises(WindedError, match=r"'hold': its unit failed \(OSError"):
        play([{"type": "hold"}], Faulty)


def test_a_unit_may_give_tuples_and_a_step_in_its_documented_order():
    class Plain(Unit):
        type = "plain"

        def step(self, state):
            assert state.scene.get("Cube") is None
            posture = state.current.reaching("hand.L", (0.2, -0.3, 1.2), (1, 0, 0, 0), (0, 0, -1))
            pin = Pin("hand.R", tuple(GOAL), (1, 0, 0, 0), 1, (0, 0, -1))
            return Step(posture, {"held": pin}, (), (), True, ["It is stiff."])

    done = play([{"type": "plain"}], Plain)
    assert np.allclose(done.postures.position("hand.R"), GOAL)
    assert done.warnings == ["Instruction 'plain': It is stiff."]


@given(st.text(max_size=30))
def test_any_text_is_a_cue_or_a_clear_error(text):
    try:
        assert Cue.read(text).options
    except WindedError as error:
        assert "is no time" in str(error)


@given(st.tuples(*[st.floats(-0.15, 0.15)] * 3), st.tuples(*[st.floats(-1, 1)] * 3))
def test_the_solver_meets_pins_and_keeps_the_bones_together(shift, turn):
    goal, turn = GOAL + shift, rotation.from_rotvec(np.array(turn))
    other = Pin("hand.L", np.array([0.2, 0.0, 0.0]), parent="hand.R")
    solved = pins.solve(standing(), [Pin("hand.R", goal, turn), other])
    again = Posture.of(Posture.stacked([solved]).take(30))[0]
    assert np.allclose(again.position("hand.R"), goal, atol=1e-5)
    assert rotation.angle(rotation.relative(again.rotation("hand.R"), turn)) < 1e-5


def test_the_trunk_helps_an_arm_that_is_too_short():
    posture = standing()
    goal = posture.position("upper_arm.R") - np.array([0, 1.12 * posture.figure.arm_length, 0])
    assert (
        np.linalg.norm(pins.solve(posture, [Pin("hand.R", goal)]).position("hand.R") - goal) < 0.005
    )


def test_feet_stay_when_the_pelvis_moves():
    moved = standing().moved([0.03, 0.08, -0.2], [0.4, 0, 0.2])
    for role in ("foot.L", "foot.R", "toe.L"):
        assert np.allclose(moved.position(role), standing().position(role), atol=1e-6)


def test_clearances_match_the_distance_to_a_box():
    place = Place(np.array([0.3, 0.1, 1.0]), rotation.from_rotvec(np.array([0.2, 0.4, 0.9])))
    sides, box = np.array([30, 0.5, 0.04]), np.array([[-1.0, -1, 0.1], [2, 2, 2]])
    near = obstacles.Obstacles.within(Scene({"Beam": Thing("Beam", place, tasks.box(sides))}), box)
    own = np.random.default_rng(0).uniform(-0.4, 0.4, (2000, 3))
    exact = np.linalg.norm(np.maximum(np.abs(own) - sides / 2, 0), axis=1)
    found = near.gaps(Spheres(place.point(own), np.zeros(1)), far=1)
    errors = (found - exact)[exact > 0.03]
    assert -1e-9 < errors.min() <= errors.max() < 0.007


def test_a_script_that_is_saved_again_still_names_its_files_from_its_folder(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips" / "wave.bvh").write_text("motion")
    rows = [{"type": "clip", "clip": "clips/wave.bvh"}, {"type": "walk", "path": "Curve"}]
    loaded = [scripts.with_files_from(tmp_path, row) for row in rows]
    assert loaded[0]["clip"] == str(tmp_path / "clips" / "wave.bvh")
    scripts.write_script(tmp_path / "a.json", loaded)
    assert scripts.read_script(tmp_path / "a.json") == rows
