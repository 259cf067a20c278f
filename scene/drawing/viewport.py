"""What timers need to know of the interface, and to ask of it."""

from __future__ import annotations

import bpy

_OCCUPYING = ("WINDED_OT_", "TRANSFORM_OT_", "RENDER_OT_opengl")


def is_blender_busy() -> bool:
    """Rendering, baking, or in the middle of a drag: no time to play an armature out of sight."""
    manager = bpy.context.window_manager
    running = (op.bl_idname for window in manager.windows for op in window.modal_operators)
    return (
        bpy.app.is_job_running("RENDER")
        or manager.is_interface_locked
        or any(name.startswith(_OCCUPYING) for name in running)
    )


def redraw(*kinds: str) -> None:
    """Those regions of every viewport."""
    areas = (area for window in bpy.context.window_manager.windows for area in window.screen.areas)
    for region in (r for area in areas if area.type == "VIEW_3D" for r in area.regions):
        if region.type in kinds:
            region.tag_redraw()
