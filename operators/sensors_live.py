"""Live sensors: starting, calibrating, and recording takes and performances."""

from bpy.props import EnumProperty
from bpy.types import Context, Object

from ..core.progress import Job
from ..core.sensors.placement import LIMBS, spoken
from ..jobs import live_sensors
from ..scene.live import session
from ..scene.properties.rows import Rows
from ..scene.properties.selection import active_character
from ..scene.sensors import live, record
from ..scene.sensors.properties import panel_of
from .base import PRIVATE, ModalJob, OnCharacter
from .keywords import SKIP_SAVE, text_property
from .lists import OnRow
from .live import StartLive
from .sensors import OnRecognizer, announce_moves

_NO_LIMB = "none"
_LIMBS = [
    *((name, spoken(n).title(), f"It is worn on the {spoken(n)}") for n, name in enumerate(LIMBS)),
    (_NO_LIMB, "Not Used", "Leave this device out"),
]


class _WhileLive(OnCharacter):
    bl_options = set()  # nothing in the .blend changes

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return "" if live.running() and session.is_on(armature) else "Start live input first"


class WINDED_OT_start_sensors(StartLive):
    """Listen to the sensors, and move the character with them. No action is changed"""

    bl_idname = "winded.start_sensors"
    bl_label = "Start Live Sensors"

    @staticmethod
    def host_of(armature: Object) -> str:
        return panel_of(armature).host

    def job(self, context: Context) -> Job[None]:
        self.warn((yield from live_sensors.start(active_character(context))))


class WINDED_OT_assign_sensor(_WhileLive):
    """Say which limb this device is worn on"""

    bl_idname = "winded.assign_sensor"
    bl_label = "Worn On"
    bl_options = {"INTERNAL"}

    device: text_property("Device", "Its name, as the panel shows it")
    limb: EnumProperty(name="Limb", description="Where it is worn", items=_LIMBS, **SKIP_SAVE)

    def run(self, context: Context) -> None:
        limb = None if self.limb == _NO_LIMB else LIMBS.index(self.limb)
        live.required().assign(self.device, limb)


class WINDED_OT_calibrate_sensors(_WhileLive, ModalJob):
    """Take out how each sensor was strapped on: stand, then raise the arms and each leg as told"""

    bl_idname = "winded.calibrate_sensors"
    bl_label = "Calibrate"

    def job(self, context: Context) -> Job[None]:
        self.warn((yield from live_sensors.calibrate()))


class WINDED_OT_record_sensor_take(_WhileLive, ModalJob):
    """After a countdown, record the move once, as an example to train from"""

    bl_idname = "winded.record_sensor_take"
    bl_label = "Record Take"
    bl_options = PRIVATE

    def job(self, context: Context) -> Job[None]:
        panel = panel_of(armature := active_character(context))
        yield from live_sensors.record_take(armature, panel.label, panel.seconds)


class WINDED_OT_remove_sensor_take(OnRow):
    """Remove the highlighted take"""

    bl_idname = "winded.remove_sensor_take"
    bl_label = "Remove Take"

    @staticmethod
    def rows_of(armature: Object) -> Rows:
        return Rows(panel_of(armature), "takes")

    def edit(self, rows: Rows, context: Context) -> None:
        record.remove_take(rows.owner.id_data, rows.index)


class WINDED_OT_record_sensors(_WhileLive):
    """Record the sensors from now on, in place of any recording that has not been keyed"""

    bl_idname = "winded.record_sensors"
    bl_label = "Record"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return super().disabled_reason(armature) or OnRecognizer.disabled_reason(armature)

    def run(self, context: Context) -> None:
        live_sensors.start_recording()


class WINDED_OT_key_sensors(OnRecognizer, ModalJob):
    """Stop live input, and key what was recorded as a new action"""

    bl_idname = "winded.key_sensors"
    bl_label = "Key Recording"

    @classmethod
    def disabled_reason(cls, armature: Object) -> str:
        return super().disabled_reason(armature) if live.performer.performance else "Record first"

    def job(self, context: Context) -> Job[None]:
        driven = yield from live_sensors.key_recording(active_character(context))
        announce_moves(self, context, driven)
