"""Starting a live skeleton, and what is done while it runs: calibrating and recording."""

from __future__ import annotations

from dataclasses import replace
from math import ceil

import bpy
import numpy as np
from bpy.types import Object

from ..core import rotation
from ..core.errors import WindedError
from ..core.live.vmc import RATE, VmcReceiver
from ..core.progress import Job
from ..core.skeleton.take import Take
from ..scene.coach import live
from ..scene.coach.live import LiveSkeleton, recorder
from ..scene.coach.properties import panel_of
from ..scene.keying.results import free_name
from ..scene.keying.takes import KeyedMotion, key_take, publish_take
from ..scene.live import session
from ..scene.live.showing import LivePose
from ..scene.sampling import figures


def start(armature: Object) -> Job[None]:
    """Start listening for a skeleton, at the host and port of the armature's panel."""
    panel = panel_of(armature)
    session.check_allowed(panel.host)
    figure, place = figures.read_figure(armature), figures.place_of(armature)
    standing = Take(figure, RATE, np.zeros((1, 3)), rotation.identity(1, len(figure.names)))
    pose = yield from LivePose.of(armature, standing)

    def connect() -> LiveSkeleton:
        return LiveSkeleton(VmcReceiver(panel.host, panel.port), pose, figure, place)

    session.start(armature, panel.host, connect)


def calibrate(countdown: float) -> Job[None]:
    """Calibrate on the performer's T-pose, after a countdown for stepping back from the desk."""
    feed = live.required()
    try:
        for elapsed in session.listening(LiveSkeleton, countdown):
            feed.prompt = f"Stand straight, arms out, palms down: {ceil(countdown - elapsed)}"
            yield elapsed / countdown
    finally:
        feed.prompt = ""
    feed.calibrate()


def key_recording(armature: Object) -> Job[KeyedMotion]:
    """Key what has been recorded as a new action, and stop live input so that it shows."""
    if not (recorder.tape and recorder.tape.seconds > 1 / RATE):
        raise WindedError("Nothing has been recorded; start the sender, and press Record.")
    session.stop()
    take = figures.fit_take(armature, recorder.tape.take())
    take = replace(take, root=take.root + figures.place_of(armature))
    draft = yield from key_take(armature, take, bpy.context.scene.frame_start)
    recorder.tape = None
    return publish_take(armature, draft, free_name(f"{armature.name}_live"))
