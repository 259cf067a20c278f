"""Fixtures and settings that every folder of tests shares."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("WINDED_DATA", ROOT.parent / "shared" / "data")).resolve()
IS_THOROUGH = bool(os.environ.get("WINDED_THOROUGH"))
EVERY = 1 if IS_THOROUGH else 5
"""A survey of all clips or layouts takes every fifth. `make bench` runs it whole."""

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"the recorded data is not at {DATA}; WINDED_DATA can name another place")
    return DATA


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    from real_blender import RealBlender

    if not os.environ.get("BLENDER"):
        pytest.skip("NO REAL BLENDER: the zip is NOT tested; set BLENDER to Blender's program")
    return RealBlender(os.environ["BLENDER"], tmp_path_factory.mktemp("blender"))


@pytest.fixture
def unhurried(monkeypatch):
    """Lift a poll's time budget, so that it reads every packet however busy the machine is."""
    for budget in ("_READING_SECONDS", "_HANDLING_SECONDS"):
        monkeypatch.setattr(f"winded.core.live.udp.{budget}", 60.0)


@pytest.fixture
def scene():
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    return bpy.context.scene


@pytest.fixture
def boxer(scene):
    from winded.jobs.demo import add_demo_character

    return add_demo_character(with_clips=False)


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    import bpy

    from winded.jobs.demo import add_demo_character

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    add_demo_character()
    file = str(tmp_path_factory.mktemp("demo") / "demo.blend")
    bpy.ops.wm.save_as_mainfile(filepath=file)
    return file


@pytest.fixture
def demo(demo_file):
    """The demo character with all its clips, from a file, which is quicker than making it."""
    import bpy

    bpy.ops.wm.open_mainfile(filepath=demo_file)
    return next(item for item in bpy.data.objects if item.type == "ARMATURE")


@pytest.fixture(scope="session")
def rigify_file(tmp_path_factory):
    """A .blend file that holds a generated Rigify rig."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_basic_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(bpy.data.objects["metarig"])
    bpy.context.scene.render.fps = 30
    file = tmp_path_factory.mktemp("rigify") / "rig.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    bpy.ops.preferences.addon_disable(module="rigify")
    return file


@pytest.fixture
def addon(scene, tmp_path, monkeypatch):
    """Register the operators and panels, with presets kept out of the user's own folder."""
    import winded

    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    winded.register()


@pytest.fixture(scope="session")
def boxing_shot():
    from winded.core.fatigue.solve.shot import Shot
    from winded.core.motion.boxer import boxing_clip

    return Shot.of_clip(boxing_clip())


@pytest.fixture(scope="session")
def shot_of(data):
    """A function that gives a game's clip or a recording by its name."""
    from tiring import recorded_shot

    from winded.models.training import corpus

    shots = {}
    for file in corpus.GAME_FILES.values():
        shots = corpus.game_shots(data / "rigs" / file) | shots
    return lambda name: shots.get(name) or shots.setdefault(name, recorded_shot(data, name))


@pytest.fixture(scope="session")
def demo_shots():
    from winded.core.demo.clips import demo_clips
    from winded.core.fatigue.solve.shot import Shot

    class Shots(dict):
        def __repr__(self):  # Hypothesis would take minutes to print them
            return "demo_shots"

    return Shots({name: Shot.of_clip(clip) for name, clip in demo_clips().items()})


@pytest.fixture(scope="session")
def boxing(boxing_shot):
    """The demo clip, as `Kinetics`."""
    return boxing_shot.kinetics()


@pytest.fixture
def short_films(monkeypatch):
    """Cut films to a few frames, since each takes a while to render."""
    monkeypatch.setattr("winded.jobs.film.LONGEST_SECONDS", 0.2)


@pytest.fixture
def library(tmp_path, monkeypatch):
    """A working folder that holds `clips/`, with three short clips, one in a subfolder."""
    from winded.core import rotation
    from winded.core.formats.bvh import write_bvh
    from winded.core.motion.boxer import boxing_clip
    from winded.core.skeleton import stance

    monkeypatch.chdir(tmp_path)
    clip = boxing_clip().transformed(rotation.inverse(stance.to_upright("Y")), 100)
    for index, name in enumerate(["jab", "cross", "more/hook"]):
        rows = slice(30 * index, 30 * index + 40)
        (tmp_path / "clips" / name).parent.mkdir(exist_ok=True)
        with (tmp_path / "clips" / f"{name}.bvh").open("w") as stream:
            write_bvh(
                stream,
                replace(
                    clip,
                    rotations=clip.rotations[rows],
                    positions={"pelvis": clip.positions["pelvis"][rows]},
                ),
                {},
            )
    return tmp_path


@pytest.fixture
def run(capfd):
    """A function that runs a command in this process, and returns its output."""
    from winded import cli

    def run(line, code=0):
        status = cli.main(line.split())
        output = capfd.readouterr()
        assert status == code, output.err
        assert "Traceback" not in output.err
        return output

    return run


class _Session:
    status = 0

    def pytest_collect_directory(self, path, parent):
        """Collect the root as a plain folder, since its name may not be importable."""
        return pytest.Dir.from_parent(parent, path=path) if path == ROOT else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report):
        """Drop the figures of `make bench` in a worker, which cannot send NumPy's numbers."""
        if "PYTEST_XDIST_WORKER" in os.environ:
            report.user_properties = []

    def pytest_sessionfinish(self, exitstatus):
        self.status = int(exitstatus)

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self):
        """Exit at once, since the bpy module of Blender 4 can crash or hang at shutdown."""
        if "bpy" in sys.modules:
            from winded.scene.leaving import exit_at_once

            exit_at_once(self.status)


def pytest_configure(config):
    config.pluginmanager.register(_Session())
    # Blender's threads spin while they wait for a busy core, so each worker keeps to its own.
    if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cores[int(worker.removeprefix("gw")) % len(cores)]})
