"""The differences between Blender 4.2 and 5.2. No other module asks for the version."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Object, PoseBone

HAS_SLOTS = bpy.app.version >= (4, 4)

Slot = Any
"""An `ActionSlot`, or None before Blender 4.4, where an action animates one thing."""


def slots(action: Action) -> list[Slot]:
    """List the action's slots that could animate an object."""
    if not HAS_SLOTS:
        return [None]
    return [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]


def slots_for(action: Action, owner: ID) -> list[Slot]:
    """List the action's slots that are for the kind of data-block that `owner` is."""
    if HAS_SLOTS:
        return [slot for slot in action.slots if slot.target_id_type == owner.id_type]
    # An imported action that has never played has no `id_root` to tell by.
    if any(curve.data_path.startswith("pose.") for curve in action.fcurves):
        return []
    return [None] if any(_has_path(owner, curve.data_path) for curve in action.fcurves) else []


def _has_path(owner: ID, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True


def first_slot(action: Action) -> Slot:
    return action.slots[0] if HAS_SLOTS else None


def slot_name(slot: Slot) -> str:
    return slot.identifier if slot else ""


def assigned_slot(user: Any) -> Slot:
    """Return the slot that is assigned to animation data or to an NLA strip."""
    return user.action_slot if HAS_SLOTS else None


def assign(user: Any, action: Action | None, slot: Slot) -> None:
    """Assign an action and its slot to animation data or to an NLA strip.

    Given the action alone, Blender would often leave the slot empty.
    """
    user.action = action
    if HAS_SLOTS and action:
        user.action_slot = slot


def new_slot(action: Action, owner: ID) -> Slot:
    if not HAS_SLOTS:
        action.id_root = owner.id_type
        return None
    slot = action.slots.new(owner.id_type, owner.name)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    action.layers[0].strips[0].channelbag(slot, ensure=True)
    return slot


def share_of(action: Action, owner: ID) -> tuple[Action, Slot]:
    """Give `owner` a new slot of the action or, before slots, an action with a like name."""
    is_taken = not HAS_SLOTS and action.users
    action = bpy.data.actions.new(f"{action.name} {owner.name}") if is_taken else action
    return action, new_slot(action, owner)


def keep_only_slot(action: Action, name: str) -> Slot:
    if not HAS_SLOTS:
        return None
    for slot in [slot for slot in action.slots if slot.identifier != name]:
        action.slots.remove(slot)
    return action.slots[0]


def curves(action: Action, slot: Slot) -> list[FCurve]:
    return [curve for holder in _holders(action, slot) for curve in holder.fcurves]


def all_curves(action: Action) -> Iterator[FCurve]:
    for slot in action.slots if HAS_SLOTS else [None]:
        for holder in _holders(action, slot):
            yield from holder.fcurves


def ensure_curve(action: Action, slot: Slot, path: str, index: int, group: str) -> FCurve:
    holder = _holders(action, slot)[0]
    curve = holder.fcurves.find(path, index=index)
    if curve is None:
        curve = holder.fcurves.new(path, index=index)
        if group:
            curve.group = holder.groups.get(group) or holder.groups.new(group)
    return curve


def remove_curve(action: Action, slot: Slot, curve: FCurve) -> None:
    _holders(action, slot)[0].fcurves.remove(curve)


def _holders(action: Action, slot: Slot) -> list[Any]:
    """List what holds a slot's F-curves: its channel bags or, before slots, the action."""
    if not HAS_SLOTS:
        return [action]
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips if slot)
    return [bag for bag in bags if bag]


def fbx_importers() -> list[Callable[..., set[str]]]:
    """List the FBX importers: the exporter's counterpart, then the newer one, which reads ASCII."""
    return [
        bpy.ops.import_scene.fbx,
        *([bpy.ops.wm.fbx_import] if bpy.app.version >= (4, 5) else []),
    ]


def gltf_take_name(action: Action, armature: Object) -> str:
    """Return the take's name without the object's, which the glTF importer adds before slots."""
    return action.name if HAS_SLOTS else action.name.removesuffix(f"_{armature.name}")


def node_tree(owner: Any) -> Any:
    """Return a material's or a world's node tree, which needs turning on before Blender 5.0."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def clear_curves(item: Object) -> None:
    """Empty a Curves object. Blender 4.2 can only swap its data for new."""
    old = item.data
    if hasattr(old, "remove_curves"):
        old.remove_curves()
    elif len(old.curves):
        item.data, name = bpy.data.hair_curves.new(old.name), old.name
        for material in old.materials:
            item.data.materials.append(material)
        bpy.data.hair_curves.remove(old)
        item.data.name = name


def strips_of(scene: Any) -> Any:
    """Return the strips of a scene's sequencer, which were "sequences" before Blender 4.4."""
    editor = scene.sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def render_video(render: Any) -> None:
    """Make renders go to a video file, which Blender 5 chooses apart from the format."""
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"


def keep_overrides(item: Object, group: str, *subgroups: str) -> None:
    """Make a library override's property groups survive saving.

    Blender 5 forgets a group that the linked object lacks, so call this before each save.
    """
    if (override := item.override_library) and bpy.app.version >= (5, 0):
        paths = [group, *(f"{group}.{name}" for name in subgroups)]
        for path in paths:
            attrgetter(path)(override.reference).name = ""  # which creates it, in memory alone
        for whole in [entry for entry in override.properties if entry.rna_path in paths]:
            override.properties.remove(whole)
        override.operations_update()


def call(operator: Any, **options: Any) -> set[str]:
    """Run one of Blender's operators, leaving out the options that this version lacks."""
    known = operator.get_rna_type().properties.keys()
    return operator(**{name: value for name, value in options.items() if name in known})


def failure(error: Exception) -> str:
    """Extract the gist of an operator's error, which often comes as a whole traceback."""
    lines = [
        line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")
    ]
    return lines[-1].removeprefix("Error: ").strip(" .")[:160] if lines else type(error).__name__


def selection_holder(bone: PoseBone) -> Any:
    """Return what has a bone's `select`, which moved from the bone to the pose in Blender 5.0."""
    return bone if hasattr(bone, "select") else bone.bone


def is_selected(bone: PoseBone) -> bool:
    """Tell whether a bone is selected and on show. One that is hidden keeps its old selection."""
    holder, groups = selection_holder(bone), bone.bone.collections
    is_shown = not groups or any(group.is_visible_effectively for group in groups)
    return bool(holder.select and is_shown and not holder.hide)
