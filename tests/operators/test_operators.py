"""The Fatigue panel's operators, called as a script calls them."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import bpy
import pytest
from scenes import contents, gap, hands, playing, scene_state

import winded
from winded import api
from winded.operators.bake import _extend_scene
from winded.scene.storage import presets, records


@pytest.fixture
def character(addon):
    bpy.ops.winded.add_demo_character()
    bpy.data.batch_remove([action for action in bpy.data.actions if action.name != "Boxing"])
    return bpy.context.object


def test_bake_takes_keywords_and_the_rest_from_the_panel(character):
    character.winded.prior_seconds, character.winded.lambdas.elbow_L = 20, 0.25
    assert bpy.ops.winded.bake_fatigue(
        fatigue=0.75, name="Late", keys="reduced", frame_range=(5, 90)
    ) == {"FINISHED"}
    by_operator = contents(bpy.data.actions["Late"])
    by_api = api.bake_fatigue(
        character,
        fatigue=0.75,
        prior_seconds=20,
        lambdas={"elbow.L": 0.25},
        keys="reduced",
        frame_range=(5, 90),
    )
    assert contents(by_api.action) == by_operator
    bpy.ops.winded.bake_fatigue()
    assert records.record_of(character.animation_data.action).settings["fatigue"] == 0.5


def test_the_skin_stands_for_its_armature(character):
    bpy.context.view_layer.objects.active = character.children[0]
    bpy.ops.winded.bake_fatigue()
    assert character.animation_data.action.name == "Boxing_tired"


def test_scripts_get_errors_as_runtime_errors(character):
    character.animation_data.action = None
    before = scene_state()
    with pytest.raises(RuntimeError, match="has no action"):
        bpy.ops.winded.bake_fatigue()
    assert scene_state() == before
    bpy.context.view_layer.objects.active = None
    with pytest.raises(RuntimeError, match="Select the character's armature"):
        bpy.ops.winded.bake_fatigue()


@pytest.mark.parametrize(
    ("scope", "made"), [("all", ["Boxing_tired", "Second_tired"]), ("chosen", ["Second_tired"])]
)
def test_several_actions_are_baked_at_once(character, scope, made):
    second = playing(character).copy().action
    second.name, second.winded_chosen = "Second", True
    character.winded.scope = scope
    for _ in range(2):
        bpy.ops.winded.bake_fatigue(quality="draft")
    assert [action.name for action in bpy.data.actions if records.is_result(action)] == made
    assert character.animation_data.action.name == made[0]


@pytest.mark.parametrize("output", ["action", "layer"])
def test_playback_switches_between_source_and_result(character, output):
    fresh = hands(character)
    bpy.ops.winded.bake_fatigue(output=output)
    tired = hands(character)
    assert gap(fresh, tired) > 0.1
    for is_tired, expected in ((False, fresh), (True, tired)):
        bpy.ops.winded.switch_result(tired=is_tired)
        assert gap(hands(character), expected) < 1e-5


def test_presets_are_saved_applied_and_removed(character):
    panel = character.winded
    panel.fatigue, panel.mass, panel.lambdas.wrist_R = 0.25, 100, 0.5
    bpy.ops.winded.save_preset(name="Géant")
    bpy.ops.winded.apply_preset(preset="Exhausted")
    assert (round(panel.fatigue, 2), panel.mass, panel.lambdas.wrist_R) == (0.6, 100, 1)
    bpy.ops.winded.apply_preset(preset="géant")
    assert (panel.fatigue, panel.prior_seconds, panel.lambdas.wrist_R) == (0.25, 0, 0.5)
    bpy.ops.winded.remove_preset(preset="Géant")
    with pytest.raises(RuntimeError, match="no preset"):
        bpy.ops.winded.apply_preset(preset="Géant")


def test_the_bone_map_is_edited_saved_and_loaded(character, tmp_path):
    bpy.ops.winded.map_rig()
    assert character.winded.bones.hand_L == "hand.L"
    character.winded.bones.hand_L = ""
    bpy.ops.winded.save_bone_map(path=str(tmp_path / "map.json"))
    bpy.ops.winded.clear_bone_map()
    assert "hand.L" in api.map_rig(character)
    bpy.ops.winded.load_bone_map(path=str(tmp_path / "map.json"))
    assert len(api.map_rig(character)) == 20
    assert "hand.L" not in api.map_rig(character)


def test_the_import_and_export_operators_work(character, tmp_path):
    bpy.ops.winded.export_motion(path=str(tmp_path / "out.bvh"))
    bpy.ops.winded.import_motion(path=str(tmp_path / "out.bvh"))
    assert bpy.context.object.name == "out"
    assert gap(hands(bpy.context.object), hands(character)) < 1e-3


def test_a_saved_file_is_confirmed_once_and_a_refused_one_is_not(character, tmp_path, capfd):
    def said_by(operator, name):
        capfd.readouterr()
        with suppress(RuntimeError):
            operator(path=str(tmp_path / name))
        return [line for line in capfd.readouterr().out.splitlines() if line.startswith("Info")]

    assert said_by(bpy.ops.winded.export_motion, "out.bvh") == ["Info: Wrote out.bvh"]
    assert said_by(bpy.ops.winded.save_bone_map, "map.json") == ["Info: Wrote map.json"]
    assert said_by(bpy.ops.winded.export_motion, "out.doc") == []


@pytest.mark.parametrize("longer", [{"slowing": 1}, {"repeat": 3}])
def test_the_scene_is_extended_only_for_a_longer_result(addon, scene, longer):
    bpy.ops.winded.add_demo_character()
    bake = partial(api.bake_fatigue, bpy.context.object, "Walk", quality="draft", loop="off")
    scene.frame_end = end = int(bpy.data.actions["Walk"].frame_range[1]) - 1
    _extend_scene(scene, bake())
    assert scene.frame_end == end
    _extend_scene(scene, result := bake(**longer))
    assert end + 2 < scene.frame_end == pytest.approx(result.action.frame_range[1], abs=1)


def test_the_extension_can_be_disabled_and_enabled(addon):
    winded.unregister()
    assert not hasattr(bpy.types.Object, "winded")
    assert not hasattr(bpy.types, "WINDED_PT_fatigue")
    winded.register()
    assert bpy.types.WINDED_PT_fatigue.bl_category == "Winded"


def test_an_installed_extension_keeps_presets_in_its_own_folder(monkeypatch):
    installed = "bl_ext.user_default.winded"
    module = {"__package__": presets.__package__.replace("winded", installed, 1)}
    exec(Path(presets.__file__).read_text("utf-8"), module)
    monkeypatch.setattr(bpy.utils, "extension_path_user", lambda name, path: f"{name}/{path}")
    assert module["presets_folder"]() == Path(installed, "presets")
