"""The skin swells with the muscles' work, and gets back exactly what it was."""

import bpy
import numpy as np
import pytest
from bulge_scenes import (
    TOP,
    arm_girth,
    heat,
    key_angles,
    key_curl,
    surface,
    upper_arm_faces,
    values,
)

from winded import api
from winded.scene import compat
from winded.scene.drawing.meshes import skins_of, vertices_of
from winded.scene.muscles import baked_skin
from winded.scene.temporary import silence

BICEPS = "Muscle Biceps.L"
KINDS = ("objects", "meshes", "shape_keys", "actions", "node_groups")


@pytest.fixture
def curler(addon, boxer):
    key_curl(boxer, kilograms=20)
    return boxer


def bulge(rig, amount=1, **options):
    return api.bake_muscles(rig, lines=False, bulge=amount, **options)


def state(rig):
    """All of the skin that a bake might touch."""
    found = [sorted(getattr(bpy.data, kind).keys()) for kind in KINDS]
    for item in skins_of(rig):
        mesh, key = item.data, item.data.shape_keys
        found += [mesh.name, list(mesh.keys()), mesh.attributes.keys()]
        found += [vertices_of(mesh).tobytes(), item.modifiers.keys(), item.active_shape_key_index]
        found += [[(g.group, g.weight) for v in mesh.vertices for g in v.groups]]
        for block in key.key_blocks if key else ():
            found += [block.name, block.relative_key.name, [p.co[:] for p in block.data]]
        if data := key and key.animation_data:
            curves = compat.all_curves(data.action) if data.action else ()
            found += [[c.data_path for c in (*data.drivers, *curves)], len(data.nla_tracks)]
    return found


def add_own_keys(skin):
    """Give a mesh a keyed shape key and a driven one."""
    _, smile, frown = (skin.shape_key_add(name=name) for name in ("Basis", "Smile", "Frown"))
    smile.data[0].co.z += 0.01
    frown.data[1].co.z += 0.01
    for frame, smile.value in ((1, 0), (TOP, 0.8)):
        smile.keyframe_insert("value", frame=frame)
    frown.driver_add("value").driver.expression = "frame / 100"
    skin.active_shape_key_index = 2


@pytest.mark.parametrize("file", ["m2m-sample-rig.glb", "human-female.glb", "CesiumMan.glb"])
def test_a_curl_under_load_swells_the_arm_with_no_seam_or_spike(addon, data, file):
    rig = api.import_motion(data / "rigs" / file)
    key_curl(rig, kilograms=20)
    faces = upper_arm_faces(rig)
    girth, before = arm_girth(rig, TOP, faces), surface(rig, TOP)
    assert not bulge(rig).warnings
    assert 1.04 < arm_girth(rig, TOP, faces) / girth < 1.15
    moves = surface(rig, TOP) - before
    steps, edges = (np.linalg.norm(a - np.roll(a, 1, axis=1), axis=2) for a in (moves, before))
    assert (steps < edges + 0.002).all()
    _, first, same = np.unique(
        before.reshape(-1, 3), axis=0, return_index=True, return_inverse=True
    )
    moves = moves.reshape(-1, 3)
    assert np.abs(moves - moves[first[same.ravel()]]).max() < 1e-5


def test_the_skin_is_unchanged_at_rest_and_when_standing(addon, boxer):
    key_curl(boxer)
    standing = surface(boxer, 1)
    boxer.data.pose_position = "REST"
    resting = surface(boxer, TOP)
    bulge(boxer)
    assert np.array_equal(surface(boxer, TOP), resting)
    boxer.data.pose_position = "POSE"
    assert np.abs(surface(boxer, 1) - standing).max() < 1e-4
    assert values(skins_of(boxer)[0], TOP)[BICEPS] > 0.4


@pytest.mark.parametrize(
    ("angles", "swollen", "flat"),
    [
        ({"shoulder_abduction.R": 150}, "Deltoid.R", "Deltoid.L"),
        ({"ankle_dorsiflexion": -40}, "Calf.L", "Biceps.L"),
        ({"lumbar_flexion": 40}, "Abdomen", "Forearm.R"),
    ],
)
def test_the_muscle_that_works_is_the_one_that_swells(addon, boxer, angles, swollen, flat):
    key_angles(boxer, "Move", **angles)
    shown = values(bulge(boxer).objects[-1], TOP)
    assert shown[f"Muscle {swollen}"] > 0.25 > 0.1 > shown[f"Muscle {flat}"]


def test_loads_of_the_panel_and_of_a_bake_strain_the_muscles_on_their_frames(addon, boxer):
    def biceps():
        shown = values(bulge(boxer).objects[-1], TOP)
        return np.array([shown[BICEPS], shown["Muscle Biceps.R"]])

    curl, unladen = key_curl(boxer), biceps()
    api.bake_fatigue(boxer, fatigue=0, quality="draft", loads=[{"mass": 10, "at": "hand.R"}])
    assert ((biceps() - unladen > 0.15) == [False, True]).all()
    boxer.animation_data.action = curl
    load = boxer.winded.props.loads.add()
    load.at, load.mass = "hand.L", 10
    assert ((biceps() - unladen > 0.15) == [True, False]).all()


@pytest.mark.parametrize("has_keys", [False, True])
@pytest.mark.parametrize("undo", [api.remove_baked_muscles, lambda rig: bulge(rig, 0)])
def test_removal_restores_the_skin_exactly(curler, has_keys, undo):
    skin = skins_of(curler)[0]
    if has_keys:
        add_own_keys(skin)
    before, shape = state(curler), surface(curler, TOP)
    bulge(curler, 2)
    count = len(skin.data.shape_keys.key_blocks)
    bulge(curler)
    assert len(skin.data.shape_keys.key_blocks) == count
    if has_keys:
        shown = values(skin, TOP)
        assert (shown["Smile"], shown["Frown"]) == pytest.approx((0.8, TOP / 100))
    skin.data.shape_keys.key_blocks[BICEPS].name = "Guns"
    undo(curler)
    assert state(curler) == before
    assert np.array_equal(surface(curler, TOP), shape)


def test_a_mesh_that_another_character_shares_bulges_on_this_one_alone(curler, scene):
    skin = skins_of(curler)[0]
    add_own_keys(skin)
    scene.collection.objects.link(twin := bpy.data.objects.new("Twin", skin.data))
    before = state(curler)
    bulge(curler)
    bulge(curler)
    assert BICEPS not in values(twin, TOP)
    assert min(values(skin, TOP)[name] for name in (BICEPS, "Smile")) > 0.5
    api.remove_baked_muscles(curler)
    assert skin.data == twin.data
    assert state(curler) == before


def test_skins_that_cannot_bulge_are_named(curler):
    skin = skins_of(curler)[0]
    add_own_keys(skin)
    skin.data.shape_keys.use_relative = False
    before = state(curler)
    assert f"'{skin.name}' cannot bulge" in bulge(curler).warnings[0]
    assert state(curler) == before
    bpy.data.objects.remove(skin)
    assert "has no skin" in bulge(curler).warnings[0]


def test_the_heat_map_follows_the_work_even_under_subdivision(curler):
    skin = skins_of(curler)[0]
    curler.winded.fatigue = 0.3
    skin.modifiers.new("Smooth", "SUBSURF")
    bulge(curler)
    effort = heat(skin, TOP)
    assert effort.max() > 0.15 > 0.1 > heat(skin, 1).max()
    hottest = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices[
        effort.argmax()
    ]
    assert (hottest.co - curler.pose.bones["upper_arm.L"].center).yz.length < 0.2
    assert 0.29 < heat(skin, TOP, "fatigue").max() < 0.5


def test_the_chest_heaves_with_the_baked_breath(addon, boxer):
    skin = bulge(boxer).objects[-1]
    assert "Muscle Breath" not in values(skin, 1)
    result = api.bake_fatigue(boxer, fatigue=0.6, quality="draft", readouts="body")
    bulge(boxer)
    frames = range(*map(int, result.action.frame_range), 3)
    heave, lungs = np.array(
        [(values(skin, f)["Muscle Breath"], boxer["winded_breath"]) for f in frames]
    ).T
    assert np.ptp(heave) > 0.4
    assert np.corrcoef(heave, lungs)[0, 1] > 0.9


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_engines_get_the_bulges_as_animated_morph_targets(curler, tmp_path, suffix):
    skin, file = skins_of(curler)[0], tmp_path / f"curl{suffix}"
    add_own_keys(skin)
    bulge(curler)
    wanted = [values(skin, frame) for frame in (1, 12, TOP)]
    api.export_motion(curler, file)
    assert heat(skin, TOP).max() > 0.15
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    with silence():
        if suffix == ".glb":
            bpy.ops.import_scene.gltf(filepath=str(file))
        else:
            bpy.ops.import_scene.fbx(filepath=str(file), anim_offset=0)
    skin = next(item for item in bpy.data.objects if item.type == "MESH" and item.data.shape_keys)
    for frame, own in zip((0, 11, TOP - 1), wanted, strict=True):
        for name in (BICEPS, "Muscle Forearm.R", "Smile"):
            assert values(skin, frame)[name] == pytest.approx(own[name], abs=0.01)


def test_the_bulges_lie_flat_while_another_take_is_exported(curler):
    skin = bulge(curler).objects[-1]
    with baked_skin.for_export(curler, ["Boxing"]):
        assert not any(values(skin, TOP).values())
    assert values(skin, TOP)[BICEPS] > 0.5
