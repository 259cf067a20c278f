"""Directing in Blender, measured by Blender's own evaluation."""

import json

import bpy
import numpy as np
import pytest
from director_sets import (
    MOVE,
    add_box,
    add_desk,
    add_empty,
    at,
    directed_state,
    frame_of,
    played,
    slip,
)
from graph_scenes import polyline, track_of, write_clips
from scenes import contents, joints, scene_state

from winded import api, cli
from winded.core.demo import tasks
from winded.jobs import director
from winded.jobs.demo import add_demo_character
from winded.scene.director import things
from winded.scene.director.sets import build_set
from winded.scene.sampling import shapes


@pytest.fixture
def desk(boxer):
    return add_desk()


def check_moved(armature, prop, spot, result):
    props, hands = played(armature, prop, result)
    taken, placed = (frame_of(result, name, "stroke") - 1 for name in ("take", "place"))
    unit = bpy.context.scene.unit_settings.scale_length
    assert np.linalg.norm(props[-1, :3, 3] - spot.matrix_world.translation) * unit < 0.01
    assert slip(props, hands, slice(taken, placed + 1)) * unit < 1e-3
    for resting in (props[: taken + 1], props[placed:]):
        assert resting == pytest.approx(np.broadcast_to(resting[0], resting.shape), abs=1e-4 / unit)
    return props


@pytest.mark.parametrize("task", [tasks.cube_task, tasks.drill_task])
@pytest.mark.parametrize("kind", ["demo", "gltf", "rigify"])
def test_both_tasks_succeed_on_any_rig(scene, request, kind, task):
    if kind == "rigify":
        bpy.ops.wm.open_mainfile(filepath=str(request.getfixturevalue("rigify_file")))
        rig = bpy.data.objects["rig"]
    elif kind == "gltf":
        rig = api.import_motion(request.getfixturevalue("data") / "rigs" / "human-female.glb")
    else:
        rig = add_demo_character(with_clips=False)
    result = api.direct(rig, build_set(task(), "Set", np.zeros(3)))
    (prop,) = (bpy.data.objects[name] for name in result.prop_actions)
    assert result.warnings == []
    assert (prop.parent, len(prop.constraints)) == (None, 0)
    assert frame_of(result, "take", "start") < frame_of(result, "go", "end")
    if task is tasks.cube_task:
        check_moved(rig, prop, bpy.data.objects["Spot"], result)
    else:
        held = slice(frame_of(result, "take", "stroke") - 1, None)
        assert slip(*played(rig, prop, result), held) < 1e-3
        working = frame_of(result, "drill", "ready") + 15
        tip, screw = (at(bpy.data.objects[name], working) for name in ("Drill Tip", "Screw"))
        assert np.linalg.norm((tip - screw)[:3, 3]) < 0.01
    if kind == "gltf":
        spans = []
        for frame in (frame_of(result, "take", "ready") - 5, frame_of(result, "carry", "end") - 40):
            at(rig, frame)
            bones = rig.pose.bones
            spans.append(
                [(bones[f"middle_03_{s}"].tail - bones[f"hand_{s}"].head).length for s in "lr"]
            )
        assert np.divide(*spans).max() > 1.05


@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_a_prop_may_be_parented_mirrored_and_offset_by_deltas(boxer, desk, mode):
    cube, spot = desk
    holder = add_empty("Holder", (1, 2, 0))
    holder.rotation_euler, holder.scale = (0.3, 0.2, 1), (2, 2, 2)
    cube.rotation_mode, cube.delta_location = mode, (0.05, 0.02, 0)
    cube.delta_rotation_euler.z, cube.delta_rotation_quaternion = 0.4, (0.96, 0, 0, 0.28)
    cube.scale.y *= -1
    first = at(cube, 1)
    cube.parent, cube.matrix_parent_inverse = holder, holder.matrix_world.inverted()
    holder.keyframe_insert("location", frame=60)
    holder.location.z += 1
    holder.keyframe_insert("location", frame=100)
    props = check_moved(boxer, cube, spot, api.direct(boxer, MOVE))
    assert props[0] == pytest.approx(first, abs=1e-5)


def test_directing_respects_the_scene_units(boxer, desk, scene):
    scene.unit_settings.scale_length = 0.01
    for item in (item for item in scene.objects if not item.parent):
        item.location, item.scale = item.location * 100, item.scale * 100
    check_moved(boxer, *desk, api.direct(boxer, MOVE))


def test_a_rigid_body_follows_its_keys(boxer, desk):
    cube, spot = desk
    with bpy.context.temp_override(object=cube):
        bpy.ops.rigidbody.object_add()
    check_moved(boxer, cube, spot, api.direct(boxer, MOVE))
    director.reset(boxer)
    assert not cube.rigid_body.kinematic


def test_a_rerun_is_the_same_at_any_frame_and_after_reopening(boxer, desk, scene, tmp_path):
    scene.timeline_markers.new("take:stroke", frame=5)
    result = api.direct(boxer, MOVE)
    first = directed_state()
    assert first[2] == [("take:stroke", 5), *((f"{i}:{t}", f) for i, t, f in result.events)]
    scene.frame_set(70)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    api.direct(bpy.data.objects["Boxer"], MOVE)
    assert bpy.context.scene.frame_current == 70
    bpy.context.scene.frame_set(1)
    assert directed_state() == first


def test_reset_and_a_script_without_the_prop_restore_the_prop(boxer, desk, scene):
    cube, home = desk[0], at(desk[0], 1)
    before = directed_state()
    api.direct(boxer, MOVE)
    scene.frame_set(90)
    boxer.name, cube.name = "Hero", "Block"
    assert api.direct(boxer, [{"type": "idle"}], name="Boxer_directed").prop_actions == {}
    assert np.array(cube.matrix_world) == pytest.approx(home)
    assert [marker.name for marker in scene.timeline_markers] == ["idle:start", "idle:end"]
    boxer.name, cube.name = "Boxer", "Cube"
    director.reset(boxer)
    scene.frame_set(1)
    assert directed_state()[2:] == before[2:]


def test_a_props_own_keys_play_until_it_is_taken_and_are_never_lost(boxer, desk, scene):
    cube, spot = desk
    cube.keyframe_insert("location", frame=10)
    cube.keyframe_insert("color", frame=10)
    cube.location.x -= 0.2
    cube.keyframe_insert("location", frame=-10)
    own, early = cube.animation_data.action, [at(cube, frame) for frame in (-5, 4)]
    keys = contents(own)
    result = api.direct(boxer, [MOVE[0] | {"start": 1}, MOVE[1]])
    assert np.array([at(cube, frame) for frame in (-5, 4)]) == pytest.approx(
        np.array(early), abs=1e-5
    )
    assert at(cube, result.frame_range[1])[:3, 3] == pytest.approx(spot.location, abs=0.01)
    director.reset(boxer)
    assert (cube.animation_data.action, contents(own)) == (own, keys)

    api.direct(boxer, MOVE)
    cube.keyframe_insert("hide_render", frame=7)
    scene.timeline_markers["take:end"].name = "Mine"
    for _ in range(2):
        api.direct(boxer, MOVE)
    director.reset(boxer)
    assert contents(cube.animation_data.action).items() > keys.items()
    assert (contents(own), scene.timeline_markers.keys()) == (keys, ["Mine"])


def test_edited_keys_of_a_prop_are_kept(boxer, desk):
    edited = api.direct(boxer, MOVE).prop_actions["Cube"]
    desk[0].keyframe_insert("location", frame=200)
    assert api.direct(boxer, MOVE).warnings == ["'Cube_directed' has been edited, so it was kept."]
    assert edited.use_fake_user


def test_two_characters_keep_separate_results(boxer, desk, scene):
    other, theirs = add_demo_character(with_clips=False), add_desk(3, " 2")
    other.location.x = 3
    second = api.direct(other, [row | {"target": row["target"] + " 2"} for row in MOVE])
    for _ in range(2):
        first = api.direct(boxer, MOVE)
    assert len(scene.timeline_markers) == len(first.events) + len(second.events)
    director.reset(boxer)
    assert len(scene.timeline_markers) == len(second.events)
    check_moved(other, *theirs, second)


def test_one_character_takes_a_prop_from_where_another_leaves_it(boxer, desk):
    other = add_demo_character(with_clips=False)
    other.location.y, other.rotation_euler.z = -1.1, np.pi
    bpy.data.objects["Desk"].scale.y, bpy.data.objects["Desk"].location.y = 0.35, -0.55
    first = api.direct(boxer, MOVE)
    with pytest.raises(api.WindedError, match="moved by 'Boxer' until frame"):
        api.direct(other, MOVE[:1])
    api.direct(other, MOVE[:1], frame_start=150)
    check_moved(boxer, *desk, first)
    with pytest.raises(api.WindedError, match=r"reset 'Boxer\.001' first"):
        api.direct(boxer, MOVE)
    director.reset(other)
    assert desk[0].animation_data.action == first.prop_actions["Cube"]


MISTAKES = [
    ([{"type": "reach", "target": "Cub"}], {}, "'reach': There is no object 'Cub'"),
    ([{"type": "walk", "path": "Road"}], {}, "no curve 'Road'"),
    ([{"type": "walk", "path": "Cube"}], {}, "not a curve"),
    ([{"type": "clip", "clip": "Wave"}], {}, "no action 'Wave'"),
    (MOVE[1:], {}, "'place': it never starts"),
    ([{"type": "pick_up", "target": "Held"}], {}, "held by its constraint"),
    ([{"type": "process", "command": ["anything"]}], {}, "would start the program"),
    ("nowhere.json", {}, "nowhere.json"),
    (MOVE, {"solver": "best"}, "no solver"),
]


def test_an_error_leaves_the_last_take(boxer, desk, scene):
    add_box("Held", (0.25, -0.47, 0.99)).constraints.new("COPY_ROTATION").target = desk[1]
    api.direct(boxer, MOVE)
    scene.frame_set(60)
    before = directed_state(), scene_state()
    for rows, options, message in MISTAKES:
        with pytest.raises(api.WindedError, match=message):
            api.direct(boxer, rows, **options)
        assert (directed_state(), scene_state()) == before


def test_cancelling_leaves_the_last_take(boxer, desk, scene):
    api.direct(boxer, MOVE)
    scene.frame_set(60)
    before = directed_state(), scene_state()
    for share in (0.2, 0.65, 0.9):
        job = director.direct(boxer, MOVE[:1])
        next(done for done in job if done > share)
        job.close()
        assert (directed_state(), scene_state()) == before


def test_which_objects_count_as_props_and_obstacles(boxer, scene, monkeypatch):
    tool = add_empty("Tool", (1, 0, 1))
    tool.scale, tool["Mass"] = (2, 2, 2), 2.5
    head = add_box("Head", (0, 0, 0.1))
    head.parent, head.hide_viewport = tool, True
    for name in ("grip.L", "HandGrip_right.001", "tool_tip", "Multiple"):
        add_empty(name, (0.1, 0, 0), tool)
    add_box("Hidden", (2, 0, 1)).hide_set(True)
    add_box("Far", (50, 0, 1))
    add_box("Floor", (0, 0, -0.5), (99, 99, 1))
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(part := add_box("Part", (0, 0, 1)))
    scene.collection.objects.unlink(part)
    copy = add_empty("Copy", (0, 3, 0))
    copy.instance_type, copy.instance_collection = "COLLECTION", kit
    bpy.ops.object.text_add(location=(0, -3, 1))
    bpy.ops.mesh.primitive_uv_sphere_add(
        segments=120, ring_count=60, radius=0.05, location=(3, 3, 1)
    )

    def survey():
        return things.survey(boxer, [tool], np.zeros((1, 2)), 0.0, 1.0)

    found = survey()
    assert set(found) == {"Tool", "Copy", "Text", "Sphere"}
    assert found["Tool"].bounds == pytest.approx(np.add([[-0.08], [0.08]], [0, 0, 0.2]))
    assert (set(found["Tool"].marks), found["Tool"].mass) == ({"grip.L", "grip.R", "tip"}, 2.5)
    assert found["Tool"].marks["tip"].position == pytest.approx([0.2, 0, 0])
    assert found["Copy"].centre == pytest.approx([0, 3, 1])
    assert len(found["Sphere"].triangles) < 12_000
    assert np.ptp(found["Sphere"].bounds, axis=0) == pytest.approx(0.1, abs=0.005)
    monkeypatch.setattr(shapes, "MOST_TRIANGLES", 10_000)
    with pytest.raises(api.WindedError, match="With 'Sphere'"):
        survey()


def test_a_target_with_its_own_animation_is_followed(boxer):
    bird = add_empty("Bird", (2, -2, 1.6))
    bird.keyframe_insert("location", frame=130)
    bird.location.x = -2
    bird.keyframe_insert("location", frame=160)
    result = api.direct(boxer, [{"type": "gaze", "target": bird, "duration": 4}], frame_start=101)
    head = boxer.pose.bones[api.map_rig(boxer)["head"]]
    turns = [at(boxer, frame) is None or head.matrix.to_quaternion() for frame in (128, 190)]
    assert np.degrees(turns[0].rotation_difference(turns[1]).angle) == pytest.approx(90, abs=15)
    assert result.prop_actions == {}


def test_curves_and_clips_are_found_by_object_name_and_file(boxer, tmp_path):
    line, boxing = polyline([(0, 0, 0), (0, -1, 0), (1, -2.5, 0)]), bpy.data.actions["Boxing"]
    for key in ("path", "target"):
        api.direct(boxer, [{"type": "walk", key: line}])
        assert track_of(boxer)[-1, :2] == pytest.approx((1, -2.5), abs=0.15)
    for key in ("clip", "action", "target"):
        api.direct(boxer, [{"type": "clip", key: boxing, "parts": "arms", "duration": 1.5}])
        assert joints(boxer, ["hand.L"], [20])[0, 0, 2] > 1.2
    write_clips(tmp_path / "clips", ["Walk"])
    (tmp_path / "a.json").write_text(json.dumps([{"type": "clip", "clip": "clips/Walk.bvh"}]))
    api.direct(boxer, tmp_path / "a.json")
    assert track_of(boxer)[-1, 1] < -1


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx"])
def test_the_command_writes_the_props_motion(boxer, desk, tmp_path, capfd, suffix):
    blend, script, output = (tmp_path / name for name in ("a.blend", "a.json", f"b{suffix}"))
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    script.write_text(json.dumps(MOVE))
    line = ["direct", str(blend), str(script), "-o", str(output)]
    assert (cli.main(line), cli.main(line), cli.main([*line[:-1], "b.txt"])) == (0, 1, 2)
    assert "already exists" in capfd.readouterr().err
    if suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(output))
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        api.import_motion(output)
    ends = [at(bpy.data.objects["Cube"], frame)[:3, 3] for frame in (1, 200)]
    assert np.array(ends) == pytest.approx(
        np.array([(-0.25, -0.47, 0.99), (0.05, -0.45, 0.99)]), abs=0.01
    )
