"""Long work as a generator: it yields its progress, and closing it cancels it."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")

Job = Generator[float, None, T]
"""A generator that yields the share done, from 0 to 1, and returns its result."""


def finish(job: Job[T]) -> T:
    """Run a job to its end."""
    with closing(job):
        while True:
            try:
                next(job)
            except StopIteration as end:
                return end.value


def part(job: Job[T], start: float, end: float) -> Job[T]:
    """Run `job` as a step of a larger one, mapping its progress onto `start` to `end`."""
    with closing(job):
        while True:
            try:
                done = next(job)
            except StopIteration as stop:
                return stop.value
            yield start + (end - start) * done


def in_turn(jobs: Sequence[Job[T]]) -> Job[list[T]]:
    """Run jobs one after another, with an equal share of the progress each."""
    done = []
    for index, job in enumerate(jobs):
        done.append((yield from part(job, index / len(jobs), (index + 1) / len(jobs))))
    return done
