"""Create, update and remove a rig's cylinders, handles and tubes."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ...core.errors import WindedError
from ...core.muscles import edits
from ...core.muscles.model import Cylinder, MuscleSet, PathPoint
from .. import memo
from . import empties, properties, record, state, tubes
from .properties import MARK
from .record import RigMuscles


def check_editable(armature: Object) -> None:
    """Raise `WindedError` if the rig's muscles cannot be changed in this file."""
    if _is_linked(armature) and properties.has_muscles(armature):
        raise WindedError(
            f"The muscles of '{armature.name}' come from a linked file; change them in that file."
        )
    if armature.library:
        raise WindedError(
            f"'{armature.name}' is linked from another file; make a library override of it first."
        )
    if not armature.users_scene:
        raise WindedError(f"'{armature.name}' is in no scene; link it to one first.")


def install(armature: Object, fitted: RigMuscles) -> None:
    """Store a newly fitted set on the rig, and create its objects."""
    own = armature.winded_muscles
    # A handler moves the curves during a render, while the viewport must not be reading them.
    render = armature.users_scene[0].render
    own.has_locked, render.use_lock_interface = not render.use_lock_interface, True
    # These are not the properties' defaults, so that rigs stored with 0.1 keep their look.
    own.style, own.stay_inside = "anatomy", True
    _store(armature, fitted, {})
    memo.forget()


def change(armature: Object, muscles: MuscleSet, editing: str = "", chosen: str = "") -> None:
    """Make `muscles` the rig's set, with handles on the muscle `editing`, and `chosen` selected."""
    check_editable(armature)
    make_single_user(armature)
    refit(armature)
    before, own = state.current(armature), armature.winded_muscles
    chosen = chosen or editing or properties.chosen_name(armature)
    own.editing = editing
    placed = {cylinder.name: cylinder for cylinder in before.muscles.cylinders}
    _store(armature, replace(before, muscles=muscles), placed)
    own.line_index = own.lines.find(chosen)


def remove(armature: Object) -> None:
    check_editable(armature)
    make_single_user(armature)
    own = armature.winded_muscles
    items = [link.item for link in (*own.cylinders, *own.handles)] + [own.tubes]
    has_locked, scene = own.has_locked, armature.users_scene[0]
    armature.property_unset(properties.NAME)
    _delete(armature, items)
    if has_locked and (others := properties.rigs_in(scene)):
        others[0].winded_muscles.has_locked = True
    elif has_locked:
        scene.render.use_lock_interface = False
    memo.forget()


def make_single_user(armature: Object) -> None:
    """Give a duplicate objects of its own, since it starts out linked to those of its original."""
    own = armature.winded_muscles
    if own.tubes and own.tubes.data.library and not own.tubes.library:
        own.tubes.data = own.tubes.data.copy()  # an override's linked curves cannot be written
    if not _shares_objects(armature):
        return
    for link in (*own.cylinders, *own.handles):
        if link.item and link.item.parent != armature and link.item.users_collection:
            link.item = _copy_for(armature, link.item)
    if own.tubes and own.tubes.parent == armature:
        _delete(armature, [own.tubes])
    own.tubes, own.has_locked = None, False
    _ensure_tubes(armature)
    update_visibility(armature)


def remove_orphans(scene: Scene) -> None:
    """Remove what a deleted rig has left behind, which is hidden and would still be rendered."""
    loose = (item for item in scene.objects if properties.is_part(item) and item.parent is None)
    _delete(None, [i for i in loose if not i.library and i.users == len(i.users_collection)])


def refit(armature: Object) -> None:
    """Put the objects back on a rig whose rest pose has changed, as when its scale is applied."""
    if _is_linked(armature) or not record.read(armature).has_moved:
        return
    before, now = memo.last(armature, "state"), state.current(armature)
    muscles = edits.rebind(before.muscles, now.muscles.binding) if before else now.muscles
    _store(armature, replace(now, muscles=muscles), {})
    item = armature.winded_muscles.tubes
    item.matrix_basis = item.matrix_parent_inverse = Matrix()


def update_visibility(armature: Object) -> None:
    """Hide and reveal the objects as the panel says."""
    own = armature.winded_muscles
    if _shares_objects(armature):
        return
    wanted = visible_cylinders(armature)
    for name, item in state.cylinders_of(armature).items():
        _hide(item, name not in wanted)
    if own.tubes:
        tubes.upgrade(own.tubes)
        _hide(own.tubes, not own.show_tubes)
        tubes.set_look(own.tubes, own.use_render, own.show_tubes, own.show_through)


def visible_cylinders(armature: Object) -> set[str]:
    """Name the cylinders that the panel wants visible."""
    own = armature.winded_muscles
    if own.show_cylinders or not own.editing:
        return set(own.cylinders.keys() if own.show_cylinders else ())
    return {wrap.cylinder for wrap in record.read(armature).muscles.muscle(own.editing).wraps}


def _is_linked(armature: Object) -> bool:
    """Test whether the rig's muscles belong to another file."""
    override = armature.override_library
    return bool(armature.library or (override and properties.has_muscles(override.reference)))


def _shares_objects(armature: Object) -> bool:
    """Test whether the rig is a duplicate that still uses another rig's objects."""
    own = armature.winded_muscles
    if _is_linked(armature) or not armature.users:
        return False
    if own.tubes and own.tubes.parent == armature and own.tubes.data.users == 1:
        return False
    items = filter(None, [own.tubes, *(link.item for link in own.cylinders)])
    is_loose = bool(own.tubes and own.tubes.users_collection and own.tubes.parent is None)
    return is_loose or any(i.parent != armature and properties.has_muscles(i.parent) for i in items)


def _store(armature: Object, new: RigMuscles, placed: dict[str, Cylinder]) -> None:
    own = armature.winded_muscles
    record.write(armature, new)
    _fill_lists(own, new.muscles)
    _put_cylinders(armature, new.muscles, placed)
    _put_handles(armature, new.muscles)
    _ensure_tubes(armature)
    update_visibility(armature)
    armature.update_tag()


def _fill_lists(own: Any, muscles: MuscleSet) -> None:
    """Fill the panel's lists of lines and groups."""
    _clear(own.lines)
    for muscle in muscles.muscles:
        line = own.lines.add()
        line.name, line.group = muscle.name, muscle.group
    for index in reversed(range(len(own.groups))):
        if own.groups[index].name not in muscles.groups:
            own.groups.remove(index)
    for name in [name for name in muscles.groups if name not in own.groups]:
        own.groups.add().name = name


def _put_cylinders(armature: Object, muscles: MuscleSet, placed: dict[str, Cylinder]) -> None:
    """Give each cylinder an empty. Those that match `placed` keep their transform."""
    own, items = armature.winded_muscles, state.cylinders_of(armature)
    kept = {items.get(cylinder.name) for cylinder in muscles.cylinders}
    spare = [link.item for link in own.cylinders if link.item not in kept]
    _clear(own.cylinders)
    _delete(armature, spare)
    for cylinder in muscles.cylinders:
        item = items.get(cylinder.name)
        if item is None:
            item = empties.new_cylinder(f"Cylinder {cylinder.name}")
            link_beside(armature, item)
        if placed.get(cylinder.name) != cylinder:
            empties.place_cylinder(item, armature, cylinder)
        _link(own.cylinders, cylinder.name, item)


def _put_handles(armature: Object, muscles: MuscleSet) -> None:
    own = armature.winded_muscles
    old = [link.item for link in own.handles]
    _clear(own.handles)
    _delete(armature, old)
    for index, stop in enumerate(muscles.muscle(own.editing).path if own.editing else ()):
        if isinstance(stop, PathPoint):
            item = empties.new_handle(f"Point {index + 1} of {own.editing}", muscles.binding)
            link_beside(armature, item)
            empties.place_point(item, armature, stop)
            _link(own.handles, str(index), item)


def _ensure_tubes(armature: Object) -> None:
    own = armature.winded_muscles
    if own.tubes is None:
        own.tubes = tubes.new_tubes(f"{armature.name} Muscles")
        own.tubes.parent, own.tubes[MARK] = armature, True
    if not own.tubes.users_collection:
        link_beside(armature, own.tubes)


def link_beside(armature: Object, item: Object) -> None:
    """Link an object to the rig's own collection, where the outliner folds it under the rig."""
    homes = (c for c in armature.users_collection if not (c.library or c.override_library))
    next(homes, armature.users_scene[0].collection).objects.link(item)


def _copy_for(armature: Object, original: Object) -> Object:
    item = original.copy()
    if item.parent_bone:  # even if the original rig has since been deleted
        item.parent, item.parent_type, item.parent_bone = armature, "BONE", original.parent_bone
        item.matrix_parent_inverse = original.matrix_parent_inverse  # which a new parent resets
    link_beside(armature, item)
    return item


def _clear(items: Any) -> None:
    """Empty a collection. On a library override, Blender's own `clear` leaves one item behind."""
    for index in reversed(range(len(items))):
        items.remove(index)


def _link(links: Any, name: str, item: Object) -> None:
    link = links.add()
    link.name, link.item = name, item


def _hide(item: Object, is_hidden: bool) -> None:
    """Hide or reveal an object with the eye, since one that is disabled is not evaluated."""
    for layer in (layer for scene in item.users_scene for layer in scene.view_layers):
        if item.hide_get(view_layer=layer) != is_hidden:
            with suppress(RuntimeError):  # its collection is excluded from this layer
                item.hide_set(is_hidden, view_layer=layer)


def _delete(armature: Object | None, items: Iterable[Object | None]) -> None:
    doomed = [item for item in items if item]
    data = [block for item in doomed if item.type == "CURVES" for block in tubes.data_of(item)]
    data += [item.animation_data.action for item in doomed if item.animation_data]
    delete(armature, doomed, data)


def delete(armature: Object | None, items: list[Object], data: Iterable[ID | None]) -> None:
    """Delete objects, and then in turn what is unused of `data`. The rig takes over as active."""
    layer = bpy.context.view_layer
    if layer.objects.active in items:
        layer.objects.active = armature
    blocks = dict.fromkeys(block for block in data if block)
    if items:
        bpy.data.batch_remove(items)
    for block in blocks:
        if not block.users:
            bpy.data.batch_remove([block])
