"""What a bake costs, beside peers that are timed in the same run."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from itertools import cycle
from pathlib import Path

from winded.core.dynamics.inverse import inverse_dynamics
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.solve.shot import Shot
from winded.core.progress import finish

from .running import in_new_process
from .tables import BenchRun, BenchTable, Measure, Rows
from .timing import MINUTE, long_clip, medians, nla_bake, peak_megabytes, ratio, ratios

_PEER = "`nla.bake`"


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
    times = in_new_process(_times, run, minute, ("standard", "draft", "exact", "preview"))
    rows = [
        ratio("A whole `standard` bake", times["standard"], _PEER, times["nla"], 1),
        ratio("`draft`", times["draft"], _PEER, times["nla"], 0.5),
        ratio("`exact`", times["exact"], _PEER, times["nla"]),
        ratio("The preview's re-solve", times["preview"], _PEER, times["nla"], 0.25),
    ]
    for seconds in (2,) if run.is_quick else (15, 5, 2):
        times = in_new_process(_times, run, 30 * seconds, ("preview",))
        rows.append(ratio(f"The same, on {seconds} s", times["preview"], _PEER, times["nla"], 0.25))
    ours, theirs = _inverse_times(run)
    long, short = in_new_process(_long_and_short_times, run, minute)
    small, large = (in_new_process(_peak_memory, run, n * minute) for n in (1, 10))
    more = Measure("Peak memory, ten minutes", " MB more", ".0f", most=1000)
    return ratios(
        *rows,
        ratio("Exact inverse dynamics, a frame", ours, "MuJoCo's `mj_inverse`", theirs, 2, "µs"),
        ratio("Ten minutes at `standard`", long, "One minute", short, 11),
        [
            more.name,
            f"{large:.0f} MB",
            f"One minute, {small:.0f} MB",
            more.cell(large - small),
            more.goal,
        ],
    )


def _tasks(run: BenchRun, frames: int) -> dict[str, Callable[[], object]]:
    clip = long_clip(run, frames)

    import bpy

    from winded import api
    from winded.jobs import live_preview, reading
    from winded.scene.actions import nla
    from winded.scene.actions.sources import Source
    from winded.scene.actions.tracks import Track
    from winded.scene.io.armatures import build_armature

    bpy.context.scene.render.fps = 30
    armature = build_armature(clip, "Clip")
    source = Track.playing(armature.animation_data)
    sampled = cache(lambda: finish(reading.read_in_slices(Source.of(armature), Settings())))
    levels = cycle((0.3, 0.4, 0.5))

    def copy() -> None:
        nla.play(armature.animation_data, source)
        nla_bake(armature, frames)
        nla.play(armature.animation_data, source)

    def move_the_slider() -> None:
        finish(live_preview.ghost_of(sampled(), Settings(fatigue=next(levels))))

    return {"nla": copy, "preview": move_the_slider} | {
        quality: partial(api.bake_fatigue, armature, fatigue=0.4, quality=quality)
        for quality in ("standard", "draft", "exact")
    }


def _times(run: BenchRun, frames: int, names: tuple[str, ...]) -> dict[str, float]:
    tasks = _tasks(run, frames)
    return medians(run, {name: tasks[name] for name in ("nla", *names)})


def _long_and_short_times(run: BenchRun, minute: int) -> tuple[float, float]:
    """The short clip is baked ten times over, so that both runs meet as much noise."""
    long, short = (_tasks(run, count * minute)["standard"] for count in (10, 1))
    times = medians(run, {"long": long, "short": lambda: [short() for _ in range(10)]}, rounds=3)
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
