"""The director's list of instructions, its operators, and scripts as files."""

import json

import bpy
import pytest
from director_sets import MOVE, add_desk, directed_state

from winded import api
from winded.core.director.scripts import read_script, write_script
from winded.scene.director import listing
from winded.scene.director.fields import shown_for

ops = bpy.ops.winded
HEADER = {"format": "winded-director-script", "version": 1}


@pytest.fixture
def panel(addon, boxer):
    add_desk()
    bpy.context.view_layer.objects.active = boxer
    return boxer.winded_director


def test_a_list_that_is_filled_in_directs_as_a_script_does(panel, boxer, scene):
    for kind in ("put_down", "idle", "pick_up"):
        ops.add_instruction(type=kind)
    ops.move_instruction(by=-2)
    panel.instruction_index = 2
    ops.remove_instruction()
    for row, values in zip(panel.instructions, MOVE, strict=True):
        row.id, row.target = values["id"], scene.objects[values["target"]]
    assert listing.read(panel) == MOVE
    scene.frame_end = 10
    assert not ops.reset_direction.poll()
    bpy.context.view_layer.objects.active = scene.objects["Cube"]
    ops.direct()
    clicked = directed_state()
    ops.reset_direction()
    assert "Cube_directed" not in bpy.data.actions
    assert scene.frame_end == api.direct(boxer, MOVE).frame_range[1]
    assert directed_state() == clicked


def test_a_script_passes_through_the_panel_whole(panel, tmp_path):
    rows = [
        {"id": "go", "type": "walk", "path": [[0, 0], [1.25, -3]], "speed": 1.234567890123},
        {"id": 7, "type": "Pick Up", "target": "Cube", "hand": "L", "start": 0.5, "mass": "2"},
        {"type": "put_down", "target": "Not Here", "align": "yes", "end": "go:end − 1"},
        {"type": "clip", "action": "Boxing", "parts": ["head", "arms"], "loop": False},
        {"type": "fatigue", "lambdas": {"elbow.L": 0.5}},
        {"type": "wave", "target": "Spot", "größe": None, "hand": 3},
    ]
    write_script(tmp_path / "a.json", rows)
    ops.load_instructions(path=str(tmp_path / "a.json"))
    assert panel.instructions[1].target == bpy.data.objects["Cube"]
    assert panel.instructions[2].align
    for row in panel.instructions:
        row.extra = row.extra
    ops.save_instructions(path=str(tmp_path / "b.json"))
    assert json.loads((tmp_path / "b.json").read_text("utf-8")) == HEADER | {"instructions": rows}


def test_fields_follow_the_type_and_a_mistake_stays_editable(panel):
    assert shown_for("pick_up") == ["id", "target", "hand", "mass", "start", "end", "duration"]
    ops.add_instruction(type="pick_up")
    row = panel.instructions[0]
    row.target, row.mass, row.hand = bpy.data.objects["Cube"], "2.5", "left"
    row.type, row.target.name = "reach", "Block"
    assert listing.read(panel) == [{"type": "reach", "target": "Block", "hand": "left"}]
    row.extra = "size 3"
    with pytest.raises(RuntimeError, match="'reach': its extra values"):
        ops.direct()
    assert row.extra == "size 3"
    row.extra = '"size": 3'
    assert listing.read(panel)[0]["size"] == 3


def test_programs_are_allowed_only_as_shown_and_never_by_a_file(panel, tmp_path):
    listing.write(panel, [{"type": "process", "command": [str(tmp_path / "absent")]}])
    manager = bpy.context.window_manager
    with pytest.raises(RuntimeError, match="would start"):
        ops.direct()
    manager.winded_allow_programs = True
    with pytest.raises(RuntimeError, match="absent") as failure:
        ops.direct()
    assert "would start" not in str(failure.value)
    panel.instructions[0].extra = '"command": ["other"]'
    assert not manager.winded_allow_programs
    manager.winded_allow_programs = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not bpy.context.window_manager.winded_allow_programs


def test_a_demo_task_keeps_to_its_own_objects_and_out_of_the_way(panel, scene):
    scene.cursor.location = 0, 0, 1
    ops.add_demo_task(task="cube")
    ops.direct()
    scene.frame_set(scene.frame_end)
    cube, spot = (scene.objects[name].location for name in ("Cube.001", "Spot.001"))
    assert (cube - spot).length < 0.01
    assert spot.z > 1.7
    assert scene.objects["Boxer.001"].location.x > 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER | {"version": 2, "instructions": []}, "update Winded"),
        ({"format": "winded-preset"}, "not a director script"),
        ({"type": "idle"}, r"lists its instructions in \[ \]"),
        ({"instructions": MOVE, "solver": "offline"}, '"solver" beside'),
    ],
)
def test_what_is_no_script_is_refused(tmp_path, content, message):
    (tmp_path / "a.json").write_text(json.dumps(content))
    with pytest.raises(api.WindedError, match=message):
        read_script(tmp_path / "a.json")
