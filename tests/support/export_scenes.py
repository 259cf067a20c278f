"""A small character with all that an export may lose: takes, a face, props and properties."""

import bpy
import numpy as np
from scenes import scene_state, world_matrices

from winded.scene.actions import nla
from winded.scene.actions.tracks import Track, all_strips, bone_path

LENGTH = 8  # frames, which the readers' nine moments fall on
SMILES = {"Left": 1.0, "Right": 0.25, "Still": None}


def add_object(name, data=None):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def add_triangle(name):
    mesh = bpy.data.meshes.new(f"{name} Mesh")
    mesh.from_pydata([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0.1)], [], [(0, 1, 2)])
    mesh.uv_layers.new()
    return add_object(name, mesh)


def stash(owner, track, name):
    """Keep a track as glTF's importer does."""
    nla.add_strip(owner, track, name, 0, LENGTH)
    owner.animation_data.nla_tracks[-1].mute = True


def dress(rig):
    """Give the demo boxer the takes of `SMILES`, a glove held by a constraint, and a camera."""
    old = rig.animation_data.action
    nla.play(rig.animation_data, None)
    bpy.data.actions.remove(old)
    (skin,) = rig.children
    skin.shape_key_add(name="Basis")
    skin.shape_key_add(name="Smile", from_mix=False).data[0].co.z += 0.1
    face, ends = skin.data.shape_keys, np.array([0.0, LENGTH])
    for side, (name, smile) in zip((1, -1, 0.2), SMILES.items(), strict=True):
        body = Track.new(name, rig)
        body.key(bone_path("pelvis", "location"), ends, np.array([[0, 0, 0], [side, 0, 0.1]]))
        turn = np.array([[1, 0, 0, 0], [0.8, 0, 0.6 * side, 0]])
        body.key(bone_path("chest", "rotation_quaternion"), ends, turn)
        stash(rig, body, name)
        if smile:
            own = Track.new(f"{name} Face", face)
            own.key('key_blocks["Smile"].value', ends, np.array([[smile / 2], [smile]]))
            stash(face, own, name)
    for owner in (rig, face):
        nla.play(owner.animation_data, Track.playing(all_strips(owner)[0]))
    follow = add_triangle("Glove").constraints.new("CHILD_OF")
    follow.target, follow.subtarget, follow.set_inverse_pending = rig, "hand.L", False
    camera = add_object("Eye", bpy.data.cameras.new("Lens"))
    camera.parent, camera.parent_type, camera.parent_bone = rig, "BONE", "head"
    rig["game_id"], skin["game_id"], rig["cell"] = 8, 7, [1, 2, 3]
    bpy.context.scene.frame_set(3)
    return rig


def played(rig, action, bones, frames):
    """Return where Blender puts the bones in an action, `(frames, bones, 3)`."""
    nla.play(rig.animation_data, Track.of(rig, bpy.data.actions[action]))
    return world_matrices(rig, bones, frames)[..., :3, 3]


def whole_state():
    """Describe the scene with the animation, values and properties of all that is in it."""
    objects, faces = list(bpy.data.objects), list(bpy.data.shape_keys)
    animated = [each for each in (*objects, *faces) if each.animation_data]
    lanes = [lane for each in animated for lane in each.animation_data.nla_tracks]
    return (
        scene_state(),
        [Track.playing(each.animation_data) for each in animated],
        [(lane.name, lane.mute, [(s.name, s.mute) for s in lane.strips]) for lane in lanes],
        [block.value for face in faces for block in face.key_blocks],
        [(item.name, item.data and item.data.name, item.location[:]) for item in objects],
        [{k: str(v[:] if k == "cell" else v) for k, v in item.items()} for item in objects],
    )
