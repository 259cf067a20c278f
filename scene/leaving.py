"""Ending a process that has used the bpy module."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import bpy


def exit_at_once(code: int) -> NoReturn:
    """End the process without Blender's shutdown, in which the bpy module of 4 can crash or hang.

    That shutdown would remove the session's temporary folder. Windows has 26 names for those of one
    process id, so folders that are left behind run out on a farm.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # on Windows, bpy prints a line even so
    folder = Path(bpy.app.tempdir)
    if folder.name.startswith("blender_"):  # else it has fallen back on the system's own
        with suppress(OSError):
            folder.rmdir()
    os._exit(code)
