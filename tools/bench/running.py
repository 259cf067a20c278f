"""Measuring each table in a process of its own, so that none can slow or crash another."""

from __future__ import annotations

import os
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from .page import write_table
from .tables import BenchRun, BenchTable, Rows, Unavailable, markdown

T = TypeVar("T")
_AT_ONCE = 2  # untimed tables that run in parallel, each on a core of its own


def measure_all(tables: Sequence[BenchTable], run: BenchRun, page: Path | None) -> list[str]:
    """Measure the tables, print each and write it into `page`, and return the failed titles."""
    failed, kept, lock = [], [], Lock()

    def measure(table: BenchTable, core: int | None) -> None:
        start = time.monotonic()
        try:
            rows = in_new_process(_on_core, core, table.measure, run)
            news = markdown(rows)
            if page:
                with lock:
                    write_table(page, table.title, rows)
        except Unavailable as reason:
            news = f"Not measured, and left as it was: {reason}.\n"
            kept.append(table.title)
        except Exception as error:
            news = f"FAILED, and left as it was.\n{error}\n"
            failed.append(table.title)
        print(f"## {table.title} ({time.monotonic() - start:.0f} s)\n\n{news}", flush=True)

    for table in tables:
        if table.is_timed:
            measure(table, None)
    waiting = iter(sorted((t for t in tables if not t.is_timed), key=lambda t: -t.minutes))

    def work(core: int | None) -> None:
        for table in waiting:
            measure(table, core)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(work, _cores()))
    for label, titles in (("Not measured", kept), ("FAILED", failed)):
        if titles:
            print(f"{label}: {'; '.join(titles)}")
    return failed


def in_new_process(task: Callable[..., T], *arguments: Any) -> T:
    """Run a task in a new process, and return its result.

    The caller must not have imported bpy, which leaves its own scripts on the child's path.
    """
    context = get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(theirs, task, arguments))
    process.start()
    theirs.close()
    try:
        answer = ours.recv()
    except EOFError:
        answer = RuntimeError("Its process crashed.")
    process.join()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(pipe: Any, task: Callable[..., object], arguments: tuple[Any, ...]) -> None:
    try:
        pipe.send(task(*arguments))
    except Unavailable as reason:
        pipe.send(reason)
    except Exception:
        pipe.send(RuntimeError(traceback.format_exc()))
    from winded.scene.leaving import exit_at_once

    exit_at_once(0)


def _cores() -> list[int | None]:
    """Choose a core for each worker, as Blender's threads spin while waiting for a busy one."""
    if sys.platform != "linux":
        return [None] * _AT_ONCE
    return [*sorted(os.sched_getaffinity(0))[:_AT_ONCE]]


def _on_core(core: int | None, measure: Callable[[BenchRun], Rows], run: BenchRun) -> Rows:
    if core is not None and sys.platform == "linux":
        os.sched_setaffinity(0, {core})
    return measure(run)
