"""The ghost, its footprints, the coloured joints and their legend in the viewport."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Array, norm, unit
from ...core.plot.scales import Scale
from ...core.skeleton.ghost import Ghost
from ..drawing import paint
from ..hooks import Hooks
from . import histories, previews, properties
from .joints import joint_places

CAPACITY = Scale(
    "Capacity",
    ("20%", "60%", "100%"),
    ((0.85, 0.01, 0.01), (1.0, 0.75, 0.02), (0.02, 0.6, 0.1)),
    lowest=0.2,
)
_GHOST = np.array([0.2, 0.55, 1.0, 0.6])  # linear RGBA
_PULL = 0.2  # of the stature: enough to show the ghost through its own character
_PRINTS = np.array([(1.0, 0.33, 0.02), (0.42, 0.12, 1.0)])  # linear RGB: left, right
_PRINT_PULL = 0.04  # of the stature: enough to show a print through a floor that is a little high
_DOT_RADIUS = 0.035  # of the longest limb, so that it suits a rig of any size


def _in_view(switch: str) -> list[Object]:
    """List the visible armatures that have the display property `switch` on."""
    if not bpy.context.space_data.overlay.show_overlays:
        return []
    return list(filter(paint.is_in_view, properties.rigs_with(bpy.context.scene, switch)))


def aside(armature: Object, ghost: Ghost, right: Array) -> Array:
    """Find how far from its character the ghost is drawn, in a view whose right is given."""
    return armature.winded_display.offset * ghost.stature * unit(right)


def _draw_ghost(armature: Object) -> None:
    preview, own = previews.of(armature), armature.winded_display
    now = previews.action_frame(armature, bpy.context.scene)
    shown = preview and preview.at(now)
    if not (preview and preview.ghost and preview.history and shown):
        return
    (frame, pose), ghost = shown, preview.ghost
    shift = aside(armature, ghost, np.array(bpy.context.region_data.view_matrix[0][:3]))
    if own.show_footprints and (prints := preview.footprints_at(now)):
        corners, feet, strengths = prints
        colours = np.column_stack([_PRINTS[feet], strengths])
        paint.decals(corners + shift, colours, _PRINT_PULL * ghost.stature)
    vertices, normals, triangles = ghost.surface(pose)
    paint.solid(vertices + shift, normals, triangles, _GHOST, _PULL * ghost.stature)
    if own.show_joints:
        _draw_joints(ghost.joints(pose) + shift, preview.history.capacity_at(frame))


def _draw_result(armature: Object) -> None:
    if not armature.winded_display.show_preview and (history := histories.read(armature)):
        frame = previews.action_frame(armature, bpy.context.scene)
        _draw_joints(joint_places(armature, history.bones), history.capacity_at(frame))


def _draw_joints(positions: Array, capacity: Array) -> None:
    # After trunk and neck come the four limbs, whose lengths do not change with the pose.
    limb = np.nanmax([0.0, *norm(np.diff(positions[2:].reshape(4, 3, 3), axis=1)).sum(axis=1)])
    is_there = np.isfinite(positions).all(axis=1)
    paint.dots(positions[is_there], CAPACITY(capacity[is_there]), _DOT_RADIUS * limb)


def _draw_bodies() -> None:
    for armature in _in_view("show_preview"):
        _draw_ghost(armature)
    for armature in _in_view("show_joints"):
        _draw_result(armature)


def _draw_legend() -> None:
    if any(map(histories.on_show, _in_view("show_joints"))):
        size = bpy.context.preferences.system.ui_scale
        paint.legend(CAPACITY, 290 * size, 70 * size, size)  # beside the muscles'


HOOKS = Hooks(draw_in_world=_draw_bodies, draw_on_screen=_draw_legend)
