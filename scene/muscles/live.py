"""The handlers that keep each rig's lines in step with its pose, in views and in renders."""

from __future__ import annotations

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...core.errors import WindedError
from ...core.muscles.frames import affine, transform_points
from ...core.muscles.model import PathPoint
from .. import memo
from ..hooks import Hooks, undo_at_exit
from ..properties import fatigue_panel as fatigue_properties
from . import drawing, empties, objects, properties, record, state, tubes
from .drawing import MuscleDrawing

_seen_rigs: set[int] = set()


def refresh(armature: Object, depsgraph: Depsgraph) -> None:
    """Update the rig's tubes and handles to the pose that `depsgraph` holds."""
    own, is_render = armature.winded_muscles, depsgraph.mode == "RENDER"
    is_wanted = own.use_render if is_render else own.show_overlay or own.show_tubes
    if not is_wanted or armature.mode == "EDIT":
        return
    drawn, item = drawing.of(armature, depsgraph), own.tubes
    if item and item.parent == armature:
        # Filling the curves calls this again, which must then do nothing.
        memo.remembered(item, "filled", drawn, lambda: _filled(item, drawn))
    if own.editing and not is_render:
        _carry_handles(armature, depsgraph, drawn)


def _filled(item: Object, drawn: MuscleDrawing) -> MuscleDrawing:
    tubes.fill(item, drawn)
    return drawn


def _carry_handles(armature: Object, depsgraph: Depsgraph, drawn: MuscleDrawing) -> None:
    """Move the handles of points on sliding parts, such as the scapula, with those parts."""
    tracer, muscles = drawn.rig.tracer, drawn.rig.muscles
    moved = drawn.paths.parts[0]
    path = muscles.muscle(armature.winded_muscles.editing).path
    pose = armature.evaluated_get(depsgraph).pose.bones
    for stop, item in state.handles_of(armature).items():
        if isinstance(point := path[stop], PathPoint) and point.part:
            bone = muscles.binding.bones[point.bone]
            in_stance = affine(np.array(bone.head), np.array(bone.rotation))
            shown = moved[tracer.frames.row(point)] @ in_stance
            unslid = transform_points(shown, np.array(point.offset))
            shown[:3, 3] += tracer.locate(point, drawn.posed.poses) - unslid
            shown[:3] *= drawn.posed.to_armature[0]
            parent = pose[point.bone].matrix @ empties.child_matrix(armature.data.bones[point.bone])
            inverse = parent.inverted_safe() @ Matrix(shown)
            if not np.allclose(inverse, item.matrix_parent_inverse, rtol=1e-5, atol=1e-6):
                item.matrix_parent_inverse = inverse


def _is_stage(scene: Scene) -> bool:
    return scene.name.startswith(".winded")


def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    for armature in () if _is_stage(scene) else properties.rigs_in(scene):
        try:
            refresh(armature, depsgraph)
        except WindedError:  # the panel shows it
            memo.drop(armature, depsgraph.mode)


def _on_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT" or _is_stage(scene):
        return
    if bpy.data.hair_curves:
        count = len(bpy.data.objects)
        memo.remembered(scene, "swept", count, lambda: objects.remove_orphans(scene))
    for armature in properties.rigs_in(scene):
        with suppress(WindedError):
            record.check_not_newer(armature)
            objects.make_single_user(armature)
            objects.refit(armature)
            if armature.session_uid not in _seen_rigs:  # appended or linked, with all on show
                _seen_rigs.add(armature.session_uid)
                objects.update_visibility(armature)
            state.current(armature)  # which the next `refit` starts from
    _on_frame(scene, depsgraph)


def _on_save(*_: object) -> None:
    """Finish the tubes that hold a draft, since a Blender without Winded renders them as saved."""
    for item in filter(properties.is_part, bpy.data.objects):
        if (drawn := memo.last(item, "filled")) and drawn.is_draft:
            tubes.fill(item, drawn.finished())


def _on_replaced_data(*_: object) -> None:
    memo.forget()


def _on_setting(armature: Object) -> None:
    with suppress(WindedError):
        objects.update_visibility(armature)
    armature.update_tag()


_HOOKS = Hooks(
    frame_change_post=_on_frame,
    depsgraph_update_post=_on_edit,
    save_pre=_on_save,
    load_pre=_on_replaced_data,
    undo_pre=_on_replaced_data,
    redo_pre=_on_replaced_data,
)


def register() -> None:
    """Attach the handlers, if they are not yet: a script needs them with the extension off."""
    if _HOOKS.is_attached:
        return
    fatigue_properties.register()
    properties.register(_on_setting)
    _HOOKS.attach()
    undo_at_exit(unregister)


def unregister() -> None:
    if not _HOOKS.is_attached:
        return
    _HOOKS.detach()
    _seen_rigs.clear()
    properties.unregister()
    memo.forget()
