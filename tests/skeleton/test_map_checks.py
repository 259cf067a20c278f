"""Poles and goals are no limbs, loose limbs still map, and a wrong map is reported."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from winded import api, cli
from winded.core import rotation
from winded.core.arrays import Y, Z, norm, unit
from winded.core.motion.boxer import boxing_clip
from winded.core.skeleton.humanoid import Humanoid
from winded.core.skeleton.mapping.detection import detect_roles
from winded.core.skeleton.skeleton import Skeleton
from winded.scene.io.armatures import build_armature
from winded.scene.properties.fatigue_panel import store_bone_map

WHOLE = boxing_clip().skeleton()
RIGHT = {bone: bone for bone in WHOLE.names}


def rebuilt(extra=(), parents=(), names=()):
    """The boxer under a root, with `extra` bones at given heads, and other parents and names."""
    extra = {"root": np.zeros(3), **dict(extra)}
    heads = np.array(list(extra.values()))
    count = len(WHOLE.names) + len(extra)
    flat = Skeleton(
        (*WHOLE.names, *extra),
        (-1,) * count,
        np.vstack([WHOLE.heads, heads]),
        np.vstack([WHOLE.tails, heads - 0.1 * Y]),
        rotation.identity(count),
        np.ones(count, bool),
    )
    parent_of = dict.fromkeys(extra, "root") | {b: WHOLE.parent(b) or "root" for b in WHOLE.names}
    skeleton = flat.rearranged(parent_of | {"root": None} | dict(parents))
    return replace(skeleton, names=tuple(dict(names).get(bone, bone) for bone in skeleton.names))


@pytest.mark.parametrize("holder", ["root", "pelvis", "upper", "end"])
@pytest.mark.parametrize("is_end_loose", [False, True])
@pytest.mark.parametrize("distance", [0.15, 0.6])
@pytest.mark.parametrize(
    "limb", [("Knee", "thigh", "shin", "foot"), ("Elbow", "upper_arm", "forearm", "hand")]
)
def test_a_pole_is_not_taken_for_the_joint_that_it_is_named_after(
    limb, distance, is_end_loose, holder
):
    extra, parents, names = {}, {}, {}
    for side in "LR":
        pole, upper, lower, end = (f"{part}.{side}" for part in limb)
        extra[pole], names[lower] = WHOLE.head(lower) - distance * Y, f"Lo.{side}"
        parents[pole] = {"upper": upper, "end": end}.get(holder, holder)
        parents[end] = "root" if is_end_loose else lower
    assert detect_roles(rebuilt(extra, parents, names)) == RIGHT | names


def test_a_goal_is_not_taken_for_the_foot():
    names = {f"foot.{side}": f"Paw.{side}" for side in "LR"}
    goals = {f"Ankle.{side}": WHOLE.head(f"foot.{side}") for side in "LR"}
    assert detect_roles(rebuilt(goals, names=names)) == RIGHT | names


@pytest.mark.parametrize("heading", [0, np.pi / 2])
def test_limbs_that_are_separate_roots_map_in_spite_of_made_up_tails(heading):
    loose = [bone for bone in WHOLE.names if bone.startswith(("clavicle", "upper_arm", "thigh"))]
    skeleton = WHOLE.rearranged({b: None if b in loose else WHOLE.parent(b) for b in WHOLE.names})
    for bone in ("clavicle.L", "clavicle.R"):
        head = skeleton.head(bone)
        skeleton.tail(bone)[:] = head + unit(skeleton.tail(bone) - head) * norm(head)
    assert detect_roles(skeleton.transformed(rotation.from_rotvec(heading * Z), 1.0)) == RIGHT


def test_deform_only_rigify_maps_retargets_and_bakes(rigify_file, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file), use_scripts=False)
    expected = api.map_rig(bpy.data.objects["rig"])
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"), export_def_bones=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    rig = api.import_motion(tmp_path / "a.glb")
    assert api.map_rig(rig) == expected

    def spans(frame):
        bpy.context.scene.frame_set(frame)
        at = {role: np.array(rig.pose.bones[bone].head) for role, bone in expected.items()}
        pairs = ("clavicle.L", "chest"), ("upper_arm.R", "clavicle.R"), ("thigh.L", "pelvis")
        return np.array([norm(at[a] - at[b]) for a, b in pairs]), at["hand.L"]

    rest, hand = spans(1)
    assert not api.retarget(build_armature(boxing_clip(), "Boxer"), rig).warnings
    fresh, fresh_hand = spans(60)
    assert not api.bake_fatigue(rig, fatigue=0.8).warnings
    tired, tired_hand = spans(60)
    assert np.allclose([fresh, tired], rest, atol=0.002)
    assert norm(fresh_hand - hand) > 0.2
    assert 0.005 < norm(tired_hand - fresh_hand) < 0.4


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"shin.L": "Knee.L"}, "not on the way from thigh.L to foot.L"),
        ({"thigh.L": "shin.L", "shin.L": "thigh.L"}, "hangs from shin.L"),
        ({"shin.L": "shin.R", "shin.R": "shin.L"}, "not on the way"),
        ({"shin.L": "foot.L", "foot.L": "toe.L", "toe.L": None}, "far from the middle"),
        ({"head": "hand.L", "hand.L": None}, "hangs from the left arm"),
        ({"head": "Knee.L"}, "nearer the hips"),
        (Humanoid(WHOLE, RIGHT).mirrored(("thigh", "shin", "foot", "toe")).roles, "opposite sides"),
    ],
)
def test_an_implausible_map_is_reported(changes, fault):
    skeleton = rebuilt({"Knee.L": WHOLE.head("shin.L") - 0.5 * Y})
    assert not Humanoid.of("Rig", skeleton, RIGHT).map_warnings("Rig")
    bones = {role: bone for role, bone in (RIGHT | changes).items() if bone}
    (warning,) = Humanoid.of("Rig", skeleton, bones).map_warnings("Rig")
    assert fault in warning


def test_the_warning_reaches_the_bake_the_panel_and_inspect(scene, tmp_path, capfd):
    from winded.panels.bones import map_warnings

    rig = build_armature(
        replace(boxing_clip(), rotations=boxing_clip().rotations[:30], positions={}), "Rig"
    )
    assert not map_warnings(rig)
    store_bone_map(rig, RIGHT | {"forearm.L": "forearm.R", "forearm.R": "forearm.L"})
    (warning,) = map_warnings(rig)
    assert warning in api.bake_fatigue(rig, fatigue=0.3).warnings
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    capfd.readouterr()
    cli.main(["inspect", str(tmp_path / "a.blend"), "--json"])
    assert json.dumps(warning) in capfd.readouterr().out
