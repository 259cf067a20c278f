"""OSC and DSU over loopback. The receiver's clock is the tests' own, so that nothing is timed."""

import select
import socket
import struct
import time
from contextlib import ExitStack, closing, suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pythonosc.osc_message_builder import OscMessageBuilder
from sensor_senders import DsuServer, OscSender, bundle, dsu_packet, dsu_report, message, zig_sim

from winded.core.errors import WindedError
from winded.core.live import dsu, osc, readings, udp
from winded.core.live.accelerometers import SensorReceiver

UP = [0.0, 0.0, 9.8]
NOON = 1.8e9


def waves(times):
    return 4 * np.sin(3 * times[:, None, None] + np.arange(12).reshape(4, 3)) + UP


@pytest.fixture
def connect(unhurried):
    with ExitStack() as stack:

        def connected(style):
            if style == "dsu":
                sender = stack.enter_context(DsuServer())
                receiver = stack.enter_context(
                    closing(SensorReceiver("dsu", "localhost", sender.port))
                )
            else:
                receiver = stack.enter_context(closing(SensorReceiver("osc", port=0)))
                sender = stack.enter_context(OscSender(receiver.port, style))
            receiver.poll(0.0)
            return sender, receiver

        yield connected


def play(sender, receiver, recording, rate, every=2):
    heard = []
    for index, sample in enumerate(recording):
        sender.send_sample(sample, 1000 + index / rate)
        if index % every == every - 1:
            heard.append(receiver.poll((index + 1) / rate))
    return np.concatenate(heard)


def limbs_of(receiver):
    return {device.name: device.limb for device in receiver.devices}


@pytest.mark.parametrize("style", ["zigsim", "limbs", "all", "dsu"])
def test_a_recording_arrives_evenly_resampled(connect, style):
    sender, receiver = connect(style)
    heard = play(sender, receiver, waves(np.arange(60) / 30), 30)
    assert len(heard) == pytest.approx(1.92 * receiver.rate, abs=1)
    times = np.arange(len(heard)) / receiver.rate
    errors = [np.abs(heard - waves(times - lag))[3:].max() for lag in (1 / 60, 1 / 30)]
    assert min(errors) < 0.25
    assert receiver.counts == udp.Counts(received=60 if style == "all" else 240)
    assert not receiver.warnings


@pytest.mark.parametrize("style", ["zigsim", "dsu"])
def test_a_replay_in_real_time_arrives(connect, style):
    sender, receiver = connect(style)
    sender.replay(waves(np.zeros(10)), 50)
    heard, start = [], time.monotonic()
    while receiver.counts.received < 40 and time.monotonic() - start < 20:
        heard.append(receiver.poll(time.monotonic() - start))
        time.sleep(0.02)
    heard.append(receiver.poll(time.monotonic() - start + 0.1))
    assert np.nanmean(np.concatenate(heard), axis=0) == pytest.approx(waves(np.zeros(1))[0], 1e-4)


@pytest.mark.parametrize("style", ["limbs", "all", "dsu"])
def test_a_silent_sensor_is_lost_until_it_returns(connect, style):
    recording = waves(np.arange(90) / 30)
    recording[15:60, 2] = np.nan
    lost = np.isnan(play(*connect(style), recording, 30)[..., 0])
    assert not lost[:, [0, 1, 3]].any()
    assert lost[50:95, 2].all() and not lost[:25, 2].any() and not lost[105:, 2].any()


def test_devices_are_assigned_by_choice_then_name_then_arrival(connect):
    sender, receiver = connect("zigsim")
    receiver.assign("d", 3)
    for now, device in enumerate(["a", "b", "LeftWrist", "d", "e"]):
        sender.send(zig_sim(device, [now, 0, 9]))
        receiver.poll(0.01 * now)
    assert limbs_of(receiver) == {"a": 2, "b": 1, "LeftWrist": 0, "d": 3, "e": None}
    receiver.assign("a", 0)
    receiver.assign("e", 1)
    assert limbs_of(receiver) == {"a": 0, "b": None, "LeftWrist": 2, "d": 3, "e": 1}
    assert receiver.poll(0.2)[-1, :, 0] == pytest.approx([0, 4, 2, 3], abs=1e-4)


def test_a_phone_without_gravity_is_pointed_out(connect):
    sender, receiver = connect("zigsim")
    for tick in range(30):
        sender.send(message("/ZIGSIM/phone/accel", 0.01, 0.02, 0.0))
        receiver.poll(tick / 10)
    assert "'phone' feels no gravity" in receiver.warnings[0]


def test_malformed_osc_is_dropped_and_counted(connect):
    sender, receiver = connect("limbs")
    nested = message("/winded/left_arm", *UP)
    for _ in range(osc.MAX_DEPTH + 1):
        nested = bundle(nested)
    bad = [
        b"",
        b"hello",
        nested,
        message("/winded/left_arm", *UP).dgram[:-2],
        message("/winded/left_arm", 1.0, 2.0),
        message("/winded/left_arm", 1.0, 2.0, "3"),
        message("/winded/left_arm", 1.0, 2.0, float("nan")),
        message("/winded/left_arm", 1.0, 2.0, 1e30),
        message("/winded/all", *UP),
        message("/ZIGSIM/a/gravity", 0.0, 0.0, float("inf")),
        message("/other", bytes(20_000)),
    ]
    for packet in [*bad, message("/ZIGSIM/a/gyro", *UP)]:
        sender.send(packet)
    assert not len(receiver.poll(0.5))
    assert receiver.counts == udp.Counts(received=len(bad) + 1, malformed=len(bad))


def test_late_bundles_are_dropped_until_the_clock_has_clearly_been_set(connect):
    sender, receiver = connect("zigsim")
    for now, sent, x in [(0.1, 0.1, 1), (0.2, 0.2, 1), (0.3, 0.15, 50), (0.4, 0.4, 1)]:
        sender.send(zig_sim("a", [x, 0, 9], at=NOON + sent))
        assert (receiver.poll(now)[:, 0, 0] < 2).all()
    assert receiver.counts.late == 1
    for now in np.arange(0.5, 2, 0.1):
        sender.send(zig_sim("a", [7, 0, 9], at=NOON - 3600 + now))
        heard = receiver.poll(now)
    assert heard[-1, 0, 0] == pytest.approx(7, 1e-4)
    assert receiver.counts.late in (7, 8)


def test_dsu_drops_damaged_late_and_foreign_packets(connect):
    server, receiver = connect("dsu")
    sound = dsu_report(0, 2**32 - 1, 5.0, UP)
    packets = [sound, sound, dsu_report(0, 9, 5.01, UP) + b"extra", dsu_report(0, 8, 5.02, UP)]
    packets += [sound[:-1] + b"\1", sound[:60], dsu_report(4, 1, 5, UP)]
    packets += [dsu_report(1, 1, 5, [np.nan, 0, 0]), dsu_packet(sound[16:], b"DSUC")]
    for packet in [*packets, dsu_packet(struct.pack("<I12x", 0x100001))]:
        server.send(packet)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.sendto(dsu_report(2, 1, 5, UP), server.clients()[0])
    receiver.poll(0.1)
    assert receiver.counts == udp.Counts(received=10, malformed=5, late=2)
    assert limbs_of(receiver) == {"Slot 0": 0}


def test_dsu_requests_are_as_described_and_renewed(connect):
    assert [request.hex() for request in dsu.requests(1)] == [
        "44535543e9030c0004e712e001000000010010000400000000010203",
        "44535543e9030c0001623bb901000000020010000000000000000000",
    ]
    server, receiver = connect("dsu")
    for now in np.arange(0, 3.5, 0.25):
        receiver.poll(now)
    assert server.clients() and server.requests == 4


def test_an_absent_dsu_server_is_tolerated(connect):
    server, receiver = connect("dsu")
    server.socket.close()
    assert not any(len(receiver.poll(now)) for now in range(4))
    assert receiver.counts == udp.Counts()


def test_a_flood_costs_only_its_sender(connect):
    sender, receiver = connect("limbs")
    noise = message("/winded/right_arm", *UP)
    with OscSender(receiver.port) as flooder:
        for tick in range(1, 31):
            sender.send(message("/winded/left_arm", float(tick), 0.0, 9.0))
            for _ in range(200):
                flooder.send(noise)
            while select.select([receiver._endpoint._socket], [], [], 0)[0]:
                receiver._endpoint._read()  # as if polls had no time left to handle any
    assert receiver.counts.flooded == 6000 - udp.MAX_WAITING
    heard = np.concatenate([receiver.poll(0.5), receiver.poll(0.7)])
    assert heard[-1, 0, 0] == 30


def test_a_poll_stops_when_its_time_is_spent():
    with closing(udp.Endpoint()) as endpoint, OscSender(endpoint.port) as sender:
        for _ in range(50):
            sender.send(b"packet")
        assert len([time.sleep(0.003) for _ in endpoint.poll()]) <= 2


def test_endless_devices_and_stalls_take_no_more_memory(connect):
    sender, receiver = connect("zigsim")
    for device in range(100):
        sender.send(zig_sim(f"phone{device}", UP))
        receiver.poll(0.01)
    assert len(receiver.devices) == readings.MAX_DEVICES
    assert receiver.counts.flooded == 100 - readings.MAX_DEVICES
    sender.send(zig_sim("phone0", UP))
    heard = receiver.poll(1e6)
    assert len(heard) <= 5 * receiver.rate + 1 and np.isnan(heard).all()
    assert receiver.counts.late == 1


def test_hosts_and_ports_are_checked():
    assert all(map(udp.is_loopback, ["localhost", " LocalHost", "127.0.0.2", "::1"]))
    assert not any(map(udp.is_loopback, ["0.0.0.0", "192.168.1.20"]))
    with pytest.raises(WindedError, match="numeric"):
        udp.is_loopback("phone.invalid")
    with pytest.raises(WindedError, match="no port"):
        SensorReceiver("osc", port=70000)
    with (
        closing(SensorReceiver("osc", port=0)) as first,
        pytest.raises(WindedError, match="in use"),
    ):
        SensorReceiver("osc", port=first.port)
    SensorReceiver("osc", port=first.port).close()


ARGUMENTS = st.one_of(
    st.integers(-(2**62), 2**62),
    st.floats(width=32, allow_nan=False),
    st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=9),
    st.binary(min_size=1, max_size=9),
    st.booleans(),
    st.none(),
)


@given(st.lists(ARGUMENTS.filter(lambda a: not isinstance(a, int) or abs(a) >> 31 != 1)))
def test_osc_is_decoded_as_python_osc_encodes_it(arguments):
    sent = message("/a/b", *arguments)
    assert osc.decode(sent.dgram) == [("/a/b", tuple(arguments), None)]
    first, second = osc.decode(bundle(bundle(sent), sent, at=NOON).dgram)
    assert first == second == ("/a/b", tuple(arguments), NOON + 2_208_988_800)


def test_osc_doubles_colours_and_arrays_are_read():
    builder = OscMessageBuilder("/a")
    for value, tag in [(0.1, "d"), (255, "r"), ((1, 2, 3, 4), "m"), ([1, [2.5]], None)]:
        builder.add_arg(value, tag)
    assert osc.decode(builder.build().dgram)[0].arguments == (0.1, 255, b"\1\2\3\4", 1, 2.5)


@settings(max_examples=400)
@given(
    st.sampled_from([zig_sim("a", UP).dgram, message("/winded/all", *UP * 4).dgram, None]),
    st.lists(st.tuples(st.integers(0, 120), st.integers(0, 4), st.binary(max_size=4)), max_size=4),
)
def test_damaged_packets_are_malformed_or_harmless(sound, edits):
    packet = bytearray(sound or dsu_report(1, 1, 1, UP)[16:])
    for at, length, new in edits:
        packet[at : at + length] = new
    for read, data in [
        (readings.OscReader(), bytes(packet)),
        (readings.from_dsu, bytes(packet)),
        (readings.from_dsu, dsu_packet(bytes(packet))),
    ]:
        with suppress(udp.MalformedError):
            assert all(np.isfinite(reading.acceleration).all() for reading in read(data))
