"""Measuring the walk-through with Blender alone, so that it works with Winded disabled too."""

import bpy
import numpy as np
from mathutils import Vector

DEMO_BONES = ("thigh.L", "thigh.R", "hand.L", "hand.R")
_SAMPLES, _PIXELS, _VIEW_METRES = 25, 64, 2.4


def the_rig():
    (rig,) = (item for item in bpy.context.scene.objects if item.type == "ARMATURE")
    return rig


def skins():
    meshes = (item for item in bpy.context.scene.objects if item.type == "MESH")
    return [item for item in meshes if item.find_armature()]


def span():
    return tuple(the_rig().animation_data.action.frame_range)


def motion(bones=DEMO_BONES):
    """Sample the scene's character at even steps through the action that it plays."""
    scene, rig = bpy.context.scene, the_rig()
    action, hips, hands, boxes = rig.animation_data.action, [], [], []
    (first, last), rate = span(), scene.render.fps / scene.render.fps_base
    for frame in np.linspace(first, last, _SAMPLES):
        scene.frame_set(int(frame), subframe=frame % 1)
        joints = np.array([rig.matrix_world @ rig.pose.bones[bone].head for bone in bones])
        hips.append(joints[:2].mean(axis=0).tolist())
        hands.append(joints[2:].tolist())
        vertices = np.vstack([_vertices(skin) for skin in skins()])
        boxes.append([vertices.min(axis=0).tolist(), vertices.max(axis=0).tolist()])
    scene.frame_set(1)
    seconds = (last - first) / rate
    return {"action": action.name, "seconds": seconds, "hips": hips, "hands": hands, "skin": boxes}


def _vertices(item):
    evaluated = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, world = evaluated.to_mesh(), np.array(evaluated.matrix_world)
    places = np.empty((len(mesh.vertices), 3), "f4")
    mesh.vertices.foreach_get("co", places.ravel())
    evaluated.to_mesh_clear()
    return places @ world[:3, :3].T + world[:3, 3]


def line_of(curve):
    return _vertices(curve)[:, :2].tolist()


def prepare_render(walk, folder):
    """Set up a render of the walk's last frame, far from the current one, with no skin."""
    scene = bpy.context.scene
    for skin in skins():
        skin.hide_render = True
    scene.camera = bpy.data.objects.new("Close-Up", bpy.data.cameras.new("Close-Up"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", _VIEW_METRES
    scene.camera.location = Vector((*walk["hips"][-1][:2], 1)) + Vector((0, -3, 0))
    scene.camera.rotation_euler = np.pi / 2, 0, 0
    render = scene.render
    render.engine, render.film_transparent = "CYCLES", True  # the other engines need OpenGL
    render.resolution_x = render.resolution_y = _PIXELS
    render.filepath = str(folder / "render#")
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    scene.frame_start = scene.frame_end = int(span()[1])


def rendered():
    """The share of the picture that is covered, and from what height to what height."""
    image = bpy.data.images.load(
        bpy.context.scene.render.frame_path(frame=bpy.context.scene.frame_end)
    )
    is_covered = np.array(image.pixels)[3::4].reshape(_PIXELS, _PIXELS) > 0.1
    bpy.data.images.remove(image)
    heights = 1 + ((np.flatnonzero(is_covered.any(axis=1)) + 0.5) / _PIXELS - 0.5) * _VIEW_METRES
    return {"cover": is_covered.mean(), "heights": [*heights[:1], *heights[-1:]]}


def contents():
    """What each step adds, and an undo takes away."""
    rigs = [item for item in bpy.data.objects if item.type == "ARMATURE"]
    data = rigs[0].animation_data if rigs else None
    return {
        "playing": data.action.name if data and data.action else None,
        "actions": bpy.data.actions.keys(),
        "objects": bpy.data.objects.keys(),
        "texts": bpy.data.texts.keys(),
        "scenes": bpy.data.scenes.keys(),
    }
