"""The commands. Each has a module of its name, whose `run(options)` returns the exit code.

shared         telling the user, checking outputs, and choosing a file's character
planning       from the options of `bake` to its tasks
file_baking    one such task, which `work` runs in a process of its own
"""

from __future__ import annotations

from argparse import Namespace
from importlib import import_module

from ...core import libraries
from ...core.errors import WindedError
from ...core.ledger import Ledger
from ...scene.io.importing import opening_warnings
from .shared import warn


def run(options: Namespace) -> int:
    libraries.require()
    command = import_module(f".{options.command}", __name__)
    if options.command == "work":  # each of its tasks stands alone
        return int(command.run(options))
    with Ledger():
        try:
            return int(command.run(options))
        except WindedError:
            warn(opening_warnings())  # a missing library may be the cause
            raise
