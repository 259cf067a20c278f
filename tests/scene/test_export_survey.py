"""Each animated sample, baked with no fatigue, is its input to readers that are not Blender's."""

import numpy as np
import pytest
from conftest import IS_THOROUGH
from readers import places, read

from winded import cli

# Each has its moments to compare, and the millimetres allowed there.
SMALL = {"CesiumMan.glb": ("rigs/CesiumMan.glb", 24, 1)}
LARGE = {
    "m2m-sample-rig.glb": ("rigs/m2m-sample-rig.glb", 24, 1),
    "Quaternius's library, .gltf": ("rigs/AnimationLibrary_Godot_Standard.gltf", 24, 1),
    "Knight.glb": ("rigs/Knight.glb", 24, 1),
    "human-addon-animations.glb": ("tired/resting/human-addon-animations.glb", 24, 1),
    "135_01.fbx, at every fourth frame": ("rigs/135_01.fbx", 380, 1),
    "135_01.fbx, between frames": ("rigs/135_01.fbx", 1000, 1),
}
CASES = SMALL | LARGE if IS_THOROUGH else SMALL


@pytest.mark.parametrize("case", CASES)
def test_an_untired_output_is_its_input(data, tmp_path, record_property, case):
    name, moments, allowed = CASES[case]
    source, output = data / name, tmp_path / (data / name).name
    untired = ["--all-actions", "--fatigue", "0", "--build-up", "0", "--quality", "draft"]
    assert cli.main(["bake", str(source), "-o", str(output), *untired]) == 0
    before, after = read(source, moments), read(output, moments)

    for kind in ("parents", "meshes", "materials", "morph_targets", "unit"):
        assert getattr(after, kind) == getattr(before, kind)
    assert set(after.errors) <= set(before.errors)
    assert len(after.takes) == len(before.takes)
    # A lone take is named after its file, and a single pose is not tired.
    pairs = {take: f"{take}_tired" if take not in after.takes else take for take in before.takes}
    if len(pairs) == 1:
        pairs = dict(zip(before.takes, after.takes, strict=True))
    gaps = {}
    for fresh, tired in pairs.items():
        seconds = before.takes[fresh]["seconds"]
        assert after.takes[tired]["seconds"] == pytest.approx(seconds, abs=1e-3)
        moved = places(after, tired, before.joints) - places(before, fresh, before.joints)
        gaps[fresh] = 1000 * np.linalg.norm(moved, axis=-1).max()
    record_property("round trip", [len(before.parents), len(pairs), max(gaps.values())])
    assert {take: gap for take, gap in gaps.items() if gap > allowed} == {}
