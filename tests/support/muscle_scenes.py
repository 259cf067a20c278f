"""Reading a scene's muscles back as Blender evaluates them."""

import bpy
import numpy as np

from winded import api
from winded.scene import compat

_KINDS = ("objects", "collections", "hair_curves", "materials", "node_groups", "actions", "scenes")


def curves(armature, attribute="position", field="vector", width=3):
    """Read an attribute of the muscles' curves, as one array for each curve."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    data = armature.winded_muscles.tubes.evaluated_get(depsgraph).data
    if not len(data.curves):
        return []
    values = np.empty((len(data.points), width), "f4")
    data.attributes[attribute].data.foreach_get(field, values.ravel())
    return np.split(values, [curve.first_point_index for curve in data.curves][1:])


def drawn_lengths(armature):
    return np.array([np.linalg.norm(np.diff(c, axis=0), axis=1).sum() for c in curves(armature)])


def colours(armature):
    return np.array([curve[0] for curve in curves(armature, "muscle_colour", "color", 4)])


def lengths(armature):
    return api.measure_muscles(armature).lengths


def length_of(armature, name):
    found = api.measure_muscles(armature)
    return found.lengths[:, found.names.index(name)]


def cylinder_of(armature, name):
    """The empty of the last cylinder that a muscle wraps."""
    from winded.scene.muscles import state

    wrap = state.current(armature).muscles.muscle(name).wraps[-1]
    return armature.winded_muscles.cylinders[wrap.cylinder].item


def still(armature):
    """Put the armature in its rest pose, with no action."""
    if armature.animation_data:
        compat.assign(armature.animation_data, None, None)
        armature.animation_data.use_nla = False
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    armature.update_tag()


def traces():
    """All that adding muscles could leave behind."""
    scene = bpy.context.scene
    return (
        [sorted(getattr(bpy.data, kind).keys()) for kind in _KINDS],
        [[key for key in item.keys() if "muscle" in key] for item in scene.objects],  # noqa: SIM118
        scene.render.use_lock_interface,
    )


def add_true_lines(armature):
    """Add muscles that are drawn as thin lines, exactly along their paths."""
    api.add_muscles(armature)
    armature.winded_muscles.style, armature.winded_muscles.stay_inside = "lines", False
