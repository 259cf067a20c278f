"""`graph build` and `graph generate`."""

import shlex
from pathlib import Path

import bpy
import numpy as np
import pytest
from graph_scenes import track_of, write_clips

from winded import api, cli


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """A command runner, in a folder with `clips/`, `path.csv` and `a.wgraph`."""

    def run(line, code=0):
        status = cli.main(["graph", *shlex.split(line)])
        output = capfd.readouterr()
        assert status == code, output.err
        return output

    monkeypatch.chdir(tmp_path)
    write_clips(tmp_path / "clips")
    Path("path.csv").write_text("x;y\n0;0\n2,5;0\n5;0\n", "utf-16")
    assert run("build clips -o a.wgraph").out == "a.wgraph\n"
    return run


def test_a_path_is_followed_by_the_graphs_own_skeleton(run, scene):
    assert run("generate a.wgraph -o out.bvh --path path.csv --duration 4").out == "out.bvh\n"
    armature = api.import_motion("out.bvh")
    assert track_of(armature)[[0, -1], :2] == pytest.approx(np.array([(0, 0), (5, 0)]), abs=0.15)
    assert armature.animation_data.action.frame_range[1] == pytest.approx(121, abs=1)


def test_a_character_keeps_its_skin_and_its_file(run, boxer):
    api.export_motion(boxer, "boxer.glb")
    before = Path("boxer.glb").read_bytes()
    run("generate a.wgraph -o out.blend --character boxer.glb --states idle,walk --picture a.png")
    bpy.ops.wm.open_mainfile(filepath=str(Path("out.blend").absolute()))
    armature = bpy.data.objects["Boxer"]
    assert armature.children[0].type == "MESH"
    assert bpy.context.scene.frame_end == armature.animation_data.action.frame_range[1]
    assert np.ptp(track_of(armature)[:, 1]) > 1
    assert Path("boxer.glb").read_bytes() == before
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_the_seed_determines_the_motion(run):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(f"generate a.wgraph -o {name}.bvh --seconds 12 --seed {seed}")
    assert Path("a.bvh").read_text() == Path("b.bvh").read_text() != Path("c.bvh").read_text()


def test_an_unreadable_clip_fails_but_stops_no_other(run):
    Path("clips/Broken.bvh").write_text("HIERARCHY")
    assert "'Broken' was left out" in run("build clips -o b.wgraph --mirror", code=1).err
    assert "Walk (mirrored)" in api.load_graph("b.wgraph").states["walk"]


def test_wrong_calls_and_bad_inputs_write_nothing(run):
    before = sorted(Path().rglob("*"))
    for line, code, cause in [
        ("", 2, "TASK"),
        ("build clips -o clips/Walk.bvh --overwrite", 2, ".wgraph"),
        ("build clips -o b.wgraph --threshold 50", 2, "threshold"),
        ("build clips -o b.wgraph --picture a.gif", 2, ".svg"),
        ("build clips -o a.wgraph", 1, "--overwrite"),
        ("build gone -o b.wgraph", 1, "does not exist"),
        ("generate a.wgraph -o out.bvh", 2, "nothing to generate"),
        ("generate a.wgraph -o out.bvh --path path.csv --seconds 3", 2, "not allowed with"),
        ("generate a.wgraph -o out.bvh --seconds nan", 2, "above 0"),
        ("generate a.wgraph -o out.bvh --seconds 3 --speed 2", 2, "apply to a --path"),
        ("generate a.wgraph -o out.txt --seconds 3", 2, "not a kind of file"),
        ("generate a.wgraph -o out.bvh --states fly", 1, "choose from idle, walk"),
        ("generate a.wgraph -o out.bvh --path clips/Walk.bvh", 1, "Walk.bvh"),
        ("generate path.csv -o out.bvh --seconds 3", 1, "not a motion graph"),
    ]:
        assert cause in run(line, code).err
    assert sorted(Path().rglob("*")) == before
