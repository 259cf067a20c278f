"""A C3D file's header and parameters, checked against its length before any native code runs."""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from .. import files, limits
from ..arrays import Array
from ..errors import Malformed, WindedError
from .rates import usual_rate

BLOCK = 512
INTEL, DEC, MIPS = 84, 85, 86
KEY = 80
"""The second byte of every C3D file."""
POSE_WORDS = 17
"""The floats in one pose of a segment."""

_WORD_MAX = 0xFFFF
_LARGEST_PARAMETER_BYTES = 16 * 2**20  # no more of a file is read to find its parameters
_MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


@dataclass(frozen=True)
class Parameters:
    """A file's parameters, by `GROUP:NAME`. One that is absent, or of another kind, is empty."""

    values: dict[str, Array | list[str]]

    def texts(self, name: str) -> list[str]:
        return [text for part in self._parts(name) if isinstance(part, list) for text in part]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def numbers(self, name: str) -> Array:
        parts = [part.ravel() for part in self._parts(name) if not isinstance(part, list)]
        return np.concatenate([np.zeros(0), *parts])

    def entry(self, name: str, index: int, size: int) -> Array:
        """Read the first `size` numbers of one entry in a table, whose entries may be padded."""
        table = self.values.get(name)
        if isinstance(table, np.ndarray) and table.ndim == 2 and table.shape[1] >= size:
            return table[index : index + 1].ravel()[:size]
        return self.numbers(name)[index * size :][:size]

    def number(self, name: str, default: float = 0.0) -> float:
        return next((float(n) for n in self.numbers(name)[:1] if math.isfinite(n)), default)

    def whole(self, name: str) -> int:
        """Read a count, which writers let overflow its signed 16 bits."""
        value = int(self.number(name))
        return value & _WORD_MAX if value < 0 else value

    def _parts(self, name: str) -> list[Array | list[str]]:
        """List a parameter's parts: after 255 entries, `LABELS` goes on in `LABELS2` and so on."""
        names = (name + (str(part) if part > 1 else "") for part in count(1))
        return [self.values[part] for part in takewhile(self.values.__contains__, names)]


@dataclass(frozen=True)
class C3dLayout:
    """A C3D file's parameters, and the place, size and number format of its frames."""

    file: Path
    parameters: Parameters
    processor: int
    scale: float
    """The scale of integer points. It is negative if the file holds floats."""
    rate: float
    points: int
    channels: int
    samples: int
    """The number of samples of each analog channel in one frame."""
    start: int
    """The byte at which the frames begin."""
    frames: int
    warnings: tuple[str, ...]
    segments: int = 0
    """The number of segments whose poses follow the frames."""
    segment_samples: int = 1
    """The number of poses of each segment in one frame."""

    def numbers(self, words: Array) -> Array:
        """Decode stored words as a flat array of numbers, before any scale."""
        data = words.tobytes()
        return floats(data, self.processor) if self.scale < 0 else np.frombuffer(data, "<i2") * 1.0

    def marker_labels(self) -> dict[int, str]:
        """Map columns to labels, without the angles and forces that are stored as points."""
        texts = self.parameters.texts
        groups = {*_MODEL_OUTPUTS, *map(str.upper, texts("POINT:TYPE_GROUPS"))}
        # Modelled markers are places on the body, and may stand in for real ones.
        kinds = [group for group in groups if "MARKER" not in group]
        outputs = {label for kind in kinds for label in texts(f"POINT:{kind}")}
        labels = enumerate(texts("POINT:LABELS")[: self.points])
        return {column: label for column, label in labels if label and label not in outputs}


def read_layout(path: files.StrPath) -> C3dLayout:
    file = files.readable(path)
    with file.open("rb") as stream:
        head = stream.read(_LARGEST_PARAMETER_BYTES)
    try:
        return _layout(file, head, file.stat().st_size)
    except Malformed as error:
        raise error.of(file.name) from None


def _layout(file: Path, head: bytes, size: int) -> C3dLayout:
    what = f"'{file.name}'"
    processor = _processor(head, what)
    points, analogs, first, last, _, _, block, samples = struct.unpack_from("<5HI2H", head, 2)
    parameters = _parameters(head, processor)
    scale, rate = floats(head[12:16] + head[20:24], processor).tolist()
    scale = parameters.number("POINT:SCALE") or scale
    rate = parameters.number("POINT:RATE") or rate or parameters.number("ROTATION:RATE")
    segments = parameters.whole("ROTATION:USED")
    start = ((block or parameters.whole("POINT:DATA_START")) - 1) * BLOCK
    channels = parameters.whole("ANALOG:USED") or analogs // max(samples, 1)
    if not points and not segments:
        raise WindedError(f"{what} holds no markers; export it with its labelled trajectories.")
    if (used := parameters.whole("POINT:USED")) not in (0, points):
        raise Malformed(f"is damaged: it declares both {points:,} and {used:,} points")
    if analogs and (not channels or analogs % channels):
        raise Malformed(f"is damaged: {analogs:,} analog values do not fill {channels} channels")
    if not 0.1 <= rate <= 1e5:
        raise Malformed(f"has an impossible rate of {rate:g} Hz")
    if not points and not analogs:
        scale, start = -1.0, head[0] * BLOCK  # neither is used, so writers leave anything there
    if not (scale < 0 or 1e-12 < scale < 1e12) or start < head[0] * BLOCK:
        raise Malformed("is damaged: its scale or the start of its frames is impossible")
    frame_bytes = (4 * points + analogs) * (4 if scale < 0 else 2)
    ratio = parameters.whole("ROTATION:RATIO") or round(parameters.number("ROTATION:RATE") / rate)
    ratio = max(ratio, 1)
    if frame_bytes:
        held = max(size - start, 0) // frame_bytes
    else:
        poses_start = max((parameters.whole("ROTATION:DATA_START") - 1) * BLOCK, start)
        held = max(size - poses_start, 0) // (4 * POSE_WORDS * segments * ratio)
    frames = _frame_count(parameters, first, last, held)
    limits.check_frames(what, frames)
    limits.check_duration(what, frames / rate)
    if not 0 < frames <= held:
        raise Malformed(f"is cut off: it holds {held:,} of its {frames:,} frames")
    # The last block is padded, and segment rotations follow the frames.
    has_more = (held - frames) * frame_bytes > 2 * BLOCK and not segments
    warning = f"{what} has room for {held:,} frames, but only the {frames:,} it declares were read."
    return C3dLayout(
        file,
        parameters,
        processor,
        scale,
        usual_rate(rate),
        points,
        channels if analogs else 0,
        analogs // max(channels, 1),
        start,
        frames,
        (warning,) if has_more else (),
        segments,
        ratio,
    )


def _processor(head: bytes, what: str) -> int:
    if len(head) < 2 or head[1] != KEY or head[0] < 2:
        raise Malformed("is not a C3D file, as it does not start with a C3D header")
    if len(head) < head[0] * BLOCK:
        raise Malformed("is cut off: it ends before its parameters")
    processor = head[(head[0] - 1) * BLOCK + 3] or INTEL
    if processor == MIPS:
        raise WindedError(
            f"{what} is in the MIPS (SGI, big-endian) form of C3D, which ezc3d cannot read; save it"
            " again in the Intel (PC) form."
        )
    if processor not in (INTEL, DEC):
        raise Malformed(f"is damaged: it names the unknown processor type {processor}")
    return processor


def _frame_count(parameters: Parameters, first: int, last: int, held: int) -> int:
    """Work out the number of frames, which each maker extends beyond 16 bits in its own way."""
    ends = [parameters.numbers(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END")]
    counts = [parameters.whole("POINT:FRAMES"), parameters.whole("POINT:LONG_FRAMES")]
    if all(len(words) == 2 and np.isfinite(words).all() for words in ends):
        start, end = (int(low) % 2**16 + int(high) * 2**16 for low, high in ends)
        counts.append(end - start + 1)
    declared = (last - first) % 2**16 + 1
    if last == _WORD_MAX:
        return max(counts) if max(counts) > _WORD_MAX - first + 1 else max(held, declared)
    if wrapped := [frames for frames in counts if frames > declared == frames % 2**16]:
        return wrapped[0]
    # Writers that count from zero can be one frame over.
    return declared - 1 if counts[0] == declared - 1 > 0 else declared


def _parameters(head: bytes, processor: int) -> Parameters:
    groups: dict[int, str] = {}
    found: list[tuple[int, str, Array | list[str]]] = []
    at = (head[0] - 1) * BLOCK + 4
    frames_at = (struct.unpack_from("<H", head, 16)[0] - 1) * BLOCK
    end = frames_at if frames_at > at else at - 4 + head[at - 2] * BLOCK
    if len(head) < min(end, _LARGEST_PARAMETER_BYTES):
        raise Malformed("is cut off: it ends within its parameters")
    section = memoryview(head)[:end]
    try:
        while at + 2 <= end and all(record := struct.unpack_from("bb", section, at)):
            link, group = at + 2 + abs(record[0]), record[1]
            name = _text(bytes(section[at + 2 : link])).upper()
            (step,) = struct.unpack_from("<H", section, link)
            if group < 0:
                groups[-group] = name
            else:
                stop = link + step if step else end
                found.append((group, name, _value(section[link + 2 : stop], processor)))
            at = link + step if step else end
    except (struct.error, ValueError):
        # Some writers leave rubbish after their last parameter.
        if not any((groups.get(group), name) == ("POINT", "LABELS") for group, name, _ in found):
            raise Malformed(f"is damaged at byte {at:,}, in its parameters") from None
    return Parameters({f"{groups.get(group)}:{name}": value for group, name, value in found})


def _value(record: memoryview, processor: int) -> Array | list[str]:
    kind, rank = struct.unpack_from("bB", record)
    shape = struct.unpack_from(f"{rank}B", record, 2)
    size = abs(kind) * math.prod(shape)
    if kind not in (-1, 1, 2, 4) or 2 + rank + size > len(record):
        raise ValueError("The value overruns its record")
    data = bytes(record[2 + rank : 2 + rank + size])
    if kind == -1:
        width = max(shape[0], 1) if shape else 1
        return [_text(data[at : at + width]) for at in range(0, size, width)]
    numbers = floats(data, processor) if kind == 4 else np.frombuffer(data, f"<i{kind}") * 1.0
    return numbers.reshape(shape[::-1])


def _text(data: bytes) -> str:
    return files.decode(data.partition(b"\0")[0]).strip()


def floats(data: bytes, processor: int) -> Array:
    """Decode floats. DEC's is an IEEE float of four times the value, with its words exchanged."""
    words = np.frombuffer(data, "<u2").reshape(-1, 2)
    ordered = np.ascontiguousarray(words[:, ::-1] if processor == DEC else words)
    with np.errstate(invalid="ignore"):
        return ordered.view("<f4")[:, 0].astype(float) / (4 if processor == DEC else 1)
