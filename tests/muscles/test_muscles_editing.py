"""Editing muscles, and their files."""

import csv
import json

import bpy
import numpy as np
import pytest
from muscle_scenes import (
    add_true_lines,
    curves,
    cylinder_of,
    drawn_lengths,
    length_of,
    lengths,
    still,
    traces,
)
from scenes import rebuilt

from winded import api, cli
from winded.scene.io.importing import open_file
from winded.scene.temporary import select

TRICEPS = "Triceps lateral head.L"
ops = bpy.ops.winded


@pytest.fixture
def rig(addon, boxer):
    add_true_lines(boxer)
    return boxer


def handles(rig):
    bpy.context.view_layer.update()
    return [link.item for link in rig.winded_muscles.handles]


def line(rig, name):
    return curves(rig)[rig.winded_muscles.lines.find(name)]


def table(path):
    with path.open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    return header, np.array(rows, float)


def test_handles_sit_on_the_edited_line_and_move_it(rig, scene):
    name, before, objects = "Infraspinatus upper.L", lengths(rig), bpy.data.objects.keys()
    ops.edit_muscle(muscle=name)
    for frame in (1, 40):  # its origin slides with the scapula
        scene.frame_set(frame)
        origin = handles(rig)[0]
        np.testing.assert_allclose(line(rig, name)[0], origin.matrix_world.translation, atol=1e-5)
    np.testing.assert_allclose(lengths(rig), before, atol=1e-6)
    origin.location.x += 0.03
    np.testing.assert_allclose(line(rig, name)[0], origin.matrix_world.translation, atol=1e-5)
    moved = lengths(rig)
    assert np.count_nonzero(np.abs(moved - before).max(axis=0) > 1e-4) == 1
    select([origin])
    ops.finish_muscle()
    assert (bpy.data.objects.keys(), bpy.context.object) == (objects, rig)
    np.testing.assert_allclose(lengths(rig), moved, atol=1e-6)


def test_a_new_muscle_is_wrapped_mirrored_renamed_and_deleted(rig):
    still(rig)
    roles, before = api.map_rig(rig), traces()
    ops.new_muscle(name="Strap.L", origin=roles["upper_arm.L"], insertion=roles["forearm.L"])
    straight = length_of(rig, "Strap.L")
    ops.change_muscle_stop(stop=0, change="add_point")
    ops.change_muscle_stop(stop=1, change="add_cylinder")
    assert length_of(rig, "Strap.L") == pytest.approx(straight, abs=1e-5)
    cylinder = cylinder_of(rig, "Strap.L")
    assert cylinder.visible_get()
    cylinder.scale *= 1.5
    wrapped = length_of(rig, "Strap.L")
    assert wrapped > straight + 1e-3
    ops.change_muscle_stop(stop=2, change="flip")
    assert length_of(rig, "Strap.L") > wrapped + 0.01
    ops.change_muscle_stop(stop=2, change="flip")
    for stop in (1, 2):
        ops.attach_muscle_stop(stop=stop, bone=roles["forearm.L"])
    assert cylinder.parent_bone == handles(rig)[1].parent_bone == roles["forearm.L"]
    ops.mirror_muscle()
    np.testing.assert_allclose(line(rig, "Strap.R") * [-1, 1, 1], line(rig, "Strap.L"), atol=1e-3)
    ops.describe_muscle(name="Band", group="Mine")
    assert length_of(rig, "Band") == pytest.approx(wrapped, abs=1e-4)
    assert "Mine" in rig.winded_muscles.groups
    ops.change_muscle_stop(stop=2, change="remove")
    assert length_of(rig, "Band") == pytest.approx(straight, abs=1e-4)
    for name in ("Band", "Strap.R"):
        ops.delete_muscle(muscle=name)
    assert traces() == before


def test_bad_edits_are_explained_and_change_nothing(rig, tmp_path):
    bone = api.map_rig(rig)["pelvis"]
    ops.new_muscle(name="Short", origin=bone, insertion=bone)
    (tmp_path / "bad.json").write_text('{"muscles": []}')
    before = traces(), rig.winded_muscles.record
    for call, words in (
        (lambda: ops.new_muscle(name=TRICEPS, origin=bone, insertion=bone), "already"),
        (lambda: ops.new_muscle(name="New", origin=bone, insertion="Tail"), "no bone"),
        (lambda: ops.describe_muscle(name=" "), "no name"),
        (lambda: ops.edit_muscle(muscle="Trizeps"), "no muscle"),
        (lambda: ops.change_muscle_stop(stop=0, change="remove"), "start and end"),
        (lambda: ops.change_muscle_stop(stop=7, change="flip"), "no stop"),
        (lambda: ops.load_muscles(path=str(tmp_path / "bad.json")), "damaged"),
        (lambda: ops.measure_muscles(), "No file"),
    ):
        with pytest.raises(RuntimeError, match=words):
            call()
        assert (traces(), rig.winded_muscles.record) == before


def test_a_saved_set_loads_back_and_onto_another_rig(addon, boxer, tmp_path):
    rig = rebuilt(boxer, last_frame=9)
    other = rebuilt(boxer, size=40, rename="other:{}".format, last_frame=9)
    select([rig])
    ops.add_muscles()
    file = str(tmp_path / "set.json")
    cylinder_of(rig, TRICEPS).scale *= 1.2
    ops.delete_muscle(muscle="Soleus.L")
    ops.save_muscles(path=file)
    saved = api.measure_muscles(rig)
    cylinder_of(rig, TRICEPS).scale *= 0.5
    ops.delete_muscle(muscle="Soleus.R")
    ops.load_muscles(path=file)
    np.testing.assert_allclose(lengths(rig), saved.lengths, atol=1e-5)
    select([other])
    ops.load_muscles(path=file)
    assert api.measure_muscles(other).names == saved.names
    np.testing.assert_allclose(lengths(other), saved.lengths, atol=1e-4)


def test_tables_hold_lengths_or_moment_arms_and_no_formula(rig, tmp_path):
    ops.describe_muscle(muscle="Soleus.L", name='=SUM(1,"2")')
    rig.winded.height *= 1.1
    ops.measure_muscles(path=str(tmp_path / "a.csv"))
    header, rows = table(tmp_path / "a.csv")
    assert header[:2] == ["frame", "time"]
    assert '\'=SUM(1,"2")' in header
    np.testing.assert_allclose(rows[-1, :2], [241, 8])
    np.testing.assert_allclose(rows[:, 2:], 1.1 * lengths(rig), atol=1e-6)
    still(rig)
    ops.measure_muscles(path=str(tmp_path / "a.csv"), moment_arms=True)
    header, (row,) = table(tmp_path / "a.csv")
    assert -0.04 < row[header.index(f"{TRICEPS} / elbow_flexion.L")] < -0.01


def test_exports_hold_no_muscles(rig, tmp_path):
    still(rig)
    rig.winded_muscles.show_cylinders = True
    ops.edit_muscle(muscle=TRICEPS)
    for name in ("a.gltf", "a.fbx"):
        api.export_motion(rig, tmp_path / name)
    nodes = {node["name"] for node in json.loads((tmp_path / "a.gltf").read_text())["nodes"]}
    assert nodes - set(rig.data.bones.keys()) == {"Boxer", "Boxer Body"}
    assert b"Cylinder" not in (tmp_path / "a.fbx").read_bytes()


def test_the_command_writes_a_table_or_a_blend(boxer, tmp_path, capsys):
    clip = tmp_path / "boxing.bvh"
    api.export_motion(boxer, clip)

    def run(output, *more, source=clip):
        return cli.main(["muscles", str(source), "-o", str(tmp_path / output), *more])

    assert (run("a.csv"), run("a.blend")) == (0, 0)
    assert capsys.readouterr().out.split() == [str(tmp_path / n) for n in ("a.csv", "a.blend")]
    assert (run("a.csv"), run("a.fbx"), run("b.blend", "--moment-arms")) == (1, 2, 2)
    assert (run("b.csv", "--action", "Nothing"), run("b.csv", source="no.bvh")) == (1, 1)
    assert not list(tmp_path.glob("b.*"))
    (rig,) = open_file(tmp_path / "a.blend")
    np.testing.assert_allclose(table(tmp_path / "a.csv")[1][:, 2:], lengths(rig), atol=1e-5)
    assert rig.winded_muscles.tubes.visible_get()
    rig.winded_muscles.show_tubes = False
    assert len(drawn_lengths(rig)) == lengths(rig).shape[1]
