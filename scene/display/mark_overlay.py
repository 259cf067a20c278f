"""Pins, supports, strikes, rests and the gaze's target, on the body and on the timeline."""

from __future__ import annotations

import blf
import bpy
import numpy as np
from bpy.types import Object
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ...core.arrays import Array
from ...core.fatigue.settings import JOINT_NAMES
from ...core.fatigue.solve.findings import Finding
from ..actions import nla
from ..drawing import paint
from ..hooks import Hooks
from ..properties.selection import active_character
from . import histories, marks, overlay, previews, properties
from .joints import joint_places, mapped_joint_places

COLOURS = {  # linear RGBA
    "pin": (0.65, 0.4, 0.0, 1.0),
    "support": (0.03, 0.55, 0.12, 1.0),
    "strike": (0.9, 0.04, 0.03, 1.0),
    "reach": (0.7, 0.15, 0.4, 1.0),
    "look": (0.02, 0.45, 0.6, 1.0),
    "rest": (0.15, 0.2, 0.9, 1.0),
    "stumble": (0.5, 0.1, 0.8, 1.0),
    "ignored": (0.2, 0.2, 0.2, 1.0),
}
_LANES = "look", "", "pinR", "pinL", "R", "L"  # from the bottom; "" is the trunk's
_HALVINGS = 8
# In pixels, at an interface scale of 1.
_RING, _RING_STEP, _TARGET_RING = 13, 5, 6
_LANE, _THINNEST_LANE = 12, 2
_SCROLLBAR, _MARKERS, _RULER = 13, 42, 23  # Blender's own, below the lanes and above them
_TEXT_POINTS = 11, 9.5  # in the viewport, and on the timeline


def _character() -> Object | None:
    """Return the active character if its marks are on, without creating its properties."""
    armature = active_character(bpy.context)
    is_on = armature and armature.is_property_set(properties.NAME)
    return armature if is_on and armature.winded_display.show_marks else None


def placed(armature: Object, right: Array) -> list[tuple[Finding, Array, Array | None]]:
    """List what acts now, with its joint's place and its target's. `right` is the view's."""
    now = marks.acting(marks.on_show(armature), marks.current_frame(armature))
    if not now or (joints := _joints(armature, right)) is None:
        return []
    shown = []
    for each in {(each.kind, each.joint): each for each in now}.values():
        item, place = bpy.data.objects.get(each.target), joints[JOINT_NAMES.index(each.joint)]
        if np.isfinite(place).all():
            shown.append((each, place, np.array(item.matrix_world.translation) if item else None))
    return shown


def _joints(armature: Object, right: Array) -> Array | None:
    """Locate the joints of the ghost, or else of the character."""
    preview, frame = previews.of(armature), previews.action_frame(armature, bpy.context.scene)
    if preview and preview.ghost and (shown := preview.at(frame)):
        return preview.ghost.joints(shown[1]) + overlay.aside(armature, preview.ghost, right)
    if history := histories.read(armature):
        return joint_places(armature, history.bones)
    return mapped_joint_places(armature)


def _draw_on_body() -> None:
    context, armature = bpy.context, _character()
    if not (armature and context.space_data.overlay.show_overlays and paint.is_in_view(armature)):
        return
    size, view = context.preferences.system.ui_scale, context.region_data
    taken: dict[str, int] = {}
    for each, place, target in placed(armature, np.array(view.view_matrix[0][:3])):
        if (at := location_3d_to_region_2d(context.region, view, place)) is None:
            continue
        colour = np.array([COLOURS[each.kind]])
        if target is not None:
            # Of the way to a target behind the viewer, the part in front is drawn.
            ends = (place + (target - place) / 2**halvings for halvings in range(_HALVINGS))
            seen = [location_3d_to_region_2d(context.region, view, end) for end in ends]
            line = np.array([at.to_3d(), next(filter(None, seen), at).to_3d()])
            paint.polylines(line, np.array([2]), colour, 1.5 * size, through=True)
            if seen[0]:
                paint.ring(seen[0], _TARGET_RING * size, colour, 2.5 * size)
        inside = taken[each.joint] = taken.get(each.joint, -1) + 1
        paint.ring(at, (_RING + _RING_STEP * inside) * size, colour, 2.5 * size)
        x, y = at.x + (_RING + 2 * _RING_STEP) * size, at.y - (4 + _RING * inside) * size
        paint.caption(marks.label(each), x, y, _TEXT_POINTS[0] * size)


def bars(armature: Object) -> list[tuple[Finding, int, float, float]]:
    """List the timeline's bars, each with its lane from the bottom and its ends in scene frames."""
    shown, scene = marks.on_show(armature), bpy.context.scene
    lanes = sorted(set(map(_lane, shown)), key=_LANES.index)
    listed = []
    for each in shown:
        first, last = each.frames
        if nla.tweaked_strip(armature):
            first, last = map(armature.animation_data.nla_tweak_strip_time_to_scene, each.frames)
        if each.frames == marks.ALWAYS:
            first, last = scene.frame_start, scene.frame_end
        listed.append((each, lanes.index(_lane(each)), first - 0.5, last + 0.5))
    return listed


def _lane(finding: Finding) -> str:
    side = finding.joint.partition(".")[2]
    return finding.kind + side if finding.kind in ("look", "pin") else side


def _draw_on_timeline() -> None:
    context, armature = bpy.context, _character()
    if not (armature and (shown := bars(armature))):
        return
    size, region = context.preferences.system.ui_scale, context.region
    has_markers = context.scene.timeline_markers and context.space_data.show_markers
    count, top = 1 + max(bar[1] for bar in shown), region.height - _RULER * size
    bottom = (_MARKERS if has_markers else _SCROLLBAR) * size
    # Blender's usual timeline is a mere strip, in which the lanes get thin and lose their names.
    height = np.clip((top - bottom) / count, _THINNEST_LANE * size, _LANE * size)
    bottom = min(bottom, top - count * height)
    start, end = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    shown = [bar for bar in shown if bar[2] < end and bar[3] > start]
    if not shown:
        return
    _, lanes, firsts, lasts = zip(*shown, strict=True)
    lefts, rights = np.interp([firsts, lasts], (start, end), (0, region.width))
    lows = bottom + height * np.array(lanes)
    corners = np.column_stack([lefts, lows, np.maximum(rights - 1, lefts + 2), lows + height - 1])
    paint.boxes(corners, np.array([COLOURS[each.kind] for each, *_ in shown]))
    if height < _LANE * size:
        return
    blf.size(0, _TEXT_POINTS[1] * size)
    written = set()
    for (each, lane, *_), (left, low, right, _) in zip(shown, corners, strict=True):
        text = f"{marks.label(each)} {each.joint.partition('.')[2]}".strip()
        place = lane, round(left / (4 * height))  # a baked pin is in the panel too
        if blf.dimensions(0, text)[0] + 4 * size < right - left and place not in written:
            paint.caption(text, left + 3 * size, low + 2 * size, _TEXT_POINTS[1] * size)
            written.add(place)


HOOKS = Hooks(draw_on_screen=_draw_on_body, draw_on_timeline=_draw_on_timeline)
