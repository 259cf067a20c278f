"""What a bake costs, beside peers that are timed in the same run."""

from __future__ import annotations

import os
import platform
import re
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import metadata
from itertools import cycle
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from winded.core.dynamics.inverse import inverse_dynamics
from winded.core.fatigue.settings import CHOICES, Settings
from winded.core.fatigue.solve.analysis import analyse
from winded.core.fatigue.solve.sagging import deviation_of
from winded.core.fatigue.solve.shot import Shot
from winded.core.progress import finish

from . import director, scenes
from .running import in_new_process
from .tables import BenchRun, BenchTable, Measure, Rows
from .timing import MINUTE, long_clip, medians, nla_bake, peak_megabytes, ratio, ratios

_FATIGUE = 0.4
_Task = Callable[..., object]
_Rig = Callable[[BenchRun, int], Any]


def machine(run: BenchRun) -> Rows:
    run.needs("mocap")  # without it, most of the page stays that of another machine
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    installed = {each.name.lower(): each.version for each in metadata.distributions()}
    packages = ("bpy", "NumPy", "onnxruntime", "MuJoCo", "OpenSim")
    versions = [installed.get(name.lower(), "none") for name in packages]
    processor = named[1] if named else platform.machine()
    return [
        ["Processor", "Cores", "System", *packages],
        [processor, str(os.cpu_count()), platform.system(), *versions],
    ]


def baking(run: BenchRun) -> Rows:
    minute = MINUTE // 10 if run.is_quick else MINUTE
    names = "standard", "full", "draft", "exact", "prior"
    plain = in_new_process(_times, run, minute, names)
    euler = in_new_process(_times, run, minute, ("standard",), scenes.euler_rig)
    short = in_new_process(_times, run, 4 * 30, ("standard",))
    preview = in_new_process(_times, run, 5 * 30, ("preview",))
    with TemporaryDirectory() as folder:
        file, frames = Path(folder, "rigify.blend"), 20 if run.is_quick else 100
        in_new_process(scenes.save_rigify, run, frames, file)
        rigify = in_new_process(_rigify_times, run, frames, file)

    def against_nla(what: str, times: dict[str, float], name: str, most: float = inf) -> list[str]:
        return ratio(what, times[name], "`nla.bake`", times["nla"], most)

    networks, exact = _stage_times(run, minute)
    ours, theirs = _inverse_times(run)
    return ratios(
        against_nla("A minute, with quaternion keys", plain, "standard", 0.5),
        against_nla("A minute, with Euler keys", euler, "standard", 0.5),
        against_nla('A minute, with `freedom="full"`', plain, "full", 1),
        against_nla("A minute at `draft`", plain, "draft", 0.5),
        against_nla("A minute at `exact`", plain, "exact"),
        against_nla("A 4 s clip", short, "standard", 1),
        against_nla("Full Rigify, 100 frames: the first bake", rigify, "first", 1),
        against_nla("Full Rigify, 100 frames: each later one", rigify, "standard", 0.5),
        against_nla("The preview solves a 5 s clip again", preview, "preview", 0.5),
        ratio(
            "A minute, with `prior_seconds=7200`", plain["prior"], "Without", plain["standard"], 2
        ),
        ratio("The networks' stages of a minute", networks, "The same at `exact`", exact, 0.5),
        ratio("Exact inverse dynamics, a frame", ours, "MuJoCo's `mj_inverse`", theirs, 2, "µs"),
        *_growth(run, minute),
    )


def _growth(run: BenchRun, minute: int) -> Iterator[list[str]]:
    for freedom in CHOICES["freedom"]:
        long, short = in_new_process(_long_and_short_times, run, minute, freedom)
        yield ratio(f'Ten minutes, with `freedom="{freedom}"`', long, "One minute", short, 11)
    count = 5 if run.is_quick else 10
    long, short = _tenfold(run, director.chores(10 * count), director.chores(count))
    yield ratio(f"Directing {10 * count} instructions", long, f"{count} of them", short, 11)
    small, large = (in_new_process(_peak_memory, run, n * minute) for n in (1, 10))
    more = Measure("Peak memory, ten minutes", " MB more", ".0f", most=1000)
    amounts = f"{large:.0f} MB", f"One minute, {small:.0f} MB"
    yield [more.name, *amounts, more.cell(large - small), more.goal]


def _tasks(run: BenchRun, frames: int, rig: _Rig = scenes.plain_rig) -> dict[str, _Task]:
    return _tasks_on(rig(run, frames), frames)


def _tasks_on(armature: Any, frames: int) -> dict[str, _Task]:
    from winded import api
    from winded.jobs import live_preview, reading
    from winded.scene.actions import nla
    from winded.scene.actions.sources import Source
    from winded.scene.actions.tracks import Track
    from winded.scene.temporary import keeping_pose

    source = Track.playing(armature.animation_data)
    sampled = cache(lambda: finish(reading.read_in_slices(Source.of(armature), Settings())))
    levels = cycle((0.3, 0.4, 0.5))

    def copy() -> None:
        nla.play(armature.animation_data, source)
        with keeping_pose(armature):  # it leaves unkeyed bones turned, which makes another rig
            nla_bake(armature, frames)
        nla.play(armature.animation_data, source)

    def move_the_slider() -> None:
        finish(live_preview.ghost_of(sampled(), Settings(fatigue=next(levels))))

    bake = partial(api.bake_fatigue, armature, fatigue=_FATIGUE)
    return {
        "nla": copy,
        "preview": move_the_slider,
        "standard": bake,
        "draft": partial(bake, quality="draft"),
        "exact": partial(bake, quality="exact"),
        "full": partial(bake, freedom="full"),
        "prior": partial(bake, prior_seconds=7200),
    }


def _times(
    run: BenchRun, frames: int, names: tuple[str, ...], rig: _Rig = scenes.plain_rig
) -> dict[str, float]:
    tasks = _tasks(run, frames, rig)
    return medians(run, {name: tasks[name] for name in ("nla", *names)})


def _rigify_times(run: BenchRun, frames: int, file: Path) -> dict[str, float]:
    """Time bakes of a rig that this process has not seen, once a plain one has loaded libraries."""
    _tasks(run, frames)["standard"]()
    tasks = _tasks_on(scenes.open_rigify(file), frames)
    start = time.perf_counter()
    tasks["standard"]()
    first = {"first": time.perf_counter() - start}
    return first | medians(run, {name: tasks[name] for name in ("nla", "standard")}, rounds=3)


def _stage_times(run: BenchRun, frames: int) -> tuple[float, float]:
    """Time inverse dynamics, 3CC and forward dynamics, at `standard` and at `exact`."""
    kinetics = Shot.of_clip(long_clip(run, frames)).kinetics()

    def stages(quality: str) -> None:
        for kept in ("torques", "estimates"):
            vars(kinetics).pop(kept, None)
        settings = Settings(fatigue=_FATIGUE, quality=quality)
        finish(deviation_of(finish(analyse(kinetics, settings)), settings))

    times = medians(run, {quality: partial(stages, quality) for quality in ("standard", "exact")})
    return times["standard"], times["exact"]


def _long_and_short_times(run: BenchRun, minute: int, freedom: str) -> tuple[float, float]:
    long, short = (partial(_tasks(run, n * minute)["standard"], freedom=freedom) for n in (10, 1))
    return _tenfold(run, long, short)


def _tenfold(run: BenchRun, long: _Task, short: _Task) -> tuple[float, float]:
    """Time a task and one a tenth of its size, which runs ten times to meet as much noise."""
    times = medians(run, {"long": long, "short": lambda: [short() for _ in range(10)]}, rounds=2)
    return times["long"], times["short"] / 10


def _peak_memory(run: BenchRun, frames: int) -> float:
    """In MB, of a process that builds the clip, bakes it, and bakes it again."""
    bake = _tasks(run, frames)["standard"]
    for _ in range(2):
        bake()
    return peak_megabytes()


def _inverse_times(run: BenchRun) -> tuple[float, float]:
    """In µs a frame. Ours includes differentiating the motion; MuJoCo's is the bare call."""
    import mujoco

    from . import mujoco_body

    clip = long_clip(run, MINUTE)
    kinetics = Shot.of_clip(clip).kinetics()
    body, motion = kinetics.body, kinetics.smooth
    model = mujoco_body.model_of(body)
    data = mujoco.MjData(model)
    data.qpos, data.qvel, data.qacc = (
        x[100] for x in mujoco_body.states(motion.root, motion.local_rotations(), motion.rate)
    )

    def theirs() -> None:
        for _ in range(len(motion)):
            mujoco.mj_inverse(model, data)

    times = medians(run, {"ours": partial(inverse_dynamics, body, motion), "theirs": theirs})
    return 1e6 * times["ours"] / len(motion), 1e6 * times["theirs"] / len(motion)


TABLES = [
    BenchTable("The machine", machine, is_timed=True),
    BenchTable("Speed and memory", baking, is_timed=True),
]
