"""Every example in the manual runs, and every link leads somewhere."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import bpy
import pytest
from coach_scenes import key_exercise
from conftest import ROOT
from graph_scenes import RUNS, WALKS, write_clips
from made_up_moves import performed
from manual import PAGES, blocks, text
from synthetic_markers import walker, write_c3d

from winded import api, cli
from winded.core.batch.plan import OVERRIDES
from winded.core.coach import storage as exercises
from winded.core.director.scripts import SCRIPT
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.settings.presets import PRESET
from winded.core.formats.bone_maps import BONE_MAP
from winded.core.formats.marker_maps import MARKER_MAP
from winded.core.sensors.reading import accelerations
from winded.jobs import demo


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    calls = (re.search(r"(?:(?:^|&& |-c )winded|batch.py --) ([^#]*)", line) for line in lines)
    return [shlex.split(call[1]) for call in calls if call]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The files that the manual's examples name."""
    folder = tmp_path_factory.mktemp("manual")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    hero = demo.add_demo_character()
    api.export_motion(hero, folder / "boxing.bvh", action="Punch")
    api.export_motion(hero, folder / "hero.fbx", action="Punch")
    api.export_motion(hero, folder / "hero.glb", action="Punch")
    key_exercise(hero, "Raise")
    api.export_motion(hero, folder / "trainer.bvh")
    api.export_motion(hero, folder / "pupil.fbx")
    write_clips(folder / "clips", [*WALKS, *RUNS])
    write_clips(folder / "library", ["Run", "Jump"])
    write_c3d(folder / "gait.c3d", walker(20)[0], plate=(1, [0, 0, 0], [0, 0, -600, 0, 0, 0]))
    (folder / "path.csv").write_text(*blocks("docs/formats.md", "csv"))
    shutil.copy(ROOT / "docs" / "examples" / "look.py", folder)

    (folder / "takes").mkdir()
    for seed, move in enumerate(moves := ["wave", "kick"]):
        accelerations.write(folder / "takes" / f"{move}.csv", performed(move, seed), 50)
    index = "file,label\n" + "".join(f"{move}.csv,{move}\n" for move in moves)
    (folder / "takes" / "index.csv").write_text(index)
    shutil.copy(folder / "takes" / "wave.csv", folder / "scene1.csv")
    shutil.copy(folder / "takes" / "kick.csv", folder / "scene2.csv")
    return folder


@pytest.fixture
def folder(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))


def given_to(page):
    """The names that a page's examples take for granted."""
    if page in ("docs/director.md", "docs/units.md"):
        return {"armature": demo.add_demo_task("cube")}
    armature = demo.add_demo_character()
    if page == "docs/coach.md":
        key_exercise(armature, "Raise")
        return {"trainer": armature, "pupil": armature, "coach": demo.add_demo_character(False)}
    takes = [performed(move, seed) for seed, move in enumerate(["wave", "wave", "kick", "kick"])]
    return {"armature": armature, "takes": takes, "take": takes[0]}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_scripts_run(page, folder, addon):
    names = {"api": api, "bpy": bpy} | given_to(page)
    for example in blocks(page, "python"):
        # An installed extension's import is tried in `test_walkthrough.py`.
        exec(example.replace("bl_ext.user_default.winded", "winded"), names)
    for file in re.findall(r'\.(?:save|export)\("(.*?)"\)', "".join(blocks(page, "python"))):
        assert Path(file).stat().st_size
    if page == "docs/sensors.md":
        assert [move.label for move in names["result"].moves] == ["walk", "run"]
    if page == "docs/recipes.md":
        check_recipes(names)


def check_recipes(names):
    """The recipes give what their text promises."""
    files = {file.name for file in Path().glob("Hero_*.fbx")}
    assert len(files) == 9
    assert {"Hero_Idle_tired_10.fbx", "Hero_Spent_exit.fbx"} <= files
    speeds = {result.action.name: result.speed for result in names["results"]}
    assert 0 < speeds["Walk_tired_60"] < speeds["Walk_tired_10"]
    assert any(event.type == "strike" for event in names["fight"].events)
    assert [event.type for event in names["chase"].events][:2] == ["rest", "resume"]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, folder, capfd, short_films):
    for call in commands(page):
        assert cli.main(call) == 0, f"{call}: {capfd.readouterr().err}"
        assert "-o" not in call or Path(call[call.index("-o") + 1]).exists()


def test_the_tutorial_ends_in_a_file_of_a_boxer_who_rests(folder, addon):
    run, scene = bpy.ops.winded, bpy.context.scene
    run.add_demo_character()
    boxer = bpy.context.object
    panel, lengths = boxer.winded, [boxer.animation_data.action.frame_range[1]]
    panel.fatigue, panel.slump, panel.breath, panel.aim = 0.6, 0.5, 2, 0.3
    panel.catch_breath.recovery = "hands_on_knees"
    steps = [("pose", run.bake_fatigue), ("full", run.bake_fatigue), ("full", run.catch_breath)]
    for panel.freedom, press in steps:
        scene.frame_set(120)
        assert press() == {"FINISHED"}
        assert boxer.animation_data.action.name == "Boxing_tired"
        lengths.append(boxer.animation_data.action.frame_range[1])
    assert lengths[0] == lengths[1] < lengths[2] < lengths[3]
    assert run.export_motion(path="Boxer.glb") == {"FINISHED"}
    assert Path("Boxer.glb").stat().st_size


def test_every_kind_of_json_is_shown_and_read(tmp_path):
    readers = {kind.format: kind.read for kind in (PRESET, BONE_MAP, OVERRIDES, MARKER_MAP)}
    readers |= {SCRIPT.format: SCRIPT.read_list, exercises.DOCUMENT.format: exercises.load}
    shown = {json.loads(each).get("format"): each for p in PAGES for each in blocks(p, "json")}
    for kind, read in readers.items():
        (tmp_path / "example.json").write_text(shown[kind])
        assert read(tmp_path / "example.json")


def test_no_example_hides_under_another_name():
    assert set(re.findall(r"```(\w+)", "".join(map(text, PAGES)))) == {
        "python",
        "sh",
        "json",
        "csv",
    }


def test_every_setting_and_function_is_in_the_manual():
    for name in Settings().as_dict():
        assert f"| `{name}` |" in text("docs/fatigue.md")
        assert name in api.bake_fatigue.__kwdefaults__
    assert [name for name in api.__all__ if name not in text("docs/scripting.md")] == []


def test_links_lead_somewhere_and_every_page_and_picture_is_linked():
    linked, broken = {"README.md"}, []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
            target = Path(os.path.normpath(Path(page).parent / path)).as_posix() if path else page
            linked.add(target)
            if not (ROOT / target).exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page}: {path}#{anchor}")
    assert not broken
    pictures = [f"docs/images/{file.name}" for file in (ROOT / "docs" / "images").iterdir()]
    assert not {*PAGES, *pictures} - linked


def anchors(page):
    titles = re.findall(r"^#+ (.*)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}
