"""The coach beside the performer, the performer's coloured joints, and the hint."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Array, norm, unit
from ...core.coach import figurine
from ...core.coach.joints import JOINTS, LIMBS
from ...core.coach.rules import COLOURS
from ...core.fatigue.settings import JOINT_NAMES
from ..display.joints import mapped_joint_places
from ..drawing import paint
from ..hooks import Hooks
from . import feedback
from .feedback import CoachCue
from .properties import has_script, panel_of

_COACH = np.array([0.2, 0.55, 1.0, 0.85])  # the figurine's colour, as RGBA
_DOT = 0.045  # the size of a joint's dot, as a share of a leg's length
_ROWS = [JOINT_NAMES.index(joint) for joint in JOINTS]
_LEGS = [[JOINTS.index(joint) for joint in limb] for limb in LIMBS[2:]]


def joint_places(armature: Object) -> Array | None:
    """Return the `(JOINTS, 3)` positions in the world, or `None` for what is no humanoid."""
    places = mapped_joint_places(armature)
    return None if places is None else places[_ROWS]


def _cues() -> Iterator[tuple[Object, CoachCue]]:
    if not bpy.context.space_data.overlay.show_overlays:
        return
    for rig in (item for item in bpy.context.scene.objects if item.type == "ARMATURE"):
        is_shown = has_script(rig) and panel_of(rig).show_feedback and paint.is_in_view(rig)
        if is_shown and (cue := feedback.cue_for(rig)):
            yield rig, cue


def _draw_bodies() -> None:
    for armature, cue in _cues():
        if (places := joint_places(armature)) is None:
            continue
        right = unit(np.array(bpy.context.region_data.view_matrix[0][:3]))
        ghost, legs = figurine.ghost_of(cue.script, cue.is_mirrored), places[_LEGS,]
        paint.solid(*figurine.beside(ghost, cue.coach_time, legs, right), _COACH, 0.0)
        if cue.grades is not None:
            paint.dots(places, COLOURS(cue.grades), _DOT * norm(np.diff(legs[0], axis=0)).sum())


def _draw_words() -> None:
    """Draw the caption and the hint of one performer: the active one, if there are several."""
    spoken = [(rig == bpy.context.object, cue) for rig, cue in _cues() if cue.caption]
    if not spoken:
        return
    cue, size = max(spoken, key=lambda pair: pair[0])[1], bpy.context.preferences.system.ui_scale
    paint.legend(COLOURS, 70 * size, 130 * size, size)  # above the muscles'
    paint.caption(cue.caption, 70 * size, 175 * size, 14 * size)
    paint.caption(cue.hint[:1].upper() + cue.hint[1:], 70 * size, 200 * size, 22 * size)


HOOKS = Hooks(draw_in_world=_draw_bodies, draw_on_screen=_draw_words)
