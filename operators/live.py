"""What sensors and a live skeleton share: there is one live session, whichever feeds it."""

from __future__ import annotations

from bpy.types import Context, Object

from ..scene.live import session
from .base import BaseOperator, ModalJob, OnCharacter


class StartLive(ModalJob):
    """An operator that starts live input, and is disabled while any is running."""

    bl_options = set()  # nothing in the .blend changes

    @staticmethod
    def host_of(armature: Object) -> str:
        raise NotImplementedError

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        if session.feed():
            return "Stop the live input that is running first"
        return session.obstacle(cls.host_of(armature))


class UnlessLive(OnCharacter):
    """An operator that is disabled while live input poses the character.

    Live input hides any action, and goes on with the recognizer that it was started with.
    """

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        is_posed = session.is_on(armature) and (feed := session.feed()) and feed.pose
        return "Stop live input first" if is_posed else ""


class WINDED_OT_stop_live(BaseOperator):
    """Close the port, and give the character its own pose back"""

    bl_idname = "winded.stop_live"
    bl_label = "Stop Live Input"
    bl_options = {"UNDO"}  # a step that was made meanwhile holds a live pose

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.allowed_unless("" if session.feed() else "Live input is off")

    def run(self, context: Context) -> None:
        session.stop()
