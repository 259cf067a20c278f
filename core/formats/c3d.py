"""The frames of a C3D file, decoded by ezc3d, in the file's own axes and units.

ezc3d trusts every size that it reads, so it never sees the user's file. It gets short copies of the
wanted columns, under a header written here. That also gets round its trouble with accented paths,
with text that is not UTF-8 and with more than 65,535 frames.
"""

from __future__ import annotations

import os
import struct
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import WindedError
from ..libraries import loading
from .c3d_layout import BLOCK, DEC, KEY, C3dLayout
from .marker_files import LARGEST_VALUE, MarkerFile, with_gaps

_PIECE_FRAMES = 30_000  # a copy's frame count must fit a signed 16-bit word
_PIECE_WORDS = 2**20  # bounds the memory that one copy takes
_PIECE_POINTS = 255  # the most entries that one C3D parameter holds


def markers_of(layout: C3dLayout) -> MarkerFile:
    return MarkerFile(
        layout.file.name,
        layout.rate,
        layout.marker_labels(),
        partial(read_points, layout),
        layout.parameters.text("POINT:UNITS"),
        layout.parameters.text("POINT:Y_SCREEN"),
        layout.warnings,
    )


def read_points(layout: C3dLayout, columns: Sequence[int]) -> Array:
    """Read markers as `(frames, columns, 3)`, with NaN wherever one was not seen."""
    parts = [np.zeros((layout.frames, 0, 3))]
    for at in range(0, len(columns), _PIECE_POINTS):
        words = 4 * np.array(columns[at : at + _PIECE_POINTS])[:, None] + np.arange(4)
        pieces = (frames[:, words] for frames in _pieces(layout))
        parts.append(_decode(layout, pieces))
    return with_gaps(np.concatenate(parts, axis=1))


def read_channels(layout: C3dLayout, channels: Sequence[int]) -> Array:
    """Read analog channels as `(samples, channels)`, in the units of `ANALOG:UNITS`.

    A value that is not a number becomes zero.
    """
    chosen, parameters = list(channels), layout.parameters
    words = 4 * layout.points + layout.channels * np.arange(layout.samples)[:, None] + chosen
    stored = np.concatenate([frames[:, words.ravel()] for frames in _pieces(layout)])
    values = layout.numbers(stored).reshape(-1, len(chosen))

    def setting(name: str, default: float) -> Array:
        return np.append(parameters.numbers(name), np.full(layout.channels, default))[chosen]

    offsets = setting("ANALOG:OFFSET", 0.0)
    with np.errstate(all="ignore"):
        if parameters.text("ANALOG:FORMAT").upper() == "UNSIGNED":
            offsets %= 2**16
            values = values if layout.scale < 0 else values % 2**16
        gains = setting("ANALOG:SCALE", 1.0) * parameters.number("ANALOG:GEN_SCALE", 1.0)
        values = (values - offsets) * gains
    return np.where(np.abs(values) < LARGEST_VALUE, values, 0.0)


def _pieces(layout: C3dLayout) -> Iterator[Array]:
    """Yield the stored words in pieces, each `(frames, words)`."""
    kind = np.dtype("<u4" if layout.scale < 0 else "<u2")
    width = 4 * layout.points + layout.channels * layout.samples
    step = min(_PIECE_FRAMES, _PIECE_WORDS // width)
    with layout.file.open("rb") as stream:
        stream.seek(layout.start)
        for first in range(0, layout.frames, step):
            size = min(step, layout.frames - first) * width * kind.itemsize
            if len(data := stream.read(size)) < size:
                raise WindedError(f"'{layout.file.name}' changed while it was read; try again.")
            yield np.frombuffer(data, kind).reshape(-1, width)


def _decode(layout: C3dLayout, pieces: Iterator[Array]) -> Array:
    with loading("ezc3d, which reads C3D files,"):
        import ezc3d
    parts = []
    try:
        with tempfile.TemporaryDirectory(prefix="winded-", dir=_ascii_temp_folder()) as folder:
            copy = Path(folder, "piece.c3d")
            for piece in pieces:
                header = _points_header(layout, *piece.shape[:2])
                copy.write_bytes(header + piece.tobytes() + bytes(BLOCK))
                parts.append(ezc3d.c3d(str(copy))["data"]["points"][:3].T)
    except (OSError, RuntimeError, ValueError) as error:
        raise WindedError(
            f"'{layout.file.name}' cannot be decoded ({error}); check that the temporary folder"
            " has room, or export the file again."
        ) from error
    return np.concatenate(parts)


def _ascii_temp_folder() -> str | None:
    """Find a scratch folder with an ASCII path. Windows's usual one holds the user's name."""
    folders = (tempfile.gettempdir(), os.environ.get("PUBLIC"), os.environ.get("PROGRAMDATA"))
    return next((f for f in folders if f and f.isascii() and os.access(f, os.W_OK)), None)


def _points_header(layout: C3dLayout, frames: int, points: int) -> bytes:
    """Build the header and the one parameter block of a file that holds nothing but points."""

    def real(value: float) -> bytes:
        packed = struct.pack("<f", value * (4 if layout.processor == DEC else 1))
        return packed[2:] + packed[:2] if layout.processor == DEC else packed

    def record(group: int, name: str, body: bytes) -> bytes:
        link = struct.pack("<H", len(body) + 3)
        return struct.pack("bb", len(name), group) + name.encode() + link + body + b"\0"

    scale, rate = real(max(layout.scale, 0.0) or -1.0), real(100.0)
    header = struct.pack("<2B5H4s2H4s", 2, KEY, points, 0, 1, frames, 0, scale, 3, 0, rate)
    parameters = [bytes([1, KEY, 1, layout.processor]), record(-1, "POINT", b"")]
    for name, count in (("USED", points), ("FRAMES", frames), ("DATA_START", 3)):
        parameters.append(record(1, name, struct.pack("<2BH", 2, 0, count)))
    parameters += [record(1, "SCALE", b"\4\0" + scale), record(1, "RATE", b"\4\0" + rate)]
    return header.ljust(BLOCK, b"\0") + b"".join(parameters).ljust(BLOCK, b"\0")
