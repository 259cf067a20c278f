"""Starting live sensors, and what is done while they run: calibrating and recording."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np
from bpy.types import Object

from ..core.arrays import Array
from ..core.errors import WindedError
from ..core.live.accelerometers import SensorReceiver
from ..core.progress import Job, part
from ..core.sensors import graph_training, mount_calibration
from ..core.sensors.following import LiveFollower
from ..core.sensors.reconstruction import unplayable_warnings
from ..core.sensors.stream import Stream
from ..scene.graph import ground
from ..scene.keying.results import free_name
from ..scene.live import session
from ..scene.live.showing import LivePose
from ..scene.sampling import figures
from ..scene.sensors import live, record
from ..scene.sensors.live import RATE, LiveDriver, LiveSensors, SampleTape, performer
from ..scene.sensors.properties import panel_of
from . import driving
from .graph import graph_for

_COUNTDOWN = 3.0  # seconds in which to step back from the desk
_CALIBRATING = (3.0, 4.0, 7.0)  # seconds for each of the instructions, with time to read it


def start(armature: Object) -> Job[list[str]]:
    """Start live input with the settings of the armature's panel, and return warnings."""
    panel, driver, warnings = panel_of(armature), None, []
    session.check_allowed(panel.host)
    if panel.recognizer:
        recognizer = record.kept(armature)
        graph = graph_for(armature, None, figures.read_figure(armature))
        yield 0.3
        follower = LiveFollower(graph, ground.placement_of(armature), figures.floor_of(armature))
        pose = yield from part(LivePose.of(armature, graph.take), 0.5, 1.0)
        stream = Stream(recognizer, RATE, graph_training.prior(graph, recognizer.labels))
        driver = LiveDriver(stream, follower, pose)
        warnings = unplayable_warnings(follower.player, recognizer.labels)

    def connect() -> LiveSensors:
        return LiveSensors(SensorReceiver(panel.protocol, panel.host, panel.port, RATE), driver)

    session.start(armature, panel.host, connect)
    return warnings


def calibrate() -> Job[Sequence[str]]:
    """Prompt the performer through the mount calibration, and return warnings."""
    ends = np.cumsum(_CALIBRATING)

    def prompt(seconds: float) -> str:
        return mount_calibration.INSTRUCTIONS[int(np.searchsorted(ends, seconds))]

    samples = yield from _listen(float(ends[-1]), prompt)
    performer.calibration = mount_calibration.calibrate(samples, RATE)
    return performer.calibration.warnings


def record_take(armature: Object, label: str, seconds: float) -> Job[None]:
    """Record one labelled take to train from, and keep it with the armature."""
    if not (label := label.strip()):
        raise WindedError("The take has no label; type the move's name first.")
    record.check_can_keep(armature)
    samples = yield from _listen(seconds, lambda _: f"Now: {label}")
    if np.isnan(samples).all():
        raise WindedError("No sensor sent anything during the take; check that they are on.")
    record.add_take(armature, label, performer.calibrated(samples), RATE)


def start_recording() -> None:
    feed = live.required()
    performer.performance = SampleTape()
    feed.tapes = [performer.performance]


def key_recording(armature: Object) -> Job[driving.Driven]:
    """Key the recorded performance as an action. Live input stops, so that it can be seen."""
    if performer.performance is None:
        raise WindedError("Nothing has been recorded; start live input, and press Record.")
    session.stop()
    samples = performer.calibrated(performer.performance.whole())
    name = free_name(f"{armature.name}_live")
    driven = yield from driving.drive(armature, armature, samples, rate=RATE, name=name)
    performer.performance = None
    return driven


def _listen(seconds: float, prompt: Callable[[float], str]) -> Job[Array]:
    """Record for `seconds` after a countdown, showing the `prompt` for each moment."""
    feed, tape = live.required(), SampleTape()
    try:
        for passed in session.listening(LiveSensors, _COUNTDOWN + seconds):
            elapsed = passed - _COUNTDOWN
            if elapsed >= 0 and tape not in feed.tapes:
                feed.tapes.append(tape)
            feed.prompt = prompt(elapsed) if elapsed >= 0 else f"Get ready: {ceil(-elapsed)}"
            yield max(elapsed / seconds, 0)
    finally:
        feed.prompt, feed.tapes = "", [other for other in feed.tapes if other is not tape]
    return tape.whole()
