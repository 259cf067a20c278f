"""Loading SciPy, onnxruntime and ezc3d, which may fail, and then says so in one sentence.

Each is imported where it is used, within `loading`. So enabling is quick, and cannot fail on them.
"""

from __future__ import annotations

import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from .errors import WindedError
from .version import manifest

OLDEST_MACOS = 13
"""The oldest macOS that the zips' wheels run on. Blender installs them on any."""

_LONGEST_CAUSE = 120  # characters; a loader may list every path that it tried


class LibraryError(WindedError):
    """The failure to load a library, as one sentence with the cause and the remedy."""


@contextmanager
def loading(library: str) -> Iterator[None]:
    """Turn any failure of the enclosed import into a `LibraryError`."""
    try:
        yield
    except LibraryError:
        raise
    except Exception as error:  # a native library that fails to load can raise anything
        raise LibraryError(f"{library} cannot be loaded{_cause_and_remedy(error)}.") from error


@cache
def obstacle() -> str:
    """Say why SciPy cannot be loaded, or return "" if it can.

    Nothing works without SciPy. The other two libraries are needed only at times.
    """
    try:
        with loading("SciPy"):
            import_module("scipy.linalg")  # the part that leans on the system's libraries
    except LibraryError as error:
        return str(error)
    return ""


def require() -> None:
    """Raise a `LibraryError` if SciPy cannot be loaded, before work could fail halfway."""
    if reason := obstacle():
        raise LibraryError(reason)


def zip_name(system: str, python: str) -> str:
    """Name the zip for a platform such as `linux-x64` and a Python such as `3.11`."""
    tags = f"{system.replace('-', '_')}-py{python.replace('.', '')}"
    return f"winded-{manifest()['version']}-{tags}.zip"


def _cause_and_remedy(error: Exception) -> str:
    wheels, (major, minor) = manifest().get("wheels"), sys.version_info[:2]
    if wheels and not any(f"-cp{major}{minor}-" in wheel for wheel in wheels):
        python = f"{major}.{minor}"
        return (
            f", since this zip of Winded is not for this Blender's Python {python}; install"
            f" {zip_name(manifest()['platforms'][0], python)} instead, and restart Blender"
        )
    if (macos := platform.mac_ver()[0]) and int(macos.partition(".")[0]) < OLDEST_MACOS:
        return f" on macOS {macos}; update to macOS {OLDEST_MACOS} or later"
    cause = str(error).strip().partition("\n")[0][:_LONGEST_CAUSE].rstrip(". ")
    remedy = "install Winded again, and restart Blender" if wheels else "install it again with pip"
    return f" ({cause or type(error).__name__}); {remedy}"
