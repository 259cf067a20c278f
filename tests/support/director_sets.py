"""Scenes for the director's tests in Blender, and what Blender's own evaluation shows of them."""

import bpy
import numpy as np
from scenes import contents, scene_state

from winded import api

MOVE = [
    {"id": "take", "type": "pick_up", "target": "Cube"},
    {"id": "place", "type": "put_down", "target": "Spot"},
]


def add_box(name, location, size=(0.08, 0.08, 0.08)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    item = bpy.context.object
    item.name, item.scale = name, size
    return item


def add_empty(name, location, parent=None):
    item = bpy.data.objects.new(name, None)
    item.location, item.parent = location, parent
    bpy.context.scene.collection.objects.link(item)
    return item


def add_desk(x=0.0, suffix=""):
    """Add a cube and a spot, within the reach of a character at `(x, 0)`."""
    add_box(f"Desk{suffix}", (x, -0.6, 0.93), (1, 0.5, 0.04))
    cube = add_box(f"Cube{suffix}", (x - 0.25, -0.47, 0.99))
    return cube, add_empty(f"Spot{suffix}", (x + 0.05, -0.45, 0.99))


def at(item, frame):
    bpy.context.scene.frame_set(int(frame))
    return np.array(item.matrix_world)


def frame_of(result, name, kind):
    return next(e.frame for e in result.events if (e.id, e.type) == (name, kind))


def played(armature, prop, result):
    """World matrices at each frame: the prop's, and `(frames, 2, 4, 4)` those of the hands."""
    bones = [armature.pose.bones[api.map_rig(armature)[role]] for role in ("hand.L", "hand.R")]
    props, hands = [], []
    for frame in range(int(result.frame_range[0]), int(result.frame_range[1]) + 1):
        props.append(at(prop, frame))
        hands.append([armature.matrix_world @ bone.matrix for bone in bones])
    return np.array(props), np.array(hands)


def slip(props, hands, held):
    """The most that a corner of the prop shifts in the hand that holds it, in metres."""
    corner = (np.linalg.inv(hands[held]) @ props[held, None] @ [0.05, 0.05, 0.05, 1])[..., :3]
    scale = np.linalg.norm(hands[0, 0, :3, 0])
    return np.linalg.norm(corner - corner[0], axis=-1).max(axis=0).min() * scale


def directed_state():
    """The state that a rerun must repeat, and that an error must leave unchanged."""
    objects = bpy.context.scene.objects
    return (
        scene_state()[0],
        {action.name: contents(action) for action in bpy.data.actions},
        [(m.name, m.frame) for m in bpy.context.scene.timeline_markers],
        {o.name: o.animation_data.action.name for o in objects if _plays(o)},
        {o.name: np.round(o.matrix_world, 5).tolist() for o in objects},
    )


def _plays(item):
    return item.animation_data and item.animation_data.action
