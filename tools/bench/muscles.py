"""Muscle lines: their geometry, their anatomy, and their cost beside OpenSim and MuJoCo."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from pathlib import Path

import numpy as np

from winded.core.muscles.atlas import fit_atlas
from winded.core.muscles.tracing import Tracer
from winded.core.skeleton.humanoid import Humanoid

from .recorded import recorded
from .running import in_new_process
from .tables import (
    BenchRun,
    BenchTable,
    Measure,
    Rows,
    Unavailable,
    Value,
    by_case,
    by_measure,
    listing,
)
from .timing import MINUTE, long_clip, medians, ratio, ratios

_POSES = 200  # poses in each timed round
_PLAYED = 30  # frames in each timed round of playback

Peer = tuple[Callable[[], None], int]
"""A function that poses a model `_POSES` times and measures its lines, and their count."""


def wrapping(run: BenchRun) -> Rows:
    found = recorded(
        run,
        "muscles/test_wrapping.py",
        "muscles/test_atlas.py::test_every_recorded_clip_gives_numbers_and_the_elbow_works",
    )
    clips, sunk = found.one("clips and share sunk")
    return listing(
        Measure("Length over one cylinder, under 90°", " mm", ".0e", most=0.1).row(
            1000 * found.one("from MuJoCo m"), "MuJoCo's tendons, placed at random"
        ),
        Measure("The same, up to 329°", " mm", ".0e", most=0.1).row(
            1000 * found.one("from the closed form m"), "The closed form"
        ),
        Measure("Over two or three tilted cylinders", " mm", most=0.1).row(
            1000 * found.all("from a search m").max(), "A chain of beads, pulled tight"
        ),
        Measure("Frames with a point inside a cylinder", " %", ".1f").row(
            100 * sunk, f"{clips} recorded clips, none with a NaN"
        ),
    )


def anatomy(run: BenchRun) -> Rows:
    rigs = dict(recorded(run, "project/surveys.py::test_muscles_on_a_sample_rig").cases("muscles"))
    boxer, knight = rigs.pop("demo"), rigs.pop("rigs/Knight.glb")
    measures = (
        Measure("Moment arms matched: legs", " %", ".0f", least=80),
        Measure("Elbow", " %", ".0f", least=80),
        Measure("Shoulder", " %", ".0f", least=80),
        Measure("Largest step in length", " mm", ".1f", most=5),
        Measure("Largest change between steps", " mm", most=0.5),
        Measure("Sweeps in which a line enters its cylinder", form=".0f", most=0),
    )
    cases: dict[str, list[Value]] = {}
    if others := list(rigs.values()):
        cases[f"Median of {len(others)} rigs"] = list(np.median(others, axis=0))
        cases["Their worst"] = [*np.min(others, axis=0)[:3], *np.max(others, axis=0)[3:]]
    return by_measure("", measures, cases | {"Demo mannequin": boxer, "KayKit's Knight": knight})


def inside(run: BenchRun) -> Rows:
    found = recorded(run, "muscles/test_muscle_shapes.py::test_lines_stay_inside_the_skin")
    cases = {rig: [100 * share for share in own.values()] for rig, own in found.cases("outside")}
    poses = ("At rest", "Deep squat", "Arms overhead", "Punch")
    return by_case("", [Measure(pose, " %", ".1f", most=2) for pose in poses], cases)


def baked(run: BenchRun) -> Rows:
    test = "muscles/test_baked_lines.py::test_ten_seconds_of_boxing_on_a_skinned_character"
    measures = (
        Measure("Furthest from the live lines", " mm", ".1f", most=5),
        Measure("Size", " MB", ".1f", most=20),
    )
    found = recorded(run, test).one("baked").items()
    return by_case("", measures, {kind: [1e3 * gap, size / 1e6] for kind, (gap, size) in found})


def cost(run: BenchRun) -> Rows:
    if not importlib.util.find_spec("opensim"):
        raise Unavailable("OpenSim is not installed")
    character = run.needs("rigs", "AnimationLibrary_Godot_Standard.gltf")
    opensim, opensim_lines = _opensim(run.needs("muscles", "legs", "Rajagopal2016.osim"))
    mujoco, mujoco_lines = _mujoco(run.needs("muscles", "trunk", "myotorso-nomesh.xml"))
    clip = long_clip(run, MINUTE)
    poses = clip.poses()
    tracer = Tracer(fit_atlas(Humanoid.of("Clip", clip.skeleton()), poses))
    poses, lines = poses.only(tracer.bones), len(tracer.names)
    singles = [poses[frame : frame + 1] for frame in range(_POSES)]
    tasks: dict[str, tuple[Callable[[], object], int]] = {
        "pose": (lambda: [tracer.lengths(pose) for pose in singles], _POSES * lines),
        "drawn": (lambda: [tracer.paths(pose) for pose in singles], _POSES * lines),
        "clip": (lambda: tracer.lengths(poses), len(poses) * lines),
        "opensim": (opensim, _POSES * opensim_lines),
        "mujoco": (mujoco, _POSES * mujoco_lines),
    }
    times = medians(run, {name: task for name, (task, _) in tasks.items()})
    each = {name: 1e6 * times[name] / count for name, (_, count) in tasks.items()}
    frame = in_new_process(_playback, run, character)
    bare = frame.pop("")
    return ratios(
        ratio("A line's length in one pose", each["pose"], "OpenSim", each["opensim"], 0.5, "µs"),
        ratio("With its polyline", each["drawn"], "OpenSim", each["opensim"], unit="µs"),
        ratio("A line's length through a clip", each["clip"], "MuJoCo", each["mujoco"], 5, "µs"),
        *(ratio(what, ms, "No muscles", bare, unit="ms") for what, ms in frame.items()),
    )


def _playback(run: BenchRun, file: Path) -> dict[str, float]:
    """Time playback in ms a frame, for each way of showing the muscles."""
    import bpy

    from winded import api

    def play() -> None:
        for frame in range(_PLAYED):
            bpy.context.scene.frame_set(frame)

    armature = api.import_motion(file)
    found = medians(run, {"": play})
    api.add_muscles(armature)
    own = armature.winded_muscles
    for what, *settings in (
        ("A frame of playback, with the lines off", False, False, "elongation"),
        ("With Overlay", True, False, "elongation"),
        ("With Overlay and Tubes", True, True, "elongation"),
        ("With Overlay, by effort with no analysis", True, False, "effort"),
    ):
        own.show_overlay, own.show_tubes, own.colour = settings
        found |= medians(run, {str(what): play})
    return {what: 1000 * seconds / _PLAYED for what, seconds in found.items()}


def _opensim(file: Path) -> Peer:
    import opensim

    opensim.Logger.setLevelString("off")
    opensim.Logger.removeFileSink()
    model = opensim.Model(str(file))
    state = model.initSystem()
    knee = model.getCoordinateSet().get("knee_angle_r")
    muscles = [model.getMuscles().get(i) for i in range(model.getMuscles().getSize())]

    def sweep() -> None:
        for angle in np.linspace(0, 1, _POSES):
            knee.setValue(state, angle, False)
            model.realizePosition(state)
            for muscle in muscles:
                muscle.getLength(state)

    return sweep, len(muscles)


def _mujoco(file: Path) -> Peer:
    import mujoco

    model = mujoco.MjModel.from_xml_path(str(file))
    data = mujoco.MjData(model)

    def sweep() -> None:
        for _ in range(_POSES):
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_tendon(model, data)

    return sweep, model.ntendon


TABLES = [
    BenchTable("Wrapping", wrapping, minutes=1.5),
    BenchTable("Muscles on any rig", anatomy, minutes=1.5),
    BenchTable("Inside the skin", inside),
    BenchTable("Baked lines", baked, minutes=1),
    BenchTable("The cost of muscles", cost, is_timed=True),
]
