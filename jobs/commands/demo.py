"""The `demo` command: write the tired boxer, its picture and film, the chase, and two tasks."""

from __future__ import annotations

from argparse import Namespace

from ...core.batch import stamps
from ...core.files import expanded
from ...core.progress import finish
from ..demo import demo_files, run_demo
from .shared import is_unstamped_picture


def run(options: Namespace) -> int:
    """Write the demo's files under one stamp, the picture's.

    `bake` would pass over scenes that had stamps of their own.
    """
    folder = expanded(options.output)
    _, picture, *_ = written = demo_files(folder)
    if not (options.overwrite or is_unstamped_picture(picture)):
        stamps.check_replaceable(picture, *written)
    with stamps.stamping(picture, "", {}):
        finish(run_demo(folder))
    print(*written, sep="\n")
    return 0
