"""Finding the roles: by names where they help, and by shape where they do not."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sample_rigs import CHECKED, CONVENTIONS, RIGS

from winded import api
from winded.core import rotation
from winded.core.errors import WindedError
from winded.core.motion.boxer import boxing_clip
from winded.core.skeleton import roles
from winded.core.skeleton.humanoid import Humanoid
from winded.core.skeleton.mapping.detection import detect_roles
from winded.core.skeleton.skeleton import Skeleton
from winded.scene.rigs import read_skeleton

BODY = (
    "pelvis",
    "spine",
    "chest",
    *roles.both_sides("upper_arm", "forearm", "hand", "thigh", "shin", "foot"),
)


def assert_mapped(bones, expected):
    found = [bones.get(role, "-") for role in CHECKED]
    assert all(map(str.endswith, found, expected.split())), found
    assert not roles.missing(bones)


def scrambled(skeleton):
    order = np.random.default_rng(0).permutation(len(skeleton.names))
    return replace(skeleton, names=tuple(f"Bone.{number:03}" for number in order))


def maps_without_names(skeleton):
    nameless = scrambled(skeleton)
    named, found = detect_roles(skeleton), detect_roles(nameless)
    found = {role: skeleton.names[nameless.index[bone]] for role, bone in found.items()}
    return all(found.get(role) == named.get(role) for role in BODY)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_naming_conventions_need_no_geometry(data, convention):
    parents = json.loads((data / "rigs" / "bone-names.json").read_text())[convention]["parents"]
    count = len(parents)
    loose = Skeleton(
        tuple(parents),
        (-1,) * count,
        *np.zeros((2, count, 3)),
        rotation.identity(count),
        np.ones(count, bool),
    )
    assert_mapped(detect_roles(loose.rearranged(parents)), CONVENTIONS[convention])


@pytest.mark.parametrize("file", RIGS)
def test_real_rigs_map_with_and_without_names_and_bake(data, scene, file, record_property):
    armature = api.import_motion(data / file)
    assert_mapped(api.map_rig(armature), RIGS[file])
    named = api.map_rig(armature)
    if armature.animation_data:
        warnings = api.bake_fatigue(armature, fatigue=0.4).warnings
        assert [warning for warning in warnings if "T-pose" not in warning] == []
    bones = list(armature.data.bones)
    original = {
        f"Bone.{i:03}": bones[at].name
        for i, at in enumerate(np.random.default_rng(0).permutation(len(bones)))
    }
    for new, old in original.items():
        armature.data.bones[old].name = new
    found = {role: original[bone] for role, bone in api.map_rig(armature).items()}
    record_property("maps without names", all(found.get(r) == named.get(r) for r in BODY))
    assert [found.get(role) for role in BODY] == [named.get(role) for role in BODY]


@pytest.mark.parametrize("names", [lambda skeleton: skeleton, scrambled])
def test_a_quadruped_is_refused_with_the_reason(data, scene, names):
    skeleton = names(read_skeleton(api.import_motion(data / "rigs" / "Fox.glb")))
    with pytest.raises(WindedError, match="quadruped"):
        Humanoid.of("Fox", skeleton)


@pytest.mark.parametrize(
    "words",
    [
        "Becken Wirbel Brust Hals Kopf Schulter Oberarm Unterarm Hand Oberschenkel Unterschenkel"
        " Fuß Zehen Links Rechts",
        "bassin colonne thorax cou tête épaule bras avant_bras main cuisse jambe pied orteils"
        " gauche droite",
        "下半身 上半身 胸 首 頭 肩 腕 ひじ 手首 足 ひざ 足首 つま先 左 右",
        'hips spine chest neck head clavical uperarm "forarm" hand🙂 thihg shinn foot toes L R',
    ],
)
def test_names_in_other_languages_and_with_typos_are_mapped(words):
    skeleton = boxing_clip().skeleton()
    *parts, left, right = words.split()
    spelling = dict(zip([*roles.TRUNK, *roles.ARM, *roles.LEG], parts, strict=True)) | {
        "L": left,
        "R": right,
    }
    names = tuple(
        "Rig:" + "_".join(spelling[word] for word in name.split(".")) for name in skeleton.names
    )
    assert detect_roles(replace(skeleton, names=names)) == dict(
        zip(skeleton.names, names, strict=True)
    )


@pytest.mark.parametrize(
    "without",
    [
        ("neck",),
        ("clavicle.L", "clavicle.R"),
        ("hand.L", "hand.R"),
        ("toe.L", "toe.R"),
        ("neck", "head"),
    ],
)
@pytest.mark.parametrize("heading", [0, 2.5])
def test_bodies_with_parts_missing_are_mapped(without, heading):
    whole = boxing_clip().transformed(rotation.from_rotvec(np.array([0, 0, heading]))).skeleton()
    kept = {
        bone: next((above for above in whole.lineage(bone)[-2::-1] if above not in without), None)
        for bone in whole.names
        if bone not in without
    }
    skeleton = whole.rearranged(kept)
    assert detect_roles(skeleton) == {bone: bone for bone in kept}
    assert maps_without_names(skeleton)


def test_feet_and_hands_parented_to_the_root_are_mapped():
    whole = boxing_clip().skeleton()
    rooted = Skeleton(
        ("root", *whole.names),
        (
            -1,
            *(
                0 if name.startswith(("foot", "hand")) else p + 1
                for name, p in zip(whole.names, whole.parents, strict=True)
            ),
        ),
        np.vstack([[0, 0, 0], whole.heads]),
        np.vstack([[0, 0.3, 0], whole.tails]),
        rotation.identity(len(whole.names) + 1),
        np.ones(len(whole.names) + 1, bool),
    )
    assert detect_roles(rooted) == {bone: bone for bone in whole.names}
    assert maps_without_names(rooted)


def test_a_hip_joint_above_the_hip_is_no_thigh():
    whole = boxing_clip().skeleton()
    words = {
        "clavicle": "Shoulder",
        "upper_arm": "Shoulder2",
        "thigh": "HipJoint",
        "shin": "Hip",
        "foot": "Knee",
        "toe": "Ankle",
    }
    names = tuple(
        f"{name[-1]}_{words[name[:-2]]}" if name[:-2] in words else name for name in whole.names
    )
    found = detect_roles(replace(whole, names=names))
    assert [found[role] for role in ("upper_arm.L", "thigh.L", "shin.L")] == [
        "L_Shoulder2",
        "L_Hip",
        "L_Knee",
    ]
