"""Stand-ins for phones and Wiimotes, which replay a recording over loopback.

    with OscSender(receiver.port) as sender:    # or DsuServer(), whose port the receiver asks
        sender.replay(recording, rate)          # in real time, on a thread
        ...
        sender.wait()

Nothing here uses Winded's code: OSC is encoded by python-osc, and DSU from its description.
"""

import socket
import struct
import threading
import time
import zlib

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

LIMBS = ("left_arm", "right_arm", "left_leg", "right_leg")
G = 9.80665


def message(address, *arguments):
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(argument)
    return builder.build()


def bundle(*contents, at=IMMEDIATELY):
    builder = OscBundleBuilder(at)
    for content in contents:
        builder.add_content(content)
    return builder.build()


def zig_sim(device, acceleration, at=IMMEDIATELY):
    """Encode an acceleration as an iPhone sends it: in g, negated, and with gravity apart."""
    total = -np.asarray(acceleration, float) / G
    gravity = total / max(np.linalg.norm(total), 1e-9)
    return bundle(
        message(f"/ZIGSIM/{device}/accel", *(total - gravity).tolist()),
        message(f"/ZIGSIM/{device}/gravity", *gravity.tolist()),
        at=at,
    )


def dsu_packet(body, magic=b"DSUS"):
    packet = bytearray(magic + struct.pack("<HHII", 1001, len(body), 0, 7) + body)
    packet[8:12] = struct.pack("<I", zlib.crc32(packet))
    return bytes(packet)


def dsu_report(slot, counter, seconds, acceleration):
    left, back, up = np.asarray(acceleration) / G
    packet = bytearray(100)
    struct.pack_into("<I4B", packet, 16, 0x100002, slot, 2, 2, 2)
    struct.pack_into("<BI", packet, 31, 1, counter)
    struct.pack_into("<Q3f", packet, 68, round(seconds * 1e6), left, -up, -back)
    return dsu_packet(bytes(packet[16:]))


class _Sender:
    def __init__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self._thread, self._stop = None, threading.Event()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self.wait()
        self.socket.close()

    @property
    def is_playing(self):
        return self._thread is not None and self._thread.is_alive()

    def replay(self, recording, rate):
        self._thread = threading.Thread(target=self._play, args=(recording, rate), daemon=True)
        self._thread.start()

    def wait(self):
        if self._thread:
            self._thread.join()

    def _is_ready(self):
        return True

    def _play(self, recording, rate):
        while not self._is_ready():
            if self._stop.wait(0.01):
                return
        start = time.monotonic()
        for index, sample in enumerate(recording):
            if self._stop.wait(start + index / rate - time.monotonic()):
                return
            self.send_sample(sample, start + index / rate)


class OscSender(_Sender):
    """A sender of accelerations over OSC.

    `style` is "zigsim" (four phones), "limbs" (a message for each) or "all" (one message).
    """

    def __init__(self, port, style="zigsim"):
        super().__init__()
        self.port, self.style = port, style

    def send(self, packet):
        self.socket.sendto(getattr(packet, "dgram", packet), ("127.0.0.1", self.port))

    def send_sample(self, sample, seconds):
        if self.style == "all":
            self.send(message("/winded/all", *sample.ravel().tolist()))
            return
        for limb, values in zip(LIMBS, sample, strict=True):
            if np.isfinite(values).all():
                plain = message(f"/winded/{limb}", *values.tolist())
                self.send(zig_sim(limb, values) if self.style == "zigsim" else plain)


class DsuServer(_Sender):
    """A DSU server for clients that have asked in the last 5 s. A replay waits for one."""

    def __init__(self):
        super().__init__()
        self.socket.setblocking(False)
        self.port = self.socket.getsockname()[1]
        self.counter = self.requests = 0
        self._clients = {}

    def clients(self):
        while True:
            try:
                packet, client = self.socket.recvfrom(1024)
            except OSError:
                return [c for c, asked in self._clients.items() if time.monotonic() - asked < 5]
            is_sound = packet[8:12] == struct.pack(
                "<I", zlib.crc32(packet[:8] + bytes(4) + packet[12:])
            )
            if is_sound and packet[:4] == b"DSUC" and packet[16:21] == b"\2\0\x10\0\0":
                self._clients[client] = time.monotonic()
                self.requests += 1

    def send(self, packet):
        for client in self.clients():
            self.socket.sendto(packet, client)

    def send_sample(self, sample, seconds):
        self.counter += 1
        for slot, values in enumerate(sample):
            if np.isfinite(values).all():
                self.send(dsu_report(slot, self.counter, seconds, values))

    def _is_ready(self):
        return bool(self.clients())
