"""A zip of one JSON header and raw arrays, which is read without trusting any of it."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array
from ..errors import WindedError

Layout = dict[str, tuple[str, tuple[Any, ...]]]
"""Each array's type and shape. A size that is a word is looked up in the counts."""

_LARGEST_HEADER_BYTES = 16 * 2**20  # as for any JSON file; a zip can claim far more
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
)


class _Unsound(ValueError):
    """Damage that can be named to the user."""


def require(condition: object, problem: str) -> None:
    """Report the archive as damaged, naming the `problem`, unless the condition holds."""
    if not condition:
        raise _Unsound(problem)


def pack(title: str, head: dict[str, Any], layout: Layout, values: Mapping[str, Any]) -> bytes:
    """Pack a JSON header named `title` and the arrays of `layout` into a zip.

    It has no dates, so the same content gives the same bytes. Such arrays barely compress, so they
    are only stored.
    """
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        text = json.dumps(head, default=lambda number: number.item())
        archive.writestr(zipfile.ZipInfo(title), text.encode())
        for key, (kind, _) in layout.items():
            archive.writestr(zipfile.ZipInfo(key), np.asarray(values[key], kind).tobytes())
    return stream.getvalue()


@contextmanager
def opened(content: bytes, name: str, kind: str, remake: str) -> Iterator[zipfile.ZipFile]:
    """Open an archive, and report whatever goes wrong within as damage to the file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield archive
    except _DAMAGE as error:
        problem = f" ({error})" if isinstance(error, _Unsound) else ""
        raise WindedError(
            f"{name} is damaged, or is not {kind}{problem}; copy or {remake} it again."
        ) from None


def header(archive: zipfile.ZipFile, title: str, kind: str, version: int, name: str) -> Any:
    """Read the JSON header, and check its format and its version."""
    head = json.loads(_member(archive, title, _LARGEST_HEADER_BYTES))
    require(head["format"] == kind, "it is of another format")
    if head["version"] > version:
        raise WindedError(f"{name} was made by a newer Winded; update Winded.")
    return head


def arrays(
    archive: zipfile.ZipFile, layout: Layout, counts: dict[Any, Any], name: str
) -> dict[str, Array]:
    """Read the arrays of `layout`, and check their sizes and their ranges."""
    require(all(type(n) is int and n >= 0 for n in counts.values()), "a count is wrong")
    shapes: dict[str, list[Any]] = {
        key: [counts.get(n, n) for n in shape] for key, (_, shape) in layout.items()
    }
    sizes = {key: prod(shapes[key]) * np.dtype(kind).itemsize for key, (kind, _) in layout.items()}
    if sum(sizes.values()) > limits.MAX_FILE_BYTES:
        raise WindedError(
            f"{name} is over the limit of {limits.MAX_FILE_BYTES // 2**30} GB; use fewer clips."
        )
    found = {}
    for key, (kind, _) in layout.items():
        found[key] = np.frombuffer(_member(archive, key, sizes[key]), kind).reshape(shapes[key])
        require((abs(found[key]) < 1e9).all(), f"its {key} are out of range")
    return found


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    require(archive.getinfo(name).file_size <= most, f"its {name} is too large")
    with archive.open(name) as stream:
        return stream.read(most + 1)
