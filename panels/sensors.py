"""The Sensors panel: the recognizer, recorded and live input, and takes to learn from."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from bpy.types import Context, Object, UILayout

from ..core.arrays import Array
from ..core.errors import WindedError, listing
from ..core.sensors.placement import LIMBS, ONE_G, spoken
from ..scene.live import session
from ..scene.properties.rows import Rows
from ..scene.sensors import live, record
from ..scene.sensors.live import LiveSensors, performer
from ..scene.sensors.properties import panel_of
from .base import OpenSubpanel, RowList, Sidebar, Subpanel
from .live import draw_counts, draw_header_stop, draw_key, draw_start, draw_stop
from .widgets import (
    draw_button,
    draw_files,
    draw_list,
    draw_note,
    draw_problem,
    draw_props,
    draw_text,
    fields,
)

_BARS = "▁▂▃▄▅▆▇█"
_BAR_COUNT = 10  # characters that fit beside a limb's name
_FULL_BAR = 1.5 * ONE_G  # m/s² away from gravity, at which a bar is full


class WINDED_PT_sensors(Sidebar):
    bl_label = "Sensors"

    def draw_header_preset(self, context: Context) -> None:
        if live.running():
            draw_header_stop(self.layout)


class WINDED_PT_sensors_recognizer(OpenSubpanel):
    bl_parent_id = "WINDED_PT_sensors"
    bl_label = "Recognizer"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        draw_button(layout, "winded.train_from_graph", "Train from Graph")
        row = layout.row(align=True)
        row.operator("winded.train_from_takes", text="From Takes")
        row.operator("winded.train_recognizer", text="From Index")
        if panel.recognizer:
            _draw_summary(layout, armature)
            layout.operator("winded.show_confusion", text="Show Confusion", icon="IMAGE_DATA")
        draw_files(
            layout, "winded.load_recognizer", "winded.save_recognizer", "winded.remove_recognizer"
        )


class WINDED_PT_sensors_file(OpenSubpanel):
    bl_parent_id = "WINDED_PT_sensors"
    bl_label = "Recorded"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        if panel_of(armature).recognizer:
            draw_button(layout, "winded.drive", "Drive from File")
        else:
            draw_note(layout, "Train or load a recognizer first.")
        layout.operator("winded.virtual_sensors", icon="EXPORT")


def _draw_summary(layout: UILayout, armature: Object) -> None:
    try:
        draw_text(layout, f"Moves: {listing(record.kept(armature).labels, 8)}")
    except WindedError as error:
        draw_problem(layout, str(error))


class WINDED_PT_sensors_live(OpenSubpanel):
    bl_parent_id = "WINDED_PT_sensors"
    bl_label = "Live"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        feed = live.running() if session.is_on(armature) else None
        if feed:
            draw_stop(layout, feed.receiver.port)
            _draw_feed(layout, feed)
        else:
            fields(layout).row().prop(panel, "protocol", expand=True)
            draw_start(layout, panel, "winded.start_sensors")
        row = layout.row(align=True)
        row.operator(
            "winded.calibrate_sensors", icon="CHECKMARK" if performer.calibration else "NONE"
        )
        if not (feed and feed.is_recording):
            row.operator("winded.record_sensors", icon="REC")
        if tape := performer.performance:
            draw_key(layout, "winded.key_sensors", tape.seconds)


def _draw_feed(layout: UILayout, feed: LiveSensors) -> None:
    box, receiver = layout.box(), feed.receiver
    if feed.prompt:
        draw_note(box, feed.prompt)
    elif feed.driver:
        label, probability = feed.driver.stream.guess
        box.progress(factor=probability, text=f"{label}  {probability:.0%}", translate=False)
    else:
        draw_note(box, "Listening. With no recognizer, the character stays still.")
    worn = {device.limb: device for device in receiver.devices}
    column = box.column(align=True)
    for limb in range(len(LIMBS)):
        row, device = column.split(factor=0.36), worn.get(limb)
        row.active = device is not None and not device.is_silent(time.monotonic())
        row.label(text=spoken(limb).title())
        row.label(
            text=_sparkline(feed.levels[:, limb]) if row.active else "No signal", translate=False
        )
        if device:
            _draw_device(column, device.name)
    for device in (device for device in receiver.devices if device.limb is None):
        column.label(text="Not Used")
        _draw_device(column, device.name)
    draw_counts(box, receiver.counts)
    for warning in receiver.warnings:
        draw_text(box, warning, "ERROR")


def _draw_device(layout: UILayout, name: str) -> None:
    menu = layout.operator_menu_enum("winded.assign_sensor", "limb", text=name, translate=False)
    menu.device = name


def _sparkline(levels: Array) -> str:
    """Write the last seconds as bars, each as high as the reading strayed from gravity."""
    strays = np.nan_to_num(abs(levels - ONE_G)).reshape(_BAR_COUNT, -1).max(axis=1)
    heights = np.sqrt(np.minimum(strays / _FULL_BAR, 1)) * (len(_BARS) - 1)
    return "".join(_BARS[int(height)] for height in heights)


class WINDED_UL_sensor_takes(RowList):
    def draw_row(self, layout: UILayout, panel: Any, row: Any) -> None:
        layout.prop(row, "label", text="", emboss=False, icon="FCURVE")


class WINDED_PT_sensors_takes(Subpanel):
    bl_parent_id = "WINDED_PT_sensors"
    bl_label = "Takes"

    def draw_for(self, layout: UILayout, armature: Object) -> None:
        panel = panel_of(armature)
        draw_props(fields(layout), panel, "label", "seconds")
        draw_button(layout, "winded.record_sensor_take", "Record Take")
        if (feed := live.running()) and feed.prompt:
            draw_note(layout, feed.prompt)
        draw_list(
            layout,
            "WINDED_UL_sensor_takes",
            Rows(panel, "takes"),
            remove="winded.remove_sensor_take",
        )
