"""Clocks, and what the timed tables share."""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from winded.core.formats.bvh import read_bvh
from winded.core.skeleton import stance
from winded.core.skeleton.clip import Clip

from .tables import BenchRun, Measure, Rows

MINUTE = 1800  # frames, at 30 fps
_CMU_UNIT = 0.056444  # metres in one unit of CMU's BVH files


def medians(
    run: BenchRun,
    tasks: Mapping[str, Callable[[], object]],
    rounds: int = 5,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Time each task, and return its median seconds, after a round that only warms up.

    The tasks take turns, so that a busy spell slows all alike.
    """
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(1 if run.is_quick else 1 + rounds):
        for name, task in tasks.items():
            start = clock()
            task()
            seconds[name].append(clock() - start)
    return {name: statistics.median(taken[-rounds:]) for name, taken in seconds.items()}


def peak_megabytes(of_children: bool = False) -> float:
    import resource  # Windows has none, and tests import this module

    of = resource.RUSAGE_CHILDREN if of_children else resource.RUSAGE_SELF
    return resource.getrusage(of).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def ratios(*rows: list[str]) -> Rows:
    return [["What", "Winded", "Against", "Ratio", "Goal"], *rows]


def ratio(
    what: str, ours: float, peer: str, theirs: float, most: float = inf, unit: str = "s"
) -> list[str]:
    held = Measure(what, most=most)
    amounts = f"{ours:.3g} {unit}", f"{peer}, {theirs:.3g} {unit}"
    return [what, *amounts, held.cell(ours / theirs), held.goal]


def long_clip(run: BenchRun, frames: int) -> Clip:
    """CMU's boxer at 30 fps, played forward and back for as long as is needed."""
    clip = read_bvh(run.needs("mocap", "clips", "boxing.bvh")).clip
    clip = clip.transformed(stance.to_upright("Y"), _CMU_UNIT)
    rows = np.arange(1, len(clip), round(clip.rate / 30))
    rows = np.resize(np.concatenate([rows, rows[-2:0:-1]]), frames)
    positions = {name: path[rows] for name, path in clip.positions.items()}
    return replace(clip, rate=30.0, rotations=clip.rotations[rows], positions=positions)


def nla_bake(armature: Any, last_frame: int) -> None:
    """Run the baseline, Blender's Bake Action, on what is playing, and discard the copy."""
    import bpy

    from winded.scene.temporary import select, silence

    select([armature])
    with silence():
        bpy.ops.nla.bake(
            frame_start=1,
            frame_end=last_frame,
            only_selected=False,
            visual_keying=True,
            bake_types={"POSE"},
        )
    bpy.data.actions.remove(armature.animation_data.action)
