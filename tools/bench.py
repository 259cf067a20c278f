"""Speed and memory, as ratios to a peer that is timed in the same run: `make bench`."""

from __future__ import annotations

import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from winded.core.body.model import Physique
from winded.core.dynamics.inverse import inverse_dynamics
from winded.core.fatigue.chain import prepared
from winded.core.formats.bvh import read_bvh
from winded.core.rig import stance
from winded.core.rig.boxer import boxing_clip
from winded.core.rig.clip import Clip
from winded.core.rig.humanoid import Humanoid
from winded.core.rig.performance import Performance

from . import mujoco_body

_MINUTE = 1800
_CMU_UNIT = 0.056444


def main(mocap: Path) -> None:
    file = mocap / "clips" / "boxing.bvh"
    if not file.is_file():
        print(f"{file} is missing, so the demo boxer stands in for a CMU skeleton.")
    print("One minute at 30 fps; warm, median of five.")
    times = _in_new_process(_bake_times, file)
    for quality, goal in (("standard", "≤ 1"), ("draft", "≤ 0.5"), ("exact", "")):
        _row(f"{quality} bake / nla.bake", times[quality], times["nla"], "s", goal)
    _row("exact ID / mj_inverse, a frame", *_inverse_times(_clip(file, _MINUTE)), "µs", "≤ 2")
    _row("ten minutes / one minute", *_in_new_process(_long_and_short_times, file), "s", "≤ 11")
    short, long = (_in_new_process(_peak_memory, file, n * _MINUTE) for n in (1, 10))
    print(f"{'peak memory, ten minutes - one':<34}{long - short:6.0f} MB  < 1000")

    from . import bench_muscles  # it uses the timing that is defined here

    bench_muscles.main(mocap)


def _row(label: str, ours: float, peer: float, unit: str, goal: str) -> None:
    print(
        f"{label:<34}{ours / peer:6.2f}×    {goal:<6} {ours:.2f} against {peer:.2f} {unit}",
        flush=True,
    )


def _clip(file: Path, frames: int) -> Clip:
    """At 30 fps, played forward and back for as long as is needed."""
    clip = boxing_clip()
    rows = np.arange(len(clip))
    if file.is_file():
        clip = read_bvh(file).clip.transformed(stance.to_upright("Y"), _CMU_UNIT)
        rows = np.arange(1, len(clip), round(clip.rate / 30))
    rows = np.resize(np.concatenate([rows, rows[-2:0:-1]]), frames)
    positions = {name: path[rows] for name, path in clip.positions.items()}
    return replace(clip, rate=30.0, rotations=clip.rotations[rows], positions=positions)


def _in_new_process(task: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(task, *arguments).result()


def _medians(runs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Taken in turns, so that a busy spell slows all alike. The first round only warms up."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(6):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken[1:]) for name, taken in seconds.items()}


def _bakes(file: Path, frames: int) -> dict[str, Callable[[], object]]:
    import bpy

    from winded import api
    from winded.scene import nla
    from winded.scene.armatures import build_armature
    from winded.scene.temporary import select, silence
    from winded.scene.tracks import Track

    bpy.context.scene.render.fps = 30
    armature = build_armature(_clip(file, frames), "Clip")
    select([armature])
    source = Track.playing(armature.animation_data)

    def copy() -> None:
        nla.play(armature.animation_data, source)
        with silence():
            bpy.ops.nla.bake(
                frame_start=1,
                frame_end=frames,
                only_selected=False,
                visual_keying=True,
                bake_types={"POSE"},
            )
        bpy.data.actions.remove(armature.animation_data.action)
        nla.play(armature.animation_data, source)

    qualities = ("standard", "draft", "exact")
    return {"nla": copy} | {
        q: partial(api.bake_fatigue, armature, fatigue=0.4, quality=q) for q in qualities
    }


def _bake_times(file: Path) -> dict[str, float]:
    return _medians(_bakes(file, _MINUTE))


def _long_and_short_times(file: Path) -> tuple[float, float]:
    """The short clip is baked ten times over, so that both runs meet as much noise."""
    long, short = (_bakes(file, minutes * _MINUTE)["standard"] for minutes in (10, 1))
    times = _medians({"long": long, "short": lambda: [short() for _ in range(10)]})
    return times["long"], times["short"] / 10


def _peak_memory(file: Path, frames: int) -> float:
    """In MB, of a process that builds the clip, bakes it, and bakes it again."""
    bake = _bakes(file, frames)["standard"]
    for _ in range(2):
        bake()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _inverse_times(clip: Clip) -> tuple[float, float]:
    """Ours includes differentiating the motion; MuJoCo's is the bare call."""
    performance = Performance.of(
        Humanoid.of("Clip", clip.skeleton()), clip.poses(), clip.rate, Physique()
    )
    body, motion = performance.body, prepared(performance.motion)
    model = mujoco_body.model_of(body)
    data = mujoco.MjData(model)
    data.qpos, data.qvel, data.qacc = (
        x[100] for x in mujoco_body.states(motion.root, motion.local_rotations(), motion.rate)
    )

    def theirs() -> None:
        for _ in range(len(motion)):
            mujoco.mj_inverse(model, data)

    times = _medians({"ours": partial(inverse_dynamics, body, motion), "theirs": theirs})
    return 1e6 * times["ours"] / len(motion), 1e6 * times["theirs"] / len(motion)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
