"""The handlers that keep each rig's lines in step with its pose, in views and in renders."""

from __future__ import annotations

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from mathutils import Matrix

from ...core.errors import WindedError
from ...core.muscles.frames import affine
from ...core.muscles.model import Point
from .. import memo
from ..hooks import Hooks, undo_at_exit
from ..properties import fatigue_panel as fatigue_properties
from . import drawing, empties, outfit, properties, record, rigged, tubes
from .drawing import MuscleDrawing

_met: set[int] = set()


def refresh(armature: Object, depsgraph: Depsgraph) -> None:
    own, is_render = armature.winded_muscles, depsgraph.mode == "RENDER"
    is_wanted = own.use_render if is_render else own.show_overlay or own.show_tubes
    if not is_wanted or armature.mode == "EDIT":
        return
    drawn, item = drawing.of(armature, depsgraph), own.tubes
    if item and item.parent == armature:
        # Filling the curves calls this again, which must then do nothing.
        lines = drawn.points, drawn.counts, drawn.colours, drawn.radii
        memo.remembered(item, "filled", drawn, lambda: tubes.fill(item, *lines))
    if own.editing and not is_render:
        _carry_handles(armature, depsgraph, drawn)


def _carry_handles(armature: Object, depsgraph: Depsgraph, drawn: MuscleDrawing) -> None:
    """A scapula or a kneecap slides over its bone, and takes the handles of its points along."""
    tracer, muscles = drawn.rig.tracer, drawn.rig.muscles
    moved = tracer.frames.derived(tracer.of_bones(drawn.take.poses))[0]
    path = muscles.muscle(armature.winded_muscles.editing).path
    pose = armature.evaluated_get(depsgraph).pose.bones
    for stop, item in rigged.handles_of(armature).items():
        if isinstance(point := path[stop], Point) and point.part:
            bone = muscles.binding.bones[point.bone]
            shown = moved[tracer.frames.row(point)] @ affine(
                *map(np.array, (bone.head, bone.rotation))
            )
            shown[:3] *= drawn.take.to_armature[0]
            parent = pose[point.bone].matrix @ empties.mount(armature.data.bones[point.bone])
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
        memo.remembered(scene, "swept", len(bpy.data.objects), lambda: outfit.sweep(scene))
    for armature in properties.rigs_in(scene):
        with suppress(WindedError):
            record.check_not_newer(armature)
            outfit.adopt(armature)
            outfit.reseat(armature)
            if armature.session_uid not in _met:  # one that is appended or linked has all on show
                _met.add(armature.session_uid)
                outfit.show(armature)
            rigged.current(armature)  # which the next `reseat` starts from
    _on_frame(scene, depsgraph)


def _on_replaced_data(*_: object) -> None:
    memo.forget()


def _on_setting(armature: Object) -> None:
    with suppress(WindedError):
        outfit.show(armature)
    armature.update_tag()


_HOOKS = Hooks(
    frame_change_post=_on_frame,
    depsgraph_update_post=_on_edit,
    load_pre=_on_replaced_data,
    undo_pre=_on_replaced_data,
    redo_pre=_on_replaced_data,
)


def register() -> None:
    """Safe to repeat: a script needs these without having enabled the extension."""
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
    _met.clear()
    properties.unregister()
    memo.forget()
