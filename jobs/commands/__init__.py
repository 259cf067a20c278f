"""The commands. Each has a module of its name, whose `run(options)` returns the exit code.

shared         printing, checking outputs, opening a file's character, and exporting it
planning       turning the options of `bake` into tasks
file_baking    running one such task, in this process or in a worker
"""

from __future__ import annotations

from argparse import Namespace
from importlib import import_module
from pathlib import Path

from ...core import libraries
from ...core.batch import workers
from ...core.errors import WindedError
from ...core.ledger import Ledger
from ...scene.io.importing import opening_warnings
from .file_baking import run_task
from .shared import warn


def run(options: Namespace) -> int:
    libraries.require()
    if options.command == "work":  # a worker of `bake`, whose tasks each keep their own ledger
        workers.work(Path(options.folder), options.name, run_task)
        return 0
    with Ledger():
        try:
            return int(import_module(f".{options.command}", __name__).run(options))
        except WindedError:
            warn(opening_warnings())  # a missing library may be the cause
            raise
