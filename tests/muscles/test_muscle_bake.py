"""Baking muscles: the job, its readouts, its operators and its command."""

import json
import subprocess
import sys

import bpy
import numpy as np
import pytest
from bulge_scenes import TOP, key_curl, values
from muscle_scenes import traces
from scenes import contents

from winded import api, cli
from winded.jobs import muscle_bake
from winded.scene.actions import keys
from winded.scene.muscles import baked_readouts
from winded.scene.temporary import select

BICEPS = "Biceps long head.L"
WITHOUT_WINDED = """
import json, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
seen = []
for frame in (1, int(sys.argv[2])):
    bpy.context.scene.frame_set(frame)
    skin = bpy.data.objects["Boxer Body"]
    mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    heat = max(each.value for each in mesh.attributes["muscle_effort"].data)
    bulge = skin.data.shape_keys.key_blocks["Muscle Biceps.L"].value
    seen.append([bpy.data.objects["Gauge"].location.z, bulge, heat])
assert "winded" not in sys.modules
open(sys.argv[3], "w").write(json.dumps(seen))
"""


@pytest.fixture
def curler(addon, boxer):
    key_curl(boxer, kilograms=20)
    return boxer


def read(holder, name, frames):
    return np.array([bpy.context.scene.frame_set(f) or holder[name] for f in frames])


def test_thinned_keys_stay_within_their_tolerance():
    at = np.arange(300.0) + 5
    frames, kept = keys.thinned(at, np.sin(at / 20), 0.01)["co"].T
    assert len(frames) < 80
    assert np.abs(np.interp(at, frames, kept) - np.sin(at / 20)).max() <= 0.01
    assert len(keys.thinned(at[:1], at[:1], 0.01)["co"]) == 1


def test_readouts_follow_the_muscle_and_leave_the_action_alone(curler):
    action = curler.animation_data.action
    before, found = contents(action), api.measure_muscles(curler)
    (holder,) = api.bake_muscles(curler, lines=False, readouts=["Biceps long head"]).objects
    assert len([name for name in holder.keys() if name.startswith("Biceps")]) == 6  # noqa: SIM118
    lengths, frames = found.lengths[:, found.names.index(BICEPS)], found.frames.astype(int)
    stretch = read(holder, f"{BICEPS} stretch", frames)
    assert stretch == pytest.approx(lengths / lengths[0] - 1, abs=0.004)
    low, high = read(holder, f"{BICEPS} effort", [1, TOP])
    assert high > low + 0.2
    assert np.diff(read(holder, f"{BICEPS} fatigue", frames[[0, -1]].tolist())) > 0
    assert (curler.animation_data.action, contents(action)) == (action, before)


def test_readouts_are_of_the_lines_that_the_panel_shows(curler):
    api.add_muscles(curler)
    curler.winded_muscles.search = "soleus .l"
    (holder,) = api.bake_muscles(curler, lines=False, readouts=True).objects
    assert {name for name in holder.keys() if "winded" not in name} == {  # noqa: SIM118
        f"Soleus.L {quantity}" for quantity in ("stretch", "effort", "fatigue")
    }


def test_drivers_outlast_a_second_bake_and_all_plays_without_winded(curler, scene, tmp_path):
    (holder,) = api.bake_muscles(curler, lines=False, readouts=BICEPS).objects
    scene.collection.objects.link(gauge := bpy.data.objects.new("Gauge", None))
    baked_readouts.drive(gauge.driver_add("location", 2), holder, f"{BICEPS} effort")
    api.bake_muscles(curler, lines=False, bulge=1, readouts=BICEPS)
    api.export_motion(curler, file := tmp_path / "curl.blend")
    out = tmp_path / "seen.json"
    command = [sys.executable, "-c", WITHOUT_WINDED, file, str(TOP), out]
    said = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert out.exists(), said.stderr
    hanging, curled = np.array(json.loads(out.read_text()))
    assert (curled > hanging + 0.2).all()


def test_each_bake_replaces_the_last_and_removal_leaves_no_trace(curler):
    api.add_muscles(curler)
    curler.winded_muscles.search = "biceps long"
    before = traces()
    made = api.bake_muscles(curler, bulge=1, readouts=True).objects
    assert {item.type for item in made} == {"ARMATURE", "MESH", "EMPTY"}
    once = traces()[0]
    api.bake_muscles(curler, bulge=1, readouts=True)
    assert traces()[0] == once
    api.remove_baked_muscles(curler)
    assert traces() == before


def test_a_named_action_is_baked_and_then_plays(curler):
    api.bake_muscles(curler, "Boxing", lines=False, readouts=BICEPS)
    assert curler.animation_data.action.name == baked_readouts.baked_name(curler) == "Boxing"


def test_a_bake_that_is_cancelled_late_changes_nothing(curler):
    before = traces()
    job = muscle_bake.bake(curler, "Boxing", lines=False, bulge=1, readouts=BICEPS)
    while next(job) < 0.85:
        pass
    job.close()
    assert (traces(), curler.animation_data.action.name) == (before, "Curl")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"bulge": -1}, "from 0 to 3"),
        ({"bulge": float("nan")}, "from 0 to 3"),
        ({"readouts": ["Soleos.L"]}, "did you mean 'Soleus.L'"),
        ({"readouts": 2.5}, "give True"),
        ({"action": "Nap"}, "no action 'Nap'"),
        ({}, "nothing to bake"),
    ],
)
def test_bad_input_is_refused(addon, boxer, options, said):
    before = traces()
    with pytest.raises(api.WindedError, match=said):
        api.bake_muscles(boxer, lines=False, **options)
    assert traces() == before


def test_a_newer_bake_is_left_alone(curler):
    (holder,) = api.bake_muscles(curler, lines=False, readouts=BICEPS).objects
    holder["winded_muscle_readouts"] = '{"version": 99}'
    with pytest.raises(api.WindedError, match="newer Winded"):
        api.remove_baked_muscles(curler)


def test_the_operators_take_the_panels_options_unless_given_others(curler):
    select([curler])
    assert not bpy.ops.winded.remove_baked_muscles.poll()
    curler.winded_muscle_bake.lines, curler.winded_muscle_bake.bulge = False, 1
    bpy.ops.winded.bake_muscles(muscles=f"{BICEPS}; Soleus")
    assert "Soleus.R effort" in baked_readouts.holder_of(curler)
    assert values(bpy.data.objects["Boxer Body"], TOP)["Muscle Biceps.L"] > 0.5
    bpy.ops.winded.remove_baked_muscles()
    assert not muscle_bake.is_baked(curler)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("-o a.glb", "add --bake"),
        ("-o a.csv --bake", "cannot hold baked"),
        ("-o a.blend --bulge 1", "add --bake"),
        ("-o a.fbx --bake --readouts", "write a .blend"),
        ("-o a.glb --bake --bulge 9", "from 0 to 3"),
    ],
)
def test_the_command_refuses_what_does_not_go_together(flags, said, capsys):
    assert cli.main(["muscles", "in.blend", *flags.split()]) == 2
    assert said in capsys.readouterr().err
