"""Checks on whole libraries. They are too slow for `make test`, so `make bench` runs them."""

import bpy
import numpy as np
import pytest
from loop_seams import degrees, seam, show, turns
from muscle_checks import check_elbows, shares_matched, sweeps, swept
from sample_rigs import RIGS

from winded import api
from winded.core.body.model import Physique
from winded.core.muscles.tracing import Tracer
from winded.core.progress import finish
from winded.jobs import muscles
from winded.jobs.demo import add_demo_character
from winded.scene.actions.sources import bakeable_actions
from winded.scene.muscles import state

LIBRARIES = {"Knight": "Knight.glb", "Quaternius": "AnimationLibrary_Godot_Standard.gltf"}
KNIGHT = "rigs/Knight.glb"
SAME_POSE = 0.5  # degrees


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_whole_library_as_one_set(data, scene, library, record_property):
    rig = api.import_motion(data / "rigs" / LIBRARIES[library])
    for item in list(bpy.context.scene.objects):
        item.hide_viewport = item.type == "MESH"  # or every frame would skin it
    bones, sources = list(api.map_rig(rig).values()), bakeable_actions(rig)
    results = [result.action for result in api.bake_fatigue_set(rig, sources, fatigue=0.5)]
    fresh, tired = (np.array([seam(rig, a, bones) for a in own]) for own in (sources, results))
    is_loop = fresh[:, 0].max(axis=1) < SAME_POSE
    is_loop |= ["_Loop" in action.name for action in sources]
    is_walk = ["Walk" in action.name for action in sources]
    pose, speed = (tired - fresh).max(axis=2).T

    def gaps_between_ends(actions):
        ends = np.concatenate([turns(rig, show(rig, action)[[0, -1]], bones) for action in actions])
        return degrees(ends[:, None], ends[None]).max(axis=-1)

    before, after = map(gaps_between_ends, (sources, results))
    ends = (after - before)[before < SAME_POSE].max()
    seams = {"pose": pose[is_loop], "speed": speed[is_loop], "ends": ends, "actions": len(sources)}
    seams["walks' speed"] = speed[is_loop & is_walk]
    seams["source speed"] = fresh[is_loop, 1].max(axis=1)
    record_property("seams", seams)
    assert is_loop.sum() > 20
    assert max(pose[is_loop].max(), ends) < SAME_POSE


@pytest.mark.parametrize("file", ["demo", *(file for file in RIGS if file != KNIGHT), KNIGHT])
def test_muscles_on_a_sample_rig(data, scene, file, record_property):
    is_demo = file == "demo"
    rig = add_demo_character(with_clips=False) if is_demo else api.import_motion(data / file)
    finish(muscles.add(rig, Physique(1.70)))
    fitted = state.current(rig).muscles
    tracer, worst, entered = Tracer(fitted), np.zeros(2), 0
    for angles in sweeps(fitted.binding, 200):
        steps, clearance = swept(tracer, angles)
        worst, entered = np.maximum(worst, steps), entered + (clearance <= 0)
    record_property("muscles", [*(100 * shares_matched(data, fitted)), *(1000 * worst), entered])
    check_elbows(tracer)
