"""Time-sliced sampling, which lets the user go on working meanwhile."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

import bpy

from ...core.progress import Job
from ..actions.sources import Source
from ..sampling.stage import Stage, staged
from ..temporary import keeping_pose

T = TypeVar("T")

_SECONDS = 0.08  # long enough to be worth setting the stage for


def in_slices(source: Source, work: Callable[[Stage], Job[T]]) -> Job[T]:
    """Run `work` in time slices, on a stage that is removed before each yield.

    So a save or an undo never sees the stage. `work` starts again if a bone or a curve that it may
    be holding has gone meanwhile.
    """
    stage = Stage(source.armature, None)
    while True:
        held = _addresses(source)
        with closing(work(stage)) as job:
            while held == _addresses(source):
                try:
                    done = _slice(source, stage, job)
                except StopIteration as end:
                    result: T = end.value
                    return result
                yield done


def _slice(source: Source, stage: Stage, job: Job[T]) -> float:
    """Set the stage up, run the job for one slice, and return its progress."""
    with keeping_pose(source.armature):
        try:
            with staged(source) as fresh:
                stage.scene = fresh.scene
                done, until = next(job), time.monotonic() + _SECONDS
                while time.monotonic() < until:
                    done = next(job)
                return done
        finally:
            # Blender plays the action again, over any pose that has not been keyed yet.
            bpy.context.view_layer.update()


def _addresses(source: Source) -> list[int]:
    """List the memory addresses of the source's bones and curves, which change as they go."""
    curves = (curve for track in source.tracks for curve in track.curves)
    return [part.as_pointer() for part in (*source.armature.pose.bones, *curves)]
