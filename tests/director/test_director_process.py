"""Units in other processes."""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest
from director_scenes import demo_character, run, step_of

from winded.core import rotation
from winded.core.arrays import Y, Z, angle_between, norm
from winded.core.demo.tasks import box, cube_task
from winded.core.director.programs import program
from winded.core.director.scene import Place, Scene, Thing
from winded.core.errors import WindedError

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "look.py"
CUBE = Thing("Cube", Place(np.array([-0.2, -0.35, 1.1]), rotation.IDENTITY), box((0.1, 0.2, 0.3)))
SCENE, IDLE = Scene({"Cube": CUBE}), {"type": "idle", "duration": 1.5}

# The example's skeleton, with the test's own lines run on each request and its answer.
SCRIPT = """
import json, os, runpy, subprocess, sys, time
look = runpy.run_path({example!r})["Look"]()
for line in sys.stdin:
    request = json.loads(line)
    kind = request["type"]
    answer = look.initialise(request) if kind == "initialise" else {{}}
    answer["n"] = request["n"]
{lines}
    print(json.dumps(answer), flush=True)
"""


def allowed():
    return replace(demo_character(), allows_programs=True)


@pytest.fixture
def direct(tmp_path):
    def directed(step="pass", start="pass", **keys):
        lines = f"if kind == 'initialise': {start}\nif kind == 'step':\n{indent(step, '    ')}"
        file = tmp_path / "my unit.py"
        file.write_text(SCRIPT.format(example=str(EXAMPLE), lines=indent(lines, "    ")))
        told = {"id": "own", "type": "process", "command": f'"{file}"', "target": "Cube", **keys}
        return run(SCENE, [IDLE, told], allowed())

    return directed


def test_the_cube_task_runs_with_an_external_gaze_program():
    scene, told = cube_task()
    for row in told:
        if row["type"] == "gaze":
            row |= {"type": "process", "command": [sys.executable, EXAMPLE]}
    rehearsal = run(scene, told, allowed())
    assert norm(rehearsal.scenes[-1]["Cube"].position - scene["Spot"].position) < 0.01
    assert step_of(rehearsal, "look", "seen") < step_of(rehearsal, "take", "ready")
    for name, taking in (("Cube", "take"), ("Spot", "place")):
        head = Place.of(rehearsal.postures[step_of(rehearsal, taking, "ready")], "head")
        sight = scene[name].position - head.position
        assert angle_between(rotation.rotate(head.rotation, -Y), sight) < np.radians(15)


def test_no_program_starts_unasked(tmp_path):
    command = [sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'w')"]
    with pytest.raises(WindedError, match="allow_programs=True, --allow-programs, or Allow Prog"):
        run(SCENE, [{"type": "process", "command": command}])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "start",
    [
        "pass",
        "del answer['skeleton']['roles'], answer['skeleton']['up']",
        "s = answer['skeleton']; s['up'] = '-X'; "
        "s['offsets'] = [[-y / 9, x / 9, z / 9] for x, y, z in s['offsets']]",
        "s = answer['skeleton']; s['names'] = ['Boden', *s['names']]; "
        "s['parents'] = [-1, *(p + 1 for p in s['parents'])]; s['offsets'].insert(0, [3, 0, 0])",
    ],
    ids=["as it is", "no roles", "other axes", "a root on the floor"],
)
def test_a_posture_that_is_handed_back_changes_nothing(direct, start):
    echoed = direct("answer['posture'] = request['current']", start).postures
    assert np.allclose(echoed.heads, run(SCENE, [IDLE]).postures.heads, atol=1e-4)


def test_a_program_receives_the_state_of_the_scene(direct, tmp_path):
    log = tmp_path / "log"
    start = "answer['postures'] = ['initial']"
    rehearsal = direct("pass", f"{start}; open({str(log)!r}, 'w').write(line)", colour="red")
    assert json.loads(log.read_text())["instruction"]["colour"] == "red"
    direct(f"open({str(log)!r}, 'w').write(line)", start)
    state, last = json.loads(log.read_text()), rehearsal.postures[-1]
    assert "initial" in state and "constrained" not in state and state["scene"] == {}
    assert state["metre"] == pytest.approx(65 / (0.84 * last.figure.size))
    places = {
        name: np.array(p)[[0, 2, 1]] * (1, -1, 1)
        for name, p in state["current"]["positions"].items()
    }
    for upper, lower, ours in (
        ("ArmL", "ElleL", ("upper_arm.L", "forearm.L")),
        ("KnieR", "FussR", ("shin.R", "foot.R")),
    ):
        bone = last.position(ours[1]) - last.position(ours[0])
        assert angle_between(places[lower] - places[upper], bone) < np.radians(1)
    assert norm(places["FussL"] / state["metre"] - last.position("foot.L")) < 0.05


def test_a_programs_rotations_and_translations_are_applied(direct):
    step = """
x, y, z = request["current"]["root"]
turns = {"ArmL": [1, 0, 0, 0], "ElleL": [1, 0, 0, 0]}
answer["posture"] = {"root": [x + 0.5 * request["metre"], y, z], "rotations": turns}"""
    moved, still = direct(step).postures[-1], run(SCENE, [IDLE]).postures[-1]
    assert np.allclose(moved.position("foot.R") - still.position("foot.R"), (0.5, 0, 0), atol=1e-4)
    left = rotation.rotate(moved.rotation("chest"), np.array([1.0, 0, 0]))
    assert angle_between(moved.position("hand.L") - moved.position("upper_arm.L"), left) < 0.02


def test_a_programs_pins_changes_and_events_take_effect(direct):
    step = """
pin = {"role": "hand.R", "position": cube, "weight": request["weight"], "rotation": [1, 0, 0, 0]}
answer["constraints"] = {"grab": pin if request["time"] < 1.01 else None}
if abs(request["time"] - 1) < 0.01:
    answer["changes"] = [{"type": "attach", "thing": "Cube", "role": "hand.R", "mass": 2}]
    answer["events"] = ["Got"]
answer["done"] = request["time"] > 1.2"""
    rehearsal = direct(step.replace("cube", "[c * request['metre'] for c in (-0.2, 1.1, 0.35)]"))
    got = rehearsal.postures[step_of(rehearsal, "own", "got")]
    assert np.allclose(got.position("hand.R"), CUBE.position, atol=1e-4)
    # At rest its right hand points along -X.
    assert np.allclose(rotation.rotate(got.rotation("hand.R"), -Z), (-1, 0, 0), atol=1e-3)
    cube = rehearsal.scenes[-1]["Cube"]
    assert (cube.holder, cube.mass, rehearsal.constraints[-1]) == ("hand.R", 2, {})
    assert step_of(rehearsal, "own", "end") == 37


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (
            "print('stuck', file=sys.stderr); time.sleep(60)",
            "not answer 'step' within 0.5 s.*stuck",
        ),
        ("1 / 0", "ended with status 1 before it answered 'step'.*ZeroDivisionError"),
        ("print('hello')", "'hello', which is no JSON object"),
        ("os.write(1, bytes([255, 0, 10]))", "no JSON object"),
        ("print('[' * 100000)", "no JSON object"),
        ("while True: os.write(1, b'x' * 9999)", "a line of over"),
        ("while True: os.write(2, b'x' * 9999)", "did not answer"),
        ("while True: print(json.dumps(answer), flush=True)", "out of turn"),
        ("answer['error'] = 'no licence'", "gave up: no licence"),
        ("answer['pose'] = {}", "no answer key 'pose'"),
        ("answer['posture'] = {'root': [0, float('nan'), 0]}", "3 finite numbers"),
        ("answer['posture'] = {'rotations': {'Kopf': [0, 0, 0, 0]}}", "length 1"),
        ("answer['posture'] = {'rotations': {'Tail': [1, 0, 0, 0]}}", "no joint 'Tail'"),
        ("answer['constraints'] = {'a': {'role': 'head', 'position': [0, 0, 0]}}", "hand or foot"),
        ("answer['changes'] = [{'type': 'detach', 'thing': 'Ball'}]", "no object 'Ball'"),
        ("answer['events'] = ['end']", "other than start and end"),
        ("answer['done'] = 'no'", "true or false"),
    ],
)
def test_a_faulty_step_ends_the_run(direct, step, words, monkeypatch):
    monkeypatch.setattr(program, "_GRACE_SECONDS", 0.2)
    timeout = 0.5 if "not answer" in words else 30
    with pytest.raises(WindedError, match=f"Instruction 'own': .*{words}") as error:
        direct(step, timeout=timeout, start_timeout=30)
    assert len(str(error.value)) < 800


@pytest.mark.parametrize(
    ("start", "words"),
    [
        ("answer['protocol'] = 2", "speaks protocol 2.*update Winded"),
        ("del answer['protocol']", "'protocol' must be 1"),
        ("del answer['skeleton']", "lacks 'skeleton'"),
        ("answer['skeleton']['parents'][1] = 5", "an earlier one"),
        ("answer['skeleton']['offsets'].pop()", "17 × 3 finite numbers"),
        ("answer['skeleton']['offsets'] = [[0, 0, 0]] * 17", "no length"),
        ("del answer['skeleton']['roles']['shin.L']", "shin.L"),
    ],
)
def test_a_faulty_skeleton_is_refused(direct, start, words):
    with pytest.raises(WindedError, match=f"answered 'initialise' wrongly.*{words}"):
        direct(start=start)


def test_numpys_numbers_reach_a_program_as_numbers(direct):
    direct(start="assert request['instruction']['aim'] == [1, 2]", aim=np.array([1, 2]))


def test_an_answer_to_assign_holds_nothing(direct):
    with pytest.raises(WindedError, match=r"answered 'assign' wrongly.*has 'claims'"):
        direct(start="pass\nif kind == 'assign': answer['claims'] = ['eyes']")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (None, "needs a command"),
        ([], "needs a command"),
        ("'open", "never closed"),
        ("missing.py", "no file 'missing.py'"),
        (["no such program"], "cannot be started"),
    ],
)
def test_a_faulty_command_is_refused(command, words):
    with pytest.raises(WindedError, match=words):
        run(SCENE, [{"type": "process", "command": command}], allowed())


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("step", ["time.sleep(60)", "os._exit(3)", "pass"])
def test_no_process_is_left(direct, tmp_path, step):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']).pid"
    start = f"open({str(tmp_path / 'ids')!r}, 'w').write(str([os.getpid(), {child}]))"
    if step == "pass":
        direct(step, start)
    else:
        with pytest.raises(WindedError, match="not answer" if "sleep" in step else "status 3"):
            direct(step, start, timeout=0.5 if "sleep" in step else 30, start_timeout=30)

    def is_alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    ids, deadline = json.loads((tmp_path / "ids").read_text()), time.monotonic() + 5
    while any(map(is_alive, ids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_alive, ids))
