"""Results that an animator can work on: layers, the source's own keys, and reduced keys."""

import numpy as np
import pytest
from scenes import contents, elbow_bends, gap, hands, playing, rebuilt

from winded import api
from winded.scene.actions import keys, nla
from winded.scene.actions.tracks import bone_path

# Twelve poses of a jab at 24 fps: the key's frame, and the frame of the demo clip that it shows.
JAB = {1: 10, 7: 10, 10: 14, 12: 21, 14: 25, 18: 25, 21: 29, 24: 32, 27: 36, 31: 40, 34: 44, 42: 44}
HOLDS, IMPACT, EVERY = [(1, 7), (14, 18), (34, 42)], 14, np.arange(1, 43)


@pytest.fixture(params=["CONSTANT", "BEZIER"])
def jab(boxer, scene, request):
    scene.render.fps = 24
    for curve in playing(boxer).curves:
        values = [curve.evaluate(shown) for shown in JAB.values()]
        keys.write(curve, {"co": np.column_stack([list(JAB), values])})
        for key in curve.keyframe_points:
            key.interpolation, key.type = (
                request.param,
                "EXTREME" if key.co.x == IMPACT else "KEYFRAME",
            )
        curve.update()
    return boxer


@pytest.mark.parametrize("mode", ["all", "source", "reduced"])
def test_a_hand_keyed_jab_keeps_its_holds_and_its_impact(jab, mode):
    fresh, fresh_bends = hands(jab, EVERY), elbow_bends(jab, EVERY)
    api.bake_fatigue(jab, fatigue=0.5, keys=mode)
    tired, bends = hands(jab, EVERY), elbow_bends(jab, EVERY)
    assert (fresh - tired)[..., 2].min() > 0.03
    still = np.linalg.norm(np.diff(fresh, axis=0), axis=-1).max(axis=1) < 1e-5
    drift = np.linalg.norm(np.diff(tired, axis=0), axis=-1).max(axis=1)[still].max()
    assert all(still[first - 1 : last - 1].all() for first, last in HOLDS)
    assert drift < (0.002 if mode == "reduced" else 1e-4)
    reach = -tired[:, 0, 1]
    assert EVERY[np.argmax(reach > reach.max() - 0.003)] == IMPACT
    # No ringing: the punching elbow changes direction no more often than the animator made it.
    turns = [
        np.count_nonzero(np.diff(np.sign(s[np.abs(s) > 1])))
        for s in np.diff([fresh_bends[:, 0], bends[:, 0]])
    ]
    assert turns[1] <= turns[0] + 1
    assert np.abs(np.diff(bends, axis=0)).max() < 1.25 * np.abs(np.diff(fresh_bends, axis=0)).max()


def test_source_keys_keep_their_times_types_and_interpolation(jab):
    before = contents(jab.animation_data.action)
    after = contents(api.bake_fatigue(jab, keys="source").action)
    assert after.keys() == before.keys()
    for curve in playing(jab).curves:
        assert keys.frames(curve).tolist() == list(JAB)
        old, new = (held[curve.data_path, curve.array_index] for held in (before, after))
        assert (old["type"], old["interpolation"]) == (new["type"], new["interpolation"])
        assert old == new or "toe" not in curve.data_path


def test_keys_outside_a_frame_range_keep_their_shape(jab):
    frames = np.arange(1, 43, 0.5)
    outside = (frames <= 10) | (frames >= 27)
    fresh = hands(jab, frames)
    api.bake_fatigue(jab, fatigue=0.6, frame_range=(11, 26), blend_seconds=0.1)
    assert gap(hands(jab, frames)[outside], fresh[outside]) < 1e-5
    assert gap(hands(jab, frames), fresh) > 0.1


def test_reduced_keys_are_fewer_and_close(boxer):
    api.bake_fatigue(boxer)
    dense = hands(boxer)
    api.bake_fatigue(boxer, keys="reduced", tolerance=0.5)
    counts = [
        len(curve.keyframe_points)
        for curve in playing(boxer).curves
        if '"chest"' in curve.data_path
    ]
    assert max(counts) < 241 / 2
    assert 0 < gap(hands(boxer), dense) < 0.015


@pytest.mark.parametrize("modes", [("QUATERNION",), ("XYZ", "AXIS_ANGLE", "ZXY")])
def test_a_layer_plays_like_the_action_and_its_influence_can_be_keyed(boxer, modes):
    rig = rebuilt(boxer, modes=modes)
    source, fresh = playing(rig), hands(rig)
    before = contents(source.action)
    api.bake_fatigue(rig, fatigue=0.5, name="Whole")
    tired = hands(rig)
    for _ in range(2):
        layer = api.bake_fatigue(rig, fatigue=0.5, output="layer").action
        assert gap(hands(rig), tired) < 1e-3
    (strip,) = nla.layers(rig)
    assert (strip.action, strip.blend_type, len(rig.animation_data.nla_tracks)) == (
        layer,
        "COMBINE",
        2,
    )
    assert contents(source.action) == before

    strip.use_animated_influence = True
    for frame, influence in ((1, 0.0), (41, 0.0), (81, 1.0)):
        strip.influence = influence
        strip.keyframe_insert("influence", frame=frame)
    assert gap(hands(rig)[:20], fresh[:20]) < 1e-4
    assert gap(hands(rig)[41:], tired[41:]) < 1e-3


def test_a_layer_survives_edits_to_the_source(boxer):
    source, fresh = playing(boxer), hands(boxer)
    api.bake_fatigue(boxer, fatigue=0.5, output="layer")
    tired = hands(boxer)
    keys.shift(
        source.curve(bone_path("pelvis", "location"), 0), np.array([1, 241]), np.array([0.5, 0.5])
    )
    assert gap(tired, fresh) > 0.1
    assert gap(hands(boxer) - [0.5, 0, 0], tired) < 0.02
