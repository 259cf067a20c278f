"""A UDP port that is polled: it never blocks, and no traffic can make a poll slow."""

from __future__ import annotations

import errno
import ipaddress
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ..errors import WindedError

LOOPBACK = "127.0.0.1"
MAX_PACKET_BYTES = 16 * 1024  # bounds the time that one packet takes to decode
MAX_SENDERS = 16  # queues, to bound memory; further senders share the last
MAX_WAITING = 256  # packets of one sender; a flood pushes its oldest out

_MOST_READS = 2048  # packets in one poll, so that it ends however many come
_READING_SECONDS = 0.003  # of one poll, so that Blender stays responsive
_HANDLING_SECONDS = 0.005  # of one poll, likewise
_LONGEST_WAIT = 1.0  # seconds in a queue, after which a packet is too stale to use
_SYSTEM_BUFFER_BYTES = 1024**2  # holds what arrives between two polls

Address = tuple[str, int]
_Ip = ipaddress.IPv4Address | ipaddress.IPv6Address


class MalformedError(Exception):
    """A packet that breaks its protocol. It is counted, and never shown to the user."""


@dataclass
class Counts:
    """Counts of packets. Those received include the ones that were then dropped."""

    received: int = 0
    malformed: int = 0
    late: int = 0
    flooded: int = 0


def is_loopback(host: str) -> bool:
    """Tell whether traffic with `host` stays within this computer."""
    return _numeric(host).is_loopback


class Endpoint:
    """A socket that listens at `host` and `port`, or with `is_client` hears that server alone."""

    def __init__(self, host: str = LOOPBACK, port: int = 0, *, is_client: bool = False) -> None:
        address = _numeric(host)
        if not is_client <= port <= 65535:
            raise WindedError(f"There is no port {port}; choose one from 1024 to 65535.")
        if is_client and address.is_unspecified:
            raise WindedError(f"'{host}' names no server; give its address, such as {LOOPBACK}.")
        self.counts = Counts()
        self._waiting: dict[Address, deque[tuple[float, bytes]]] = {}
        try:
            self._socket = _open(address, port, is_client)
        except OSError as error:
            raise WindedError(_explain(error, host, port)) from error
        self.port: int = port or self._socket.getsockname()[1]

    def poll(self) -> Iterator[bytes]:
        """Yield the packets that there is time for, counting the caller's time over each.

        Senders take turns, so one that floods loses only its own packets.
        """
        self._read()
        start = time.perf_counter()
        while self._waiting and time.perf_counter() - start < _HANDLING_SECONDS:
            sender = next(iter(self._waiting))
            queue = self._waiting.pop(sender)
            arrival, packet = queue.popleft()
            if queue:
                self._waiting[sender] = queue
            if start - arrival > _LONGEST_WAIT:
                self.counts.flooded += 1
            else:
                yield packet

    def send(self, packet: bytes) -> None:
        with suppress(OSError):  # the server may start later
            self._socket.send(packet)

    def close(self) -> None:
        self._socket.close()
        self._waiting.clear()

    def _read(self) -> None:
        start = time.perf_counter()
        for _ in range(_MOST_READS):
            try:
                packet, sender = self._socket.recvfrom(65536)
            except ConnectionError:  # an earlier packet of ours found nobody listening
                continue
            except OSError:
                return
            self._keep(packet, sender, start)
            if time.perf_counter() - start > _READING_SECONDS:
                return

    def _keep(self, packet: bytes, sender: Address, arrival: float) -> None:
        self.counts.received += 1
        if len(packet) > MAX_PACKET_BYTES:
            self.counts.malformed += 1
            return
        if sender not in self._waiting and len(self._waiting) == MAX_SENDERS:
            sender = next(reversed(self._waiting))  # some senders take a new port for each packet
        queue = self._waiting.setdefault(sender, deque(maxlen=MAX_WAITING))
        self.counts.flooded += len(queue) == MAX_WAITING
        queue.append((arrival, packet))


def _numeric(host: str) -> _Ip:
    """Parse a numeric address. Names are refused, since looking one up could block for seconds."""
    name = host.strip().lower()
    try:
        return ipaddress.ip_address(LOOPBACK if name in ("", "localhost") else name)
    except ValueError:
        raise WindedError(
            f"'{host}' is not a numeric address; give one such as 192.168.1.20, or localhost."
        ) from None


def _open(address: _Ip, port: int, is_client: bool) -> socket.socket:
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    opened = socket.socket(family, socket.SOCK_DGRAM)
    try:
        opened.setblocking(False)
        with suppress(OSError):
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _SYSTEM_BUFFER_BYTES)
        (opened.connect if is_client else opened.bind)((str(address), port))
    except OSError:
        opened.close()
        raise
    return opened


def _explain(error: OSError, host: str, port: int) -> str:
    if error.errno == errno.EADDRINUSE:
        return f"Port {port} is in use; close the program that has it, or choose another port."
    if error.errno == errno.EADDRNOTAVAIL:
        return f"{host} is not this computer's address; give its own, or 0.0.0.0 for any."
    return f"Port {port} at {host} cannot be opened ({error.strerror}); check both."
