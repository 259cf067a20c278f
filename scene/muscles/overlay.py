"""Draw the lines, the cylinders and the legend in the viewport."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import bpy
import gpu
import numpy as np
from bpy.types import Object

from ...core import rotation
from ...core.arrays import Z
from ...core.errors import WindedError
from .. import memo
from ..drawing import paint
from ..hooks import Hooks
from . import drawing, objects, properties
from .drawing import MuscleDrawing

_WIDTH = 1.5  # pixels: thin, as hundreds of lines overlap
_CHOSEN, _CYLINDER, _SUNK = (1.0, 1.0, 1.0, 1.0), (0.1, 0.9, 0.55, 0.8), (1.0, 0.8, 0.0, 1.0)


def draw_rig(armature: Object, drawn: MuscleDrawing, size: float = 1.0) -> None:
    """Draw one rig's lines and cylinders under the view's matrices. `size` is the UI scale."""
    own = armature.winded_muscles
    width, through = _WIDTH * size * own.thickness, own.show_through
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(armature.matrix_world)
        paint.polylines(drawn.points, drawn.counts, drawn.colours, width, through=through)
        _draw_chosen(own.editing or properties.chosen_name(armature), drawn, 2 * width)
        _draw_cylinders(objects.visible_cylinders(armature), drawn, size)


def _draw_chosen(name: str, drawn: MuscleDrawing, width: float) -> None:
    tracer = drawn.rig.tracer
    if name in tracer.names and (line := tracer.names.index(name)) in drawn.shown:
        points = drawn.paths.points[0, tracer.starts[line] : tracer.starts[line + 1]]
        colour = np.array([_SUNK if drawn.paths.sunk[0, line] else _CHOSEN])
        size = drawn.posed.to_armature[0]
        paint.polylines(points * size, np.array([len(points)]), colour, width, through=True)


def _draw_cylinders(names: set[str], drawn: MuscleDrawing, width: float) -> None:
    cylinders, used = drawn.rig.muscles.cylinders, drawn.paths.cylinders
    rows = [row for row, cylinder in enumerate(cylinders) if cylinder.name in names]
    if rows:
        radii, lengths = used.radii[0, rows], np.array([cylinders[row].length for row in rows])
        turns = rotation.to_matrix(rotation.between(Z, used.axes[0, rows]))
        shapes = turns * np.stack([radii, radii, lengths / 2], axis=-1)[:, None]
        size = drawn.posed.to_armature[0]
        paint.cages(used.centres[0, rows] * size, shapes * size, _CYLINDER, width)


def _visible_drawings() -> Iterator[tuple[Object, MuscleDrawing]]:
    context = bpy.context
    if not context.space_data.overlay.show_overlays:
        return
    for armature in properties.rigs_in(context.scene):
        if armature.winded_muscles.show_overlay and paint.is_in_view(armature):
            with suppress(WindedError):  # the panel shows it
                drawn = memo.last(armature, "VIEWPORT")
                yield armature, drawn or drawing.of(armature, context.evaluated_depsgraph_get())


def _draw_lines() -> None:
    for armature, drawn in _visible_drawings():
        draw_rig(armature, drawn, bpy.context.preferences.system.ui_scale)


def _draw_legends() -> None:
    size = bpy.context.preferences.system.ui_scale
    shown = _visible_drawings()
    scales = (d.scale for rig, d in shown if rig.winded_muscles.show_legend and d.scale.title)
    for row, scale in enumerate(dict.fromkeys(scales)):
        paint.legend(scale, 70 * size, (70 + 56 * row) * size, size)


HOOKS = Hooks(draw_in_world=_draw_lines, draw_on_screen=_draw_legends)
