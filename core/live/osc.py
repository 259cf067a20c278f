"""Decoding Open Sound Control 1.0, with the extra types that are in common use."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

from .udp import MalformedError

MAX_DEPTH = 8  # of nested bundles, so that no packet can exhaust the stack
_BUNDLE = b"#bundle\0"
_AT_ONCE = 1  # the time tag that means "immediately"
_CODES = {"i": "i", "f": "f", "d": "d", "h": "q", "t": "Q", "c": "I", "r": "I", "m": "4s"}
_FIXED = {tag: struct.Struct(f">{code}") for tag, code in _CODES.items()}
_CONSTANTS = {"T": True, "F": False, "N": None, "I": float("inf")}


class Message(NamedTuple):
    address: str
    arguments: tuple[Any, ...]
    """The values, with arrays flattened."""
    time: float | None
    """The bundle's time tag in seconds, on the sender's clock."""


def decode(packet: bytes) -> list[Message]:
    """Decode all of a packet's messages, or raise `MalformedError` if any part is broken."""
    try:
        return _element(packet, None, 0)
    except (struct.error, ValueError) as error:
        raise MalformedError(str(error)) from None


def _element(data: bytes, time: float | None, depth: int) -> list[Message]:
    if not data.startswith(_BUNDLE):
        return [_message(data, time)]
    if depth == MAX_DEPTH:
        raise ValueError("bundles are nested too deeply")
    (tag,) = struct.unpack_from(">Q", data, len(_BUNDLE))
    time = tag / 2**32 if tag > _AT_ONCE else time
    messages, at = [], len(_BUNDLE) + 8
    while at < len(data):
        element, at = _blob(data, at)
        messages += _element(element, time, depth + 1)
    return messages


def _message(data: bytes, time: float | None) -> Message:
    address, at = _string(data, 0)
    tags, at = _string(data, at) if at < len(data) else (",", at)  # old senders give no tags
    if not (address.startswith("/") and tags.startswith(",")):
        raise ValueError("not a message")
    arguments: list[Any] = []
    for tag in tags[1:]:
        if fixed := _FIXED.get(tag):
            arguments += fixed.unpack_from(data, at)
            at += fixed.size
        elif tag in "sSb":
            value, at = _blob(data, at) if tag == "b" else _string(data, at)
            arguments.append(value)
        elif tag in _CONSTANTS:
            arguments.append(_CONSTANTS[tag])
        elif tag not in "[]":
            raise ValueError("an unknown type")
    return Message(address, tuple(arguments), time)


def _string(data: bytes, at: int) -> tuple[str, int]:
    end = data.index(0, at)
    return data[at:end].decode("utf-8", "replace"), (end + 4) & ~3


def _blob(data: bytes, at: int) -> tuple[bytes, int]:
    (size,) = struct.unpack_from(">I", data, at)
    end = at + 4 + size
    if end > len(data):
        raise ValueError("cut short")
    return data[at + 4 : end], (end + 3) & ~3
