"""What an armature's panels show, as plain values."""

import bpy


def panel_values(armature):
    names = [each.identifier for each in armature.bl_rna.properties]
    return dict(
        pair for name in names if name.startswith("winded") for pair in _flat(armature, name, name)
    )


def _flat(owner, name, path):
    kind, value = owner.bl_rna.properties[name], getattr(owner, name)
    if kind.is_hidden or not (kind.is_runtime or name == "name"):
        return
    if kind.type == "COLLECTION":
        for index, row in enumerate(value):
            yield from _members(row, f"{path}[{index}]")
    elif isinstance(value, bpy.types.PropertyGroup):
        yield from _members(value, path)
    elif owner.is_property_set(name):
        is_array = getattr(kind, "is_array", False)
        yield path, list(value) if is_array else getattr(value, "name", value)


def _members(group, path):
    for each in group.bl_rna.properties:
        yield from _flat(group, each.identifier, f"{path}.{each.identifier}")
