"""No command destroys a file, skips what has changed, or keeps quiet about what it left out."""

import json
import os
import re
import shutil
import signal
import stat
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest
from folders import visible
from scenes import playing

from winded import api, cli
from winded.core import files
from winded.core.formats import gltf
from winded.panels import fatigue as panel
from winded.panels import widgets

QUICK = "--quality draft"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and groups")


@pytest.fixture
def hero(library):
    """A short clip on a rig with a small mesh, textured from `skin.png`."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    armature = api.import_motion("clips/jab.bvh")
    bpy.ops.mesh.primitive_cube_add()
    cube, material = bpy.context.object, bpy.data.materials.new("skin")
    cube.parent, material.use_nodes = armature, True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(paint("skin.png", 1)))
    colour = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    material.node_tree.links.new(node.outputs[0], colour)
    cube.data.materials.append(material)
    return armature


def paint(name, seed, size=8):
    image = bpy.data.images.new("new", size, size)
    image.pixels.foreach_set(np.random.default_rng(seed).random(4 * size**2, "f4"))
    image.filepath_raw, image.file_format = str(Path(name).absolute()), "PNG"
    image.save()
    bpy.data.images.remove(image)
    return Path(name).absolute()


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), copy=True)


def link(name, kind):
    with bpy.data.libraries.load(str(Path(name).absolute()), link=True) as (inside, wanted):
        setattr(wanted, kind, getattr(inside, kind))
    return getattr(wanted, kind)[0]


def contents():
    return {name: Path(name).read_bytes() for name in visible(Path())}


@contextmanager
def room_for(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@posix_only
@pytest.mark.parametrize("suffix", [".blend", ".fbx", ".glb", ".gltf", ".bvh"])
def test_a_full_disk_leaves_the_earlier_export(hero, suffix):
    api.export_motion(hero, f"out{suffix}")
    before = contents()
    size = len(before[f"out{suffix}"])
    for room in (size // 2, size - 200):
        with room_for(room), pytest.raises(api.WindedError, match="free space"):
            api.export_motion(hero, f"out{suffix}")
        assert contents() == before


@posix_only
def test_a_full_disk_drops_no_texture(hero):
    image = bpy.data.images["skin.png"]
    image.scale(512, 512)  # now it must be encoded anew
    image.pixels.foreach_set(np.random.default_rng(0).random(4 * 512**2, "f4"))
    with room_for(300_000), pytest.raises(api.WindedError, match="free space"):
        api.export_motion(hero, "out.glb")


@posix_only
def test_a_full_disk_leaves_the_earlier_preview(library, run):
    line = f"bake clips/jab.bvh -o out.bvh --preview see.png {QUICK}"
    run(line)
    before = contents()
    with room_for(len(before["see.png"]) - 100):
        assert "free space" in run(f"{line} --overwrite", code=1).err
    assert contents() == before


@posix_only
def test_an_output_inherits_the_group_of_its_folder(tmp_path):
    group = next((g for g in os.getgroups() if g != os.getgid()), 12 if os.getuid() == 0 else None)
    if group is None:
        pytest.skip("this user is in one group only")
    os.chown(tmp_path, -1, group)
    tmp_path.chmod(0o770 | stat.S_ISGID)
    with files.replacing(tmp_path / "a.txt") as scratch:
        scratch.write_text("a")
    assert (tmp_path / "a.txt").stat().st_gid == group


@pytest.mark.parametrize(
    "line",
    [
        "bake clips -o out --report clips/jab.bvh --shard 1/3",
        "bake clips/jab.bvh -o out --settings empty.json --report empty.json",
        "bake clips/jab.bvh -o out --preset empty.json --report empty.json",
        "bake clips/jab.bvh -o out --bone-map empty.json --report empty.json",
        "bake clips/jab.bvh -o out --marker-map empty.json --report empty.json",
        "bake clips/jab.bvh -o out.bvh --report out.bvh",
        "bake clips/jab.bvh -o out.bvh --report see.png --preview see.png",
        "bake clips/jab.bvh -o out.bvh --analysis png --preview out_analysis.png",
        "bake clips/jab.bvh clips/cross.bvh -o clips --name {action}",
        "bake in.gltf -o out --report in.bin",
        "bake in.gltf -o out --preview in_skin.png",
        "bake shot.blend -o out.bvh --preview skin.png",
        "bake shot.blend -o lib.blend",
        "convert shot.blend -o lib.blend",
        "muscles shot.blend -o lib.blend",
        "graph build clips -o a.png --picture a.png",
        "graph build clips/jab.bvh -o a.wgraph --character shot.blend --picture skin.png",
    ],
)
def test_not_even_overwrite_replaces_an_input_or_another_output(hero, line, capfd):
    Path("empty.json").write_text("{}")
    api.export_motion(hero, "in.gltf")
    bpy.data.libraries.write(str(Path("lib.blend").absolute()), {bpy.data.materials.new("m")})
    bpy.data.objects["Cube"].data.materials.append(link("lib.blend", "materials"))
    save("shot.blend")
    before = contents()
    assert cli.main([*line.split(), "--overwrite"]) != 0
    assert re.search("one of the inputs|written twice|is both", capfd.readouterr().err)
    assert contents() == before


def test_a_report_does_not_overwrite_a_dependency_of_the_bake(hero, run):
    save("shot.blend")
    skin = Path("skin.png").read_bytes()
    run(f"bake shot.blend -o out.bvh --report skin.png --overwrite {QUICK}", code=1)
    run(f"bake shot.blend -o out.gltf --report out.bin {QUICK}", code=1)
    assert Path("skin.png").read_bytes() == skin
    assert not Path("out.bin").read_bytes().startswith(b"{")


def test_an_export_does_not_replace_a_linked_library(hero):
    bpy.data.libraries.write(str(Path("lib.blend").absolute()), {bpy.data.materials.new("m")})
    link("lib.blend", "materials")
    with pytest.raises(api.WindedError, match="one of the inputs"):
        api.export_motion(hero, "lib.blend")


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("--report mine.json", "mine.json"),
        ("--preview mine.png", "mine.png"),
        ("--analysis csv", "out_analysis.csv"),
        ("--analysis mot", "out_analysis_ground.xml"),
    ],
)
def test_a_sidecar_file_overwrites_only_its_earlier_version(library, run, flags, name):
    line, mine = f"bake clips/jab.bvh -o out.bvh {QUICK} {flags}", Path(name)
    mine.write_text("mine")
    assert "already exists" in run(line, code=1 + ("report" in flags)).err
    assert mine.read_text() == "mine"
    run(f"{line} --overwrite")
    assert "skipped" in run(line).err
    mine.unlink()
    run(line)
    assert mine.exists()
    for stamp in Path(".winded").glob("mine.*"):  # release 0.1 left none for these
        stamp.unlink()
    assert "baked" in run(f"{line} --fatigue 0.5").err


def test_the_demo_keeps_what_was_edited(tmp_path, run, short_films):
    (tmp_path / "cube_task.json").write_text("mine")
    assert "already exists" in run(f"demo -o {tmp_path}", code=1).err
    run(f"demo -o {tmp_path} --overwrite")
    (tmp_path / "cube_task.json").write_text("mine")
    assert "has been changed" in run(f"demo -o {tmp_path}", code=1).err


def test_a_gltf_export_overwrites_no_other_files(hero):
    mine = [Path("out", name) for name in ("skin.png", "a.bin", "a_skin.png")]
    Path("out").mkdir()
    for file in mine:
        file.write_text("mine")
    api.export_motion(hero, "out/a.gltf")
    first = visible(Path("out"))
    paint("skin.png", 2)
    bpy.data.images["skin.png"].reload()
    api.export_motion(hero, "out/a.gltf")
    assert visible(Path("out")) == first
    assert {file.read_text() for file in mine} == {"mine"}
    assert gltf.parts(Path("out/a.gltf"))[1].read_bytes() == Path("skin.png").read_bytes()
    assert api.import_motion("out/a.gltf")


def test_a_rerun_notices_a_change_to_any_input_or_output(hero, run):
    def write_inner(name):
        material = bpy.data.materials.new(name)
        bpy.data.libraries.write(str(Path("inner.blend").absolute()), {material})
        bpy.data.materials.remove(material)

    def is_baked():
        return "skipped" not in run(f"bake shot.blend -o out/a.gltf {QUICK}").err

    write_inner("inner")
    mesh = bpy.data.meshes.new("outer")
    mesh.materials.append(link("inner.blend", "materials"))
    bpy.data.libraries.write(str(Path("outer.blend").absolute()), {mesh})
    bpy.data.batch_remove([mesh, *bpy.data.libraries])
    bpy.context.scene.collection.objects.link(
        bpy.data.objects.new("Set", link("outer.blend", "meshes"))
    )
    save("shot.blend")
    assert [is_baked(), is_baked()] == [True, False]
    for change in (
        lambda: write_inner("other"),
        lambda: paint("skin.png", 2),
        Path("out/a.bin").unlink,
        Path("out/a_skin.png").unlink,
        Path("skin.png").unlink,
        lambda: paint("skin.png", 2),
    ):
        change()
        assert [is_baked(), is_baked()] == [True, False]
    Path("out/a_skin.png").write_text("repainted")
    assert "has been changed" in run(f"bake shot.blend -o out/a.gltf {QUICK}", code=1).err


def test_a_rerun_tracks_gltf_textures_and_survives_a_move(hero, run):
    api.export_motion(hero, "a/in.gltf")
    run(f"bake a/in.gltf -o a/out.glb {QUICK}")
    shutil.move("a", "b")
    assert "skipped" in run(f"bake b/in.gltf -o b/out.glb {QUICK}").err
    paint("b/in_skin.png", 2)
    assert "skipped" not in run(f"bake b/in.gltf -o b/out.glb {QUICK}").err


@pytest.mark.parametrize(
    "line",
    [
        f"bake shot.blend -o out.glb {QUICK}",
        "convert shot.blend -o out.fbx",
        "inspect shot.blend --json",
        "muscles shot.blend -o out.csv",
        "coach script shot.blend -o out.json",
        "graph build shot.blend -o out.wgraph",
        "graph build clips/jab.bvh -o out.wgraph --character shot.blend",
        "direct shot.blend idle.json -o out.bvh",
    ],
)
def test_what_cannot_be_evaluated_is_a_warning(hero, run, line):
    Path("idle.json").write_text('[{"type": "idle", "duration": 0.3}]')
    cube = bpy.data.objects["Cube"]
    for path, expression in (("location", "wobble(frame)"), ("scale", "[1, sin(frame)][0]")):
        cube.driver_add(path, 0).driver.expression = expression
    cube.hide_viewport = True
    bpy.data.libraries.write(str(Path("lib.blend").absolute()), {bpy.data.materials.new("m")})
    cube.data.materials.append(link("lib.blend", "materials"))
    save("shot.blend")
    for name in ("lib.blend", "skin.png"):
        Path(name).unlink()
    said = "".join(run(line))
    assert all(words in said for words in ("location of 'Cube'", "lacks 'm'", "skin.png'"))
    assert "scale of" not in said


def test_a_failure_names_the_missing_library(hero, run):
    bpy.data.libraries.write(str(Path("lib.blend").absolute()), {playing(hero).action})
    hero.animation_data.action = link("lib.blend", "actions")
    save("shot.blend")
    Path("lib.blend").unlink()
    run("bake shot.blend -o out.bvh --report r.json", code=1)
    assert "lib.blend" in json.loads(Path("r.json").read_text())["inputs"][0]["warnings"][0]
    assert "lib.blend" in run("coach script shot.blend -o out.json", code=1).err


def test_repeated_actions_are_all_taken_or_refused(hero, run):
    for name in ("B", "C"):
        copy = playing(hero).copy().action
        copy.name, copy.use_fake_user = name, True
    save("in.blend")
    both = "in.blend --action B --action C"
    run(f"bake {both} -o set.glb --report r.json {QUICK}")
    (output,) = json.loads(Path("r.json").read_text())["inputs"][0]["outputs"]
    assert output["actions"] == ["B_tired", "C_tired"]
    run(f"bake {both} -o each --format bvh {QUICK}")
    assert visible(Path("each")) == ["in_30_B.bvh", "in_30_C.bvh"]
    run(f"convert {both} -o two.glb")
    takes = json.loads(run("inspect two.glb --json").out)["armatures"][0]["actions"]
    assert sorted(take["name"] for take in takes) == ["B", "C"]
    for line in (f"muscles {both} -o a.csv", f"coach script {both} -o a.json"):
        assert "one action" in run(line, code=2).err
    assert "-o is repeated" in run("convert clips/jab.bvh -o a.bvh -o b.bvh").err


def test_the_panel_shows_the_warnings_of_the_result_that_plays(boxer, addon, monkeypatch):
    def shown():
        layout = MagicMock()
        panel.WINDED_PT_fatigue.draw_for(None, layout, boxer)
        return " ".join(call.kwargs["text"] for call in layout.box().column().label.call_args_list)

    monkeypatch.setattr(widgets, "sidebar_width", lambda: 300)  # there is no window to ask
    first = api.bake_fatigue(boxer, quality="draft")
    assert shown() == ""
    first.action.pose_markers.new("polished")
    api.bake_fatigue(boxer, quality="draft")
    assert "has been edited" in shown()
    bpy.context.view_layer.objects.active = boxer
    bpy.ops.winded.switch_result(tired=False)
    assert shown() == ""
