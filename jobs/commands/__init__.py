"""The commands. Each has a module of its name, whose `run(options)` returns the exit code.

shared         telling the user, checking outputs, and choosing a file's character
planning       from the options of `bake` to its tasks
file_baking    one such task, which `work` runs in a process of its own
"""

from __future__ import annotations

from argparse import Namespace
from importlib import import_module

from ...core import libraries


def run(options: Namespace) -> int:
    libraries.require()
    return int(import_module(f".{options.command}", __name__).run(options))
