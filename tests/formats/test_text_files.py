"""BVH files, presets and bone maps, as people save and type them, and as disks garble them."""

import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winded.core import files, rotation
from winded.core.errors import WindedError
from winded.core.fatigue.settings import Settings
from winded.core.fatigue.settings.presets import BUILT_IN, read_preset
from winded.core.formats.bone_maps import read_bone_map
from winded.core.formats.bvh import parse_bvh, read_bvh, write_bvh
from winded.core.formats.fbx import check_fbx
from winded.core.formats.gltf import check_gltf
from winded.core.motion.boxer import boxing_clip

BVH = """HIERARCHY
ROOT Hüfte
{
  OFFSET 5.0 0.0 0.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left knee
  {
    OFFSET 0.0 -2.5 0.0
    CHANNELS 3 Yrotation Xrotation Zrotation
    End Site
    {
      OFFSET 0.0 -2.0 0.0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.033367
1.0 2.0 3.0 90.0 0.0 0.0 0.0 0.0 0.0
1.5 2.0 3.0 0.0 0.0 0.0 90.0 90.0 0.0
"""
PRESET = (
    '{\n  "format": "winded-preset",\n  "version": 1,\n  "settings": {\n    "fatigue": 0.45,\n  '
    '  "sex": "female",\n    "lambdas": {"elbow.L": 0.5}\n  }\n}\n'
)
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace("  ", "\t").replace(" 0", "\t0").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def saved(tmp_path, content, name="clip.bvh"):
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


@pytest.mark.parametrize(
    "encode",
    [
        *SAVED_AS.values(),
        lambda text: text.replace(".", ",").encode(),
        lambda text: re.sub(r"\s*\n\s*{", " {", text).encode(),
    ],
)
def test_a_bvh_reads_alike_however_it_is_saved(tmp_path, encode):
    clip = read_bvh(saved(tmp_path, encode(BVH))).clip
    assert [name.lower() for name in clip.names] == ["hüfte", "left knee"]
    assert clip.rate == pytest.approx(30 / 1.001, abs=1e-9)
    poses = clip.poses()
    assert poses.heads == pytest.approx(
        np.array([[[1, 2, 3], [3.5, 2, 3]], [[1.5, 2, 3], [1.5, -0.5, 3]]])
    )
    # Y then X, as this joint's channels say.
    assert rotation.rotate(poses.rotations[1, 1], [0, 1, 0]) == pytest.approx([1, 0, 0])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("form", ["{}", "file,label\na.csv,{}\n", "name,x,y\n{},0,0\n"])
def test_a_lone_accent_survives(encoding, form):
    for word in ("tête", "Fuß", "Rücken", "épaule", "déjà", "x (m/s²)", "# “jab” €"):
        assert files.decode(form.format(word).encode(encoding)) == form.format(word)


@pytest.mark.parametrize(
    ("name", "encoding"), [("上半身", "cp932"), ("頭", "utf-8"), ("Hu\u0308fte", "utf-8")]
)
def test_bones_keep_their_names(tmp_path, name, encoding):
    file = saved(tmp_path, BVH.replace("Hüfte", name).encode(encoding))
    assert read_bvh(file).clip.names[0] == name


def test_a_written_bvh_reads_back():
    clip, stream = boxing_clip(), io.StringIO()
    write_bvh(stream, clip, {"spine": ("Yrotation", "Zrotation", "Xrotation")})
    back = parse_bvh(stream.getvalue(), "back")
    assert back.channels[1] == ("Yrotation", "Zrotation", "Xrotation")
    assert back.clip.poses().only(clip.names).heads == pytest.approx(clip.poses().heads, abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Frames: 2", "Frames: 3", "holds 2 of its 3 frames"),
        ("Frames: 2", "Frames: 99999999999", "limit is 1,000,000"),
        ("0.033367", "0", "impossible Frame Time"),
        ("90.0 90.0 0.0", "90.0", "cut off: line 20 has 7 values, not 9"),
        ("1.5", "nan", "'nan' where line 20 needs a number"),
        ("CHANNELS 3", "CHANNELS 4", "damaged at line 9"),
        ("HIERARCHY", "<html>", "not a BVH file"),
        ("JOINT Left knee", "JOINT a {\n" * 6000, "limit of 5,000 bones"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_bvh_is_refused_with_the_cause(tmp_path, old, new, words):
    with pytest.raises(WindedError, match=words):
        read_bvh(saved(tmp_path, BVH.replace(old, new).encode()))


def test_frames_beyond_the_declared_count_are_read_with_a_warning():
    clip = parse_bvh(BVH.replace("Frames: 2", "Frames: 1"), "clip").clip
    assert len(clip) == 2
    assert "declares 1 frames but holds 2" in clip.warnings[0]


@st.composite
def garbled(draw, original):
    content = bytearray(original)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        junk = st.binary(max_size=4) | st.sampled_from(
            [b"{", b"}", b"\n", b"-", b"1e999", b"End Site", b"ROOT x", b"[]", b"null"]
        )
        content[at : at + draw(st.sampled_from([0, 1, 5, 40, 10**6]))] = draw(junk)
    return bytes(content)


@settings(max_examples=600)
@given(garbled(BVH.encode()))
def test_a_garbled_bvh_is_read_or_refused(content):
    try:
        clip = parse_bvh(files.decode(content), "clip").clip
    except WindedError:
        return
    assert np.isfinite(clip.poses().heads).all()
    assert np.isfinite(clip.skeleton().tails).all()


GLTF = (
    b'{"skins":[{"joints":[0]}],"animations":[{"samplers":[{"input":0}]}]'
    b',"accessors":[{"count":31,"min":[0],"max":[1]}]}'
)
FBX = (
    b"Kaydara FBX Binary  \0\x1a\0"
    + (7400).to_bytes(4, "little")
    + (40).to_bytes(4, "little")
    + bytes(30)
)


@pytest.mark.parametrize(
    ("original", "read"),
    [
        (PRESET.encode(), lambda file: Settings().updated(read_preset(file, file.parent))),
        (
            b'{"bones": {"pelvis": "pelvis", "hand.L": null}}',
            lambda file: read_bone_map(file, SKELETON),
        ),
        (GLTF, check_gltf),
        (FBX, check_fbx),
    ],
    ids=["preset", "bone map", "glTF", "FBX"],
)
def test_other_garbled_files_are_read_or_refused(tmp_path, original, read):
    read(saved(tmp_path, original, "file.json"))
    refused = []

    @settings(max_examples=200)
    @given(garbled(original))
    def attempt(content):
        try:
            read(saved(tmp_path, content, "file.json"))
        except WindedError as error:
            refused.append(error)

    attempt()
    assert refused


SKELETON = boxing_clip().skeleton()


@pytest.mark.parametrize(
    "encode",
    [
        *SAVED_AS.values(),
        lambda text: text.replace("0.5}", "0.5,}, // mine").encode(),
        lambda text: text.replace("0.45", '"45 %"').replace("0.5", '"0,5"').encode(),
        lambda text: re.sub(r'"([^"]*)"', r"“\1”", text).encode(),
        lambda text: b'{"Fatigue": 0.45, "sex": "Female", "lambdas.elbow.L": 0.5}',
    ],
)
def test_a_preset_reads_alike_however_it_is_typed(tmp_path, encode):
    read = Settings().updated(read_preset(saved(tmp_path, encode(PRESET), "mine.json"), tmp_path))
    assert (read.fatigue, read.sex, read.lambdas["elbow.L"], read.lambdas["elbow.R"]) == (
        0.45,
        "female",
        0.5,
        1,
    )


@pytest.mark.parametrize("encode", SAVED_AS.values())
def test_a_bone_map_reads_alike_however_it_is_typed(tmp_path, encode):
    skeleton = parse_bvh(BVH, "clip").clip.skeleton()
    text = (
        '{\n  "bones": {\n    "pelvis": "rig:Hüfte",\n    "Shin L": "Left knee",\n    "head":'
        ' ""\n  }\n}\n'
    )
    assert read_bone_map(saved(tmp_path, encode(text), "map.json"), skeleton) == {
        "pelvis": "Hüfte",
        "shin.L": "Left knee",
    }


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "version 2.*update Winded"),
        ("winded-preset", "winded-bone-map", "not a preset"),
        ('"fatigue"', '"fatige"', "mine.json.*no setting 'fatige'.*fatigue"),
        ("0.45", "45", "from 0 to 0.9"),
        ("0.45,", "0.45", "line 6"),
        ('"sex": "female"', '"fatigue": 0.2', "twice"),
        ('"fatigue": 0.45', '"prior_seconds": "1,200"', "two ways"),
    ],
)
def test_a_bad_preset_is_refused_with_the_cause(tmp_path, old, new, words):
    with pytest.raises(WindedError, match=words):
        read_preset(saved(tmp_path, PRESET.replace(old, new).encode(), "mine.json"), tmp_path)


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_presets_are_valid(tmp_path, name):
    assert Settings().updated(read_preset(name.lower(), tmp_path)) != Settings()
