"""A check that onnxruntime suits this process's C++ runtime, made without importing it.

On Windows, Blender loads a C++ runtime of its own, and an onnxruntime that was built for a newer
one can kill the process as it is imported. Blender keeps the newest wheel that any extension
brings, so it need not be Winded's. A trial in another process would prove nothing: Blender's
python.exe need not load the runtime that blender.exe has.
"""

from __future__ import annotations

import re
import struct
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ...version import manifest

Version = tuple[int, int]

_LAST_FOR_OLD_RUNTIMES = (1, 20)  # it loads on 14.29, though its compiler is newer
_VERSION_SIGNATURE = struct.pack("<II", 0xFEEF04BD, 0x10000)  # how VS_FIXEDFILEINFO begins


@cache
def clash() -> str:
    """Say why importing onnxruntime is unsafe, with the remedy. Return "" if it is safe."""
    if (runtime := _runtime()) and (spec := find_spec("onnxruntime")) and spec.origin:
        return clash_of(Path(spec.origin).parent, runtime)
    return ""


def clash_of(package: Path, runtime: Version) -> str:
    """Say why the onnxruntime in the folder `package` cannot load on `runtime`, or return "".

    A runtime must be at least as new as the compiler was.
    """
    # From the package itself, since the metadata beside it may be that of a wheel it replaced.
    source = (package / "__init__.py").read_bytes()
    found = re.search(rb"__version__ = \W((\d+)\.(\d+)[\w.]*)", source)
    if found and (int(found[2]), int(found[3])) <= _LAST_FOR_OLD_RUNTIMES:
        return ""
    needed = max(map(_compiler, package.glob("capi/*.pyd")), default=runtime)
    if needed <= runtime:
        return ""
    name = f"onnxruntime {found[1].decode()}" if found else "onnxruntime"
    remedy = "run `pip install onnxruntime==1.20.1`"
    if "wheels" in manifest():
        remedy = "remove the other extension that brought it, or use a newer Blender"
    return (
        f"{name} needs the C++ runtime {needed[0]}.{needed[1]} and this Blender has"
        f" {runtime[0]}.{runtime[1]}; {remedy}."
    )


def _compiler(library: Path) -> Version:
    """Read the version of the linker that made a DLL from its PE header."""
    with library.open("rb") as stream:
        head = stream.read(4096)
    (start,) = struct.unpack_from("<I", head, 0x3C)
    return head[start + 26], head[start + 27]


def _runtime() -> Version | None:
    """Return the version of the C++ runtime that is or would be loaded; None but on Windows."""
    if sys.platform == "win32":
        import ctypes

        path = ctypes.create_unicode_buffer(2**15)
        handle = ctypes.c_void_p(ctypes.WinDLL("msvcp140.dll")._handle)
        ctypes.WinDLL("kernel32").GetModuleFileNameW(handle, path, len(path))
        library = Path(path.value).read_bytes()
        minor, major = struct.unpack_from("<HH", library, library.rindex(_VERSION_SIGNATURE) + 8)
        return major, minor
    return None
