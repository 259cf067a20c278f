"""What a later Winded has stored in a .blend is refused or ignored, and never overwritten."""

import json

import bpy
import numpy as np
import pytest

from winded import api
from winded.core.demo.graph import demo_graph
from winded.core.graph.recipe import Recipe
from winded.core.graph.storage import StoredGraph
from winded.core.progress import finish
from winded.core.sensors import training
from winded.jobs import coach, director
from winded.scene.coach import editor
from winded.scene.graph import library
from winded.scene.graph.properties import panel_of
from winded.scene.io.origins import Origin, origin_of, write_origin
from winded.scene.sensors import record
from winded.scene.storage import panel_version

NEWER = "newer Winded; update Winded"
IDLE = [{"type": "idle", "duration": 0.2}]


def refused():
    return pytest.raises(api.WindedError, match=NEWER)


def make_newer(owner, key):
    owner[key] = json.dumps(json.loads(owner.get(key, "{}")) | {"version": 2})
    return owner[key]


def saved_and_opened(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects["Boxer"]


def test_saving_notes_the_version_of_the_panels(addon, boxer, scene, tmp_path):
    scene.collection.objects.link(bpy.data.objects.new("Other", bpy.data.armatures.new("Other")))
    rig = saved_and_opened(tmp_path / "now.blend")
    assert rig.winded_version == panel_version.VERSION
    assert not bpy.data.objects["Other"].is_property_set("winded_version")
    rig.winded_version += 1
    rig = saved_and_opened(tmp_path / "later.blend")
    assert rig.winded_version == panel_version.VERSION + 1
    for function in (api.bake_fatigue, api.add_muscles, api.map_rig, api.load_exercise):
        with refused():
            function(rig)
    with pytest.raises(RuntimeError, match=NEWER):
        bpy.ops.winded.add_load()


def test_a_linked_rig_is_not_stamped_and_its_override_is(addon, boxer, tmp_path, monkeypatch):
    saved_and_opened(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Boxer"]
    scene = bpy.context.scene
    scene.collection.objects.link(linked := wanted.objects[0])
    linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    monkeypatch.setattr(panel_version, "VERSION", 2)
    saved_and_opened(tmp_path / "shot.blend")
    rigs = (item for item in bpy.data.objects if item.type == "ARMATURE")
    assert {bool(rig.library): rig.winded_version for rig in rigs} == {True: 1, False: 2}


def test_a_newer_layer_is_not_tired_again(boxer):
    layer = api.bake_fatigue(boxer, output="layer", quality="draft").action
    make_newer(layer, "winded_bake")
    with refused():
        api.bake_fatigue(boxer, quality="draft")


def test_a_newer_result_keeps_its_name(boxer):
    source = boxer.animation_data.action
    result = api.bake_fatigue(boxer, quality="draft").action
    stored = make_newer(result, "winded_bake")
    assert api.bake_fatigue(boxer, source, quality="draft").action.name == "Boxing_tired.001"
    assert (result.name, result["winded_bake"]) == ("Boxing_tired", stored)


def test_newer_motion_keeps_its_name(boxer):
    source = boxer.animation_data.action
    first = api.retarget(boxer, boxer, source, name="Copy").action
    make_newer(first, "winded_motion")
    assert api.retarget(boxer, boxer, source, name="Copy").action.name == "Copy.001"


def test_a_newer_origin_is_ignored(boxer):
    write_origin(boxer, Origin(".bvh", 120.0))
    assert origin_of(boxer).rate == 120
    make_newer(boxer, "winded_import")
    assert origin_of(boxer) == Origin()


@pytest.mark.parametrize("key", ["winded_markers", "winded_prop"])
def test_newer_directing_is_neither_reset_nor_redone(boxer, scene, key):
    scene.collection.objects.link(prop := bpy.data.objects.new("Cube", None))
    prop.keyframe_insert("location")
    owner = scene if key == "winded_markers" else prop.animation_data.action
    stored = make_newer(owner, key)
    with refused():
        api.direct(boxer, IDLE)
    with refused():
        director.reset(boxer)
    assert owner[key] == stored


def test_a_newer_graph_can_only_be_removed(boxer):
    stored = StoredGraph(demo_graph(), Recipe((), 1.0))
    library.keep(boxer, stored, with_clips=False)
    panel_of(boxer).graph["winded_version"] += 1
    with refused():
        api.load_graph(boxer)
    with refused():
        library.keep(boxer, stored, with_clips=False)
    library.remove_graph(boxer)
    assert not bpy.data.texts


def test_a_newer_recognizer_and_take_can_only_be_removed(boxer):
    times = np.arange(100)[:, None, None] / 50
    takes = [[0, 0, 9.8] + 5 * np.sin(hz * times + np.ones((4, 3))) for hz in (5, 6, 19, 20)]
    recognizer = finish(
        training.train(takes, ["slow", "slow", "fast", "fast"], rate=50, validate=False)
    )
    record.keep(boxer, recognizer)
    record.add_take(boxer, "slow", takes[0], 50.0)
    assert record.takes_of(boxer, 50.0)[0][0] == pytest.approx(takes[0], abs=1e-5)
    for text in bpy.data.texts:
        text["winded_version"] += 1
    with refused():
        api.load_recognizer(boxer)
    with refused():
        record.keep(boxer, recognizer)
    with refused():
        record.takes_of(boxer, 50.0)
    record.keep(boxer, None)
    record.remove_take(boxer, 0)
    assert not bpy.data.texts


def test_a_newer_exercise_is_not_replaced(boxer):
    editor.keep(boxer, script := finish(coach.suggest(boxer)), 1)
    boxer.winded_coach.version += 1
    with refused():
        editor.keep(boxer, script, 1)
    with refused():
        editor.kept(boxer)
    assert len(boxer.winded_coach.postures) == len(script.postures)
