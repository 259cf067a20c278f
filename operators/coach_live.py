"""A live skeleton: starting, calibrating, and recording a demonstration."""

from bpy.props import FloatProperty
from bpy.types import Context, Object

from ..core.progress import Job
from ..jobs import live_coach
from ..scene.coach import live
from ..scene.coach.properties import panel_of
from ..scene.properties.selection import active_character
from .base import ModalJob, OnCharacter
from .keywords import HIDDEN
from .live import StartLive


class _WhileSkeletonArrives(OnCharacter):
    bl_options = set()  # nothing in the .blend changes

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        if (feed := live.running_on(armature)) is None:
            return "Start live input first"
        return "" if feed.performer else "No skeleton has arrived yet"


class WINDED_OT_start_skeleton(StartLive):
    """Listen for a skeleton over VMC, show it on the character, and coach it. No action changes"""

    bl_idname = "winded.start_skeleton"
    bl_label = "Start Live Skeleton"

    @staticmethod
    def host_of(armature: Object) -> str:
        return panel_of(armature).host

    def job(self, context: Context) -> Job[None]:
        return live_coach.start(active_character(context))


class WINDED_OT_calibrate_skeleton(_WhileSkeletonArrives, ModalJob):
    """Learn how the sender's bones are turned: stand straight with the arms out, palms down"""

    bl_idname = "winded.calibrate_skeleton"
    bl_label = "Calibrate"

    countdown: FloatProperty(
        name="Countdown", description="Seconds to get ready", default=4, min=0, max=60, **HIDDEN
    )

    def job(self, context: Context) -> Job[None]:
        return live_coach.calibrate(self.countdown)


class WINDED_OT_record_skeleton(_WhileSkeletonArrives):
    """Record the skeleton from now on, to key it as a new action"""

    bl_idname = "winded.record_skeleton"
    bl_label = "Record"

    def run(self, context: Context) -> None:
        live.required().record()


class WINDED_OT_key_skeleton(ModalJob):
    """Stop live input, and key what was recorded as a new action"""

    bl_idname = "winded.key_skeleton"
    bl_label = "Key Recording"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if live.recorder.tape else "Record first"

    def job(self, context: Context) -> Job[None]:
        motion = yield from live_coach.key_recording(active_character(context))
        self.announce(context, motion)
