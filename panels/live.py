"""What the Live subpanels of Sensors and Coach share."""

from __future__ import annotations

from typing import Any

from bpy.types import UILayout

from ..core.live.udp import Counts
from ..scene.live import session
from .widgets import button_row, draw_button, draw_problem, draw_props, draw_text, fields


def draw_header_stop(layout: UILayout) -> None:
    """Draw Stop in a panel's header, so that an open port can be closed whatever is selected."""
    layout.operator("winded.stop_live", text="Stop", icon="REC", depress=True)


def draw_start(layout: UILayout, panel: Any, operator: str) -> None:
    draw_props(fields(layout), panel, "host", "port")
    draw_button(layout, operator, "Start")
    if problem := session.obstacle(panel.host) or session.problem():
        draw_problem(layout, problem)


def draw_stop(layout: UILayout, port: int) -> None:
    """Draw the open port and the Stop button.

    `port` is the receiver's, since an undo can change the panel's meanwhile.
    """
    layout.label(text=f"Port {port}", icon="LINKED", translate=False)
    button_row(layout).operator("winded.stop_live", text="Stop", icon="PAUSE", depress=True)


def draw_counts(layout: UILayout, counts: Counts) -> None:
    draw_text(
        layout,
        f"{counts.received:,} packets. Dropped: {counts.malformed:,} malformed, {counts.late:,}"
        f" late, {counts.flooded:,} flooding.",
    )


def draw_key(layout: UILayout, operator: str, seconds: float) -> None:
    """Draw the button that keys a recording of that many seconds."""
    draw_button(layout, operator, f"Key Recording ({seconds:.0f} s)")
