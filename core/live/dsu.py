"""The client's side of DSU (cemuhook), by which servers share Wiimotes and gamepads."""

from __future__ import annotations

import struct
import zlib
from typing import NamedTuple

from .udp import MalformedError

PORT = 26760  # the protocol's usual one
RENEWAL_SECONDS = 1.0  # servers forget a client that has been silent for about five
SLOTS = 4  # controllers that a server can share

_HEADER = struct.Struct("<4sHHII")
_PROTOCOL = 1001
_SLOT_INFORMATION, _DATA = 0x100001, 0x100002
_REPORT = struct.Struct("<BB10xI32xQ3f12x")
_CONNECTED = 2


class Report(NamedTuple):
    """One controller's reading."""

    slot: int
    counter: int
    time: float
    """The time in seconds, on the server's clock."""
    acceleration: tuple[float, float, float]
    """The acceleration in g: x is to the left, y down and z forward."""


def requests(client: int) -> list[bytes]:
    """Make the packets that subscribe to every slot's data.

    Some servers send none until they are asked about the slots, so the first packet does that.
    """
    slots = struct.pack("<Ii", _SLOT_INFORMATION, SLOTS) + bytes(range(SLOTS))
    return [_packet(client, slots), _packet(client, struct.pack("<I8x", _DATA))]


def decode(packet: bytes) -> Report | None:
    """Decode a server's packet. A valid one that holds no controller's data gives None."""
    try:
        magic, protocol, length, checksum, _ = _HEADER.unpack_from(packet)
        packet = packet[: _HEADER.size + length]
        if (magic, protocol, len(packet)) != (b"DSUS", _PROTOCOL, _HEADER.size + length):
            raise MalformedError("not a server's packet")
        if checksum != zlib.crc32(packet[:8] + bytes(4) + packet[12:]):
            raise MalformedError("a wrong checksum")
        if struct.unpack_from("<I", packet, _HEADER.size) != (_DATA,):
            return None
        slot, state, counter, microseconds, x, y, z = _REPORT.unpack_from(packet, _HEADER.size + 4)
    except struct.error as error:
        raise MalformedError(str(error)) from None
    if slot >= SLOTS:
        raise MalformedError("no such slot")
    return Report(slot, counter, microseconds / 1e6, (x, y, z)) if state == _CONNECTED else None


def _packet(client: int, body: bytes) -> bytes:
    checksum = zlib.crc32(_HEADER.pack(b"DSUC", _PROTOCOL, len(body), 0, client) + body)
    return _HEADER.pack(b"DSUC", _PROTOCOL, len(body), checksum, client) + body
