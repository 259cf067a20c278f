"""Biovision Hierarchy files, in the file's own axes and units."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from typing import TextIO

import numpy as np

from .. import euler, files, limits
from ..arrays import Array
from ..errors import Malformed
from ..skeleton.clip import Clip
from .rates import usual_rate

Channels = tuple[str, ...]
"""One joint's channels in file order, such as `("Zrotation", "Xrotation", "Yrotation")`."""

_CHANNELS = {f"{a}{kind}".lower(): f"{a}{kind}" for a in "XYZ" for kind in ("position", "rotation")}
_MOTION = re.compile(
    r"\bMOTION\s+Frames\s*:?\s*(\S+)\s+Frame[ \t]*Time\s*:?\s*(\S+)[^\n]*\n?", re.IGNORECASE
)
_KEYWORDS = r"OFFSET|CHANNELS|ROOT|JOINT|END[ \t]*SITE"
_STATEMENT = re.compile(
    rf"(?P<word>{_KEYWORDS})\b(?P<rest>.*?)(?=[{{}}\n]|\s(?:OFFSET\s+[-+.\d]|CHANNELS\s+\d|JOINT\s|END\s+SITE)|$)|(?P<brace>[{{}}])|\S+",
    re.IGNORECASE,
)
_LARGEST_VALUE = 1e9  # file units or degrees; anything larger is damage


@dataclass(frozen=True)
class Bvh:
    """A BVH file's clip, and each joint's channels."""

    clip: Clip
    channels: tuple[Channels, ...]


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Array = field(default_factory=lambda: np.zeros(3))
    channels: Channels = ()
    tip: Array | None = None


def read_bvh(path: files.StrPath) -> Bvh:
    file = files.readable(path)
    with file.open("rb") as stream:
        # A header that claims too much is refused before the rest is read.
        claim = _MOTION.search(files.decode(stream.read(2**20)))
    if claim and claim[1].isdecimal() and len(claim[1]) < 99:
        limits.check_frames(f"'{file.name}'", int(claim[1]))
    return parse_bvh(files.decode(file.read_bytes()), file.name)


def parse_bvh(text: str, name: str) -> Bvh:
    try:
        return _parse(text, f"'{name}'")
    except Malformed as error:
        raise error.of(name) from None


def _parse(text: str, what: str) -> Bvh:
    start = re.search(r"\bHIERARCHY\b", text[:4096], re.IGNORECASE)
    if start is None:
        raise Malformed("is not a BVH file, as it does not start with HIERARCHY")
    motion = _MOTION.search(text, start.end())
    if motion is None:
        raise Malformed("is cut off or damaged: it has no MOTION, Frames and Frame Time lines")
    joints = _parse_hierarchy(text, start.end(), motion.start(), what)
    declared, frame_time = _number(motion[1], "Frames"), _number(motion[2], "Frame Time")
    limits.check_frames(what, declared)
    if not 1e-5 <= frame_time <= 10:
        raise Malformed(f"has an impossible Frame Time of {motion[2]}")
    width = sum(len(joint.channels) for joint in joints)
    values = _parse_values(text[motion.end() :], width, text.count("\n", 0, motion.end()) + 1, what)
    if len(values) < declared:
        raise Malformed(f"is cut off: it holds {len(values):,} of its {declared:,.0f} frames")
    limits.check_duration(what, len(values) * frame_time)
    warning = f"{what} declares {declared:,.0f} frames but holds {len(values):,}; all were read."
    warnings = (warning,) if len(values) > declared else ()
    clip = _to_clip(joints, values, usual_rate(1 / frame_time), warnings)
    return Bvh(clip, tuple(joint.channels for joint in joints))


def _parse_hierarchy(text: str, start: int, end: int, what: str) -> list[_Joint]:
    joints: list[_Joint] = []
    open_blocks: list[int | None] = []  # None is an End Site
    opening: int | None = None
    for match in _STATEMENT.finditer(text, start, end):
        word = (match["word"] or match["brace"] or "").upper()[:3]
        rest = (match["rest"] or "").split()
        in_site = bool(open_blocks) and open_blocks[-1] is None
        current = next((block for block in reversed(open_blocks) if block is not None), -1)
        if word in ("ROO", "JOI") and not in_site:
            opening = len(joints)
            joints.append(_Joint(" ".join(rest).strip('"') or "Joint", current))
            limits.check_bones(what, len(joints))
        elif word == "END" and current >= 0:
            opening = None
        elif word == "{" and joints and (opening is not None or current >= 0):
            open_blocks.append(opening)
            opening = None
        elif word == "}" and open_blocks:
            open_blocks.pop()
        elif word == "OFF" and current >= 0 and len(rest) == 3:
            offset = np.array([_number(value, "OFFSET") for value in rest])
            setattr(joints[current], "tip" if in_site else "offset", offset)
        elif word == "CHA" and current >= 0 and (channels := _channels(rest)) is not None:
            joints[current].channels = channels
        else:
            line = text.count("\n", 0, match.start()) + 1
            raise Malformed(f"is damaged at line {line}, where it has '{match[0].strip()[:120]}'")
    if open_blocks or not joints:
        raise Malformed("is damaged: its hierarchy has no joints, or lacks a closing brace")
    return joints


def _channels(words: list[str]) -> Channels | None:
    channels = tuple(_CHANNELS.get(word.lower(), "") for word in words[1:])
    is_sound = words[:1] == [str(len(set(channels)))] == [str(len(channels))] and all(channels)
    return channels if is_sound else None


def _number(word: str, label: str) -> float:
    try:
        value = float(_plain_numbers(word))
    except ValueError:
        value = math.nan
    if not abs(value) < _LARGEST_VALUE * 1e9:
        raise Malformed(f"has '{word[:30]}' where {label} needs a number")
    return value


def _plain_numbers(text: str) -> str:
    """Replace decimal commas, which exporters that follow the system's language write."""
    return text.replace(",", " " if "." in text else ".").replace("\u2212", "-")


def _parse_values(text: str, width: int, first_line: int, what: str) -> Array:
    lines = _plain_numbers(text).split("\n")
    rows = [line for line in lines if line and not line.isspace()]
    limits.check_frames(what, len(rows))
    if not rows or not width:
        raise Malformed("is cut off: it holds no frames")
    try:
        values = np.loadtxt(rows, ndmin=2, comments=None)
        if values.shape[1] == width and np.abs(values).max() < _LARGEST_VALUE:
            return values
    except ValueError:
        pass
    for number, line in enumerate(lines, first_line):
        words = line.split()
        if words and len(words) != width:
            state = "cut off" if line is rows[-1] and len(words) < width else "damaged"
            raise Malformed(f"is {state}: line {number} has {len(words)} values, not {width}")
        for word in words:
            if abs(_number(word, f"line {number}")) >= _LARGEST_VALUE:
                raise Malformed(f"has the impossible value {word[:30]} in line {number}")
    raise Malformed("is damaged: its frames are not plain numbers")


def _to_clip(joints: list[_Joint], values: Array, rate: float, warnings: tuple[str, ...]) -> Clip:
    names = _unique_names([joint.name for joint in joints])
    rotations = np.empty((len(values), len(joints), 4))
    positions, tips = {}, {}
    columns = iter(values.T)
    for index, (name, joint) in enumerate(zip(names, joints, strict=True)):
        own = {channel: next(columns) for channel in joint.channels}
        order = _rotation_order(joint.channels)
        angles = np.array([own[f"{axis}rotation"] for axis in order]).reshape(-1, len(values))
        rotations[:, index] = euler.to_rotations(np.radians(angles.T), order)
        if len(order) < len(own):
            positions[name] = np.tile(joint.offset, (len(values), 1))
            for column, axis in enumerate("XYZ"):
                positions[name][:, column] = own.get(f"{axis}position", joint.offset[column])
        if joint.tip is not None:
            tips[name] = joint.tip
    parents = tuple(joint.parent for joint in joints)
    offsets = np.array([joint.offset for joint in joints])
    return Clip(names, parents, offsets, tips, rate, rotations, positions, warnings)


def _rotation_order(channels: Channels) -> str:
    return "".join(channel[0] for channel in channels if channel.endswith("rotation"))


def _unique_names(names: list[str]) -> tuple[str, ...]:
    taken: dict[str, None] = {}
    for index, name in enumerate(names):
        while name in taken:
            name = f"{name}.{index:03}"
        taken[name] = None
    return tuple(taken)


def write_bvh(stream: TextIO, clip: Clip, channels: dict[str, Channels]) -> None:
    """Write a clip. Joints keep the rotation order that they have in `channels`, or get ZXY."""
    children: dict[int, list[int]] = {}
    for joint, parent in enumerate(clip.parents):
        children.setdefault(parent, []).append(joint)
    columns: list[Array] = []
    stream.write("HIERARCHY\n")
    pending: list[tuple[int | None, str]] = [(root, "") for root in reversed(children[-1])]
    while pending:
        joint_or_end, indent = pending.pop()
        if joint_or_end is None:
            stream.write(f"{indent}}}\n")
            continue
        joint, name = joint_or_end, clip.names[joint_or_end]
        own = _joint_columns(clip, joint, channels.get(name, ()))
        columns += own.values()
        word = re.sub(r"[\s{}]", "_", name)
        stream.write(f"{indent}{'JOINT' if indent else 'ROOT'} {word}\n{indent}{{\n")
        stream.write(f"{indent}\t{_offset(clip.offsets[joint])}\n")
        stream.write(f"{indent}\tCHANNELS {len(own)} {' '.join(own)}\n")
        if joint not in children:
            tip = _offset(clip.tips.get(name, np.zeros(3)))
            stream.write(f"{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\t{tip}\n{indent}\t}}\n")
        pending.append((None, indent))
        pending += [(child, indent + "\t") for child in reversed(children.get(joint, []))]
    stream.write(f"MOTION\nFrames: {len(clip)}\nFrame Time: {1 / clip.rate:.8f}\n")
    np.savetxt(stream, np.column_stack(columns), fmt="%.5f")


def _joint_columns(clip: Clip, joint: int, known: Channels) -> dict[str, Array]:
    """Return a joint's values by channel. `known` are the channels that it was read with."""
    order, translation = _rotation_order(known), clip.positions.get(clip.names[joint])
    if translation is None and (clip.parents[joint] < 0 or len(order) < len(known)):
        translation = np.tile(clip.offsets[joint], (len(clip), 1))
    columns: dict[str, Array] = {}
    if translation is not None:
        columns = {f"{axis}position": translation[:, i] for i, axis in enumerate("XYZ")}
    order = order if len(order) == 3 else "ZXY"
    angles = np.degrees(euler.of_rotations(clip.rotations[:, joint], order))
    return columns | {f"{axis}rotation": angles[:, i] for i, axis in enumerate(order)}


def _offset(vector: Array) -> str:
    return "OFFSET " + " ".join(f"{value:.6f}" for value in vector)
