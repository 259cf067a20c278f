"""Put the muscles' bulges on a character's own skin as shape keys, and take them off again.

Drivers set the shape keys from the readouts' empty, so the skin's own animation plays on as it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve, Mesh, Object, ShapeKey

from ...core.arrays import Array
from ...core.errors import WindedError, listing
from ..drawing.meshes import attached_objects, matrix_on, skins_of, transform_points, vertices_of
from ..storage.notes import Note
from ..temporary import setting
from . import baked_heat, baked_readouts
from .baked_readouts import property_name

_NOTE = Note("winded_bulges", version=1)
_SHARED = "winded_shared_mesh"
"""On a mesh that was copied to bulge alone: the one that it shared with another character."""


@dataclass(frozen=True, eq=False)
class SkinBulges:
    """What one mesh gets."""

    item: Object
    moves: Mapping[str, Array]
    """Each region's full bulge `(vertices, 3)`, in the mesh's own space."""
    cover: Array
    """How far each vertex is in each region, `(vertices, regions)`."""


def bulging(armature: Object) -> list[Object]:
    """List the character's meshes that have bulges."""
    meshes = (item for item in attached_objects(armature) if item.type == "MESH")
    return [item for item in meshes if _NOTE.is_on(item.data) or baked_heat.modifier_of(item)]


def check_removable(armature: Object) -> None:
    for item in bulging(armature):
        _NOTE.check_not_newer(item.data)
        _check_mode(item)
        if item.data.library or item.data.override_library:
            raise WindedError(
                f"The bulges of '{item.name}' come from a linked file; bake or remove them there."
            )


def choose(armature: Object) -> tuple[list[Object], list[str]]:
    """Choose one object for each of the rig's meshes that can bulge. Warnings come with them."""
    skins, chosen = skins_of(armature), dict[Mesh, Object]()
    notes: dict[str, list[str]] = {}
    for item in skins:
        mesh = item.data
        _check_mode(item)
        if item.library or mesh.library or mesh.override_library:
            note = "{} cannot bulge, being linked; make the mesh local, or bake in its own file."
        elif mesh.shape_keys and not mesh.shape_keys.use_relative:
            note = "{} cannot bulge with absolute shape keys; make them relative."
        elif chosen.setdefault(mesh, item) != item or _is_mirrored(item):
            note = "Both copies of {} bulge as one; apply any Mirror, and give each its own mesh."
        else:
            continue
        notes.setdefault(note, []).append(f"'{item.name}'")
    warnings = [note.format(listing(names, 4)) for note, names in notes.items()]
    return list(chosen.values()), warnings


def rest_vertices(item: Object, armature: Object) -> Array:
    """Read a mesh's vertices at rest, in the rig's space."""
    return transform_points(_basis(item.data).astype(float), matrix_on(armature, item))


def write(
    armature: Object, skins: Sequence[SkinBulges], holder: Object, regions: Sequence[str]
) -> list[Object]:
    """Add the shape keys and the heat map, which follow the readouts on `holder`."""
    tree, changed = baked_heat.new_tree(f"{armature.name} Muscle Heat", holder, regions), []
    own = skins_of(armature)
    for skin in skins:
        items = [item for item in own if item.data == skin.item.data]
        _make_single_user(items)
        _add_keys(skin, armature, holder)
        baked_heat.add(items, skin.cover, tree)
        changed += items
    return changed


def remove(armature: Object) -> None:
    """Take the bulges and the heat map off, and leave the meshes as they were before."""
    items = bulging(armature)
    baked_heat.remove_modifiers(items)
    for mesh in {item.data for item in items if _NOTE.is_on(item.data)}:
        own = [item for item in items if item.data == mesh]
        _make_single_user(own, is_noted=False)  # a linked duplicate keeps its bulges
        _strip(own[0])
        _share_again(own)


@contextmanager
def for_export(armature: Object, takes: Sequence[str]) -> Iterator[None]:
    """Ready the skin for an exporter that is to write the takes of these names.

    The heat map is off, since FBX's exporter would drop the mesh's shape keys. The bulges lie flat
    unless the one take is that which they were baked from.
    """
    is_foreign = bool(takes) and list(takes) != [baked_readouts.baked_name(armature)]
    with ExitStack() as stack:
        for item in bulging(armature):
            if modifier := baked_heat.modifier_of(item):
                stack.enter_context(setting(modifier, show_viewport=False, show_render=False))
            for block, curve in _generated(item.data) if is_foreign else ():
                stack.enter_context(setting(block, value=0.0))
                if curve:
                    stack.enter_context(setting(curve, mute=True))
        yield


def _check_mode(item: Object) -> None:
    if item.data.is_editmode:
        raise WindedError(f"'{item.name}' is in Edit Mode; switch to Object Mode.")


def _is_mirrored(item: Object) -> bool:
    return any(modifier.type == "MIRROR" and modifier.show_render for modifier in item.modifiers)


def _basis(mesh: Mesh) -> Array:
    return _points(mesh.shape_keys.reference_key) if mesh.shape_keys else vertices_of(mesh)


def _points(block: ShapeKey) -> Array:
    points = np.empty((len(block.data), 3), "f4")
    block.data.foreach_get("co", points.ravel())
    return points


def _add_keys(skin: SkinBulges, armature: Object, holder: Object) -> None:
    item, mesh = skin.item, skin.item.data
    had_keys = mesh.shape_keys is not None
    had_animation = had_keys and mesh.shape_keys.animation_data is not None
    basis, names = _basis(mesh), []
    if skin.moves and not had_keys:
        item.shape_key_add(name="Basis", from_mix=False)
    for region, moves in skin.moves.items():
        block = item.shape_key_add(name=f"Muscle {region}", from_mix=False)
        block.data.foreach_set("co", (basis + moves).astype("f4").ravel())
        block.value = 0.0
        curve = block.driver_add("value")
        baked_readouts.drive(curve, holder, property_name(region, "bulge"))
        # In Rest Position, the skin is at rest too.
        baked_readouts.add_variable(curve, "at_rest", armature, "data.pose_position")
        curve.driver.type, curve.driver.expression = "SCRIPTED", "value * (1 - at_rest)"
        names.append(block.name)
    _NOTE.write(mesh, {"names": names, "had_keys": had_keys, "had_animation": had_animation})
    mesh.update()


def _strip(item: Object) -> None:
    """Delete the generated shape keys, and what was made to hold them."""
    mesh = item.data
    note: dict[str, object] = _NOTE.read(mesh, dict) or {}
    doomed = [block.name for block, _ in _generated(mesh)]
    del mesh[_NOTE.key]
    baked_heat.remove_attributes(mesh)
    if (key := mesh.shape_keys) is None:
        return
    active = item.active_shape_key.name if item.active_shape_key else ""
    for name in doomed:
        key.key_blocks[name].driver_remove("value")
        item.shape_key_remove(key.key_blocks[name])
    item.active_shape_key_index = max(key.key_blocks.find(active), 0)
    data = key.animation_data
    if data and not (note.get("had_animation") or data.action or data.drivers or data.nla_tracks):
        key.animation_data_clear()
    if len(key.key_blocks) == 1 and not note.get("had_keys", True):
        item.shape_key_clear()
    mesh.update()


def _generated(mesh: Mesh) -> Iterator[tuple[ShapeKey, FCurve | None]]:
    """Yield the generated shape keys with their drivers, by which renamed ones are known."""
    key, names = mesh.shape_keys, _NOTE.read(mesh, lambda names, **_: list(names)) or ()
    for block in key.key_blocks[1:] if key else ():
        curve = key.animation_data and key.animation_data.drivers.find(block.path_from_id("value"))
        variables = [variable.name for variable in curve.driver.variables] if curve else []
        if block.name in names or variables == ["value", "at_rest"]:
            yield block, curve


def _make_single_user(items: list[Object], *, is_noted: bool = True) -> None:
    """Give the objects a copy of their mesh, if any other has it too."""
    mesh = items[0].data
    if any(other.data == mesh and other not in items for other in bpy.data.objects):
        copy = mesh.copy()
        if is_noted:
            copy[_SHARED] = mesh
        for item in items:
            item.data = copy


def _share_again(items: list[Object]) -> None:
    """Give the objects back the mesh that they shared, unless either has changed since."""
    copy = items[0].data
    if not isinstance(shared := copy.get(_SHARED), Mesh):
        return
    del copy[_SHARED]

    def shapes(mesh: Mesh) -> list[bytes]:
        blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
        return [_points(block).tobytes() for block in blocks]

    def weights(mesh: Mesh) -> list[list[tuple[int, float]]]:
        return [[(g.group, g.weight) for g in vertex.groups] for vertex in mesh.vertices]

    if (
        copy.unit_test_compare(mesh=shared) == "Same"
        and copy.materials[:] == shared.materials[:]
        and all(read(copy) == read(shared) for read in (shapes, weights))
    ):
        for item in items:
            item.data = shared
        bpy.data.meshes.remove(copy)
