"""Recorded walks and runs along paths, measured on the bones as Blender plays them."""

import csv
import re
import tarfile

import bpy
import numpy as np
import pytest
from scenes import joints
from scipy.spatial import cKDTree

from winded import api
from winded.core.skeleton.roles import both_sides
from winded.jobs.handles import inner

_TURN = np.linspace(0, 2 * np.pi, 200)
PATHS = {
    "line": np.array([[0, 0], [10, 0]]),
    "circle": 3 * np.column_stack([np.cos(_TURN), np.sin(_TURN)]),
    "eight": np.column_stack([4 * np.sin(_TURN), 2 * np.sin(2 * _TURN)]),
    "corner": np.array([[0, 0], [4, 0], [4, 4]]),
}
ROLES = (*both_sides("toe"), *both_sides("thigh"), *both_sides("foot", "shin", "forearm", "hand"))
TOES, HIPS = slice(0, 2), slice(2, 4)
NEAR_A_TRANSITION = 6


@pytest.fixture(scope="module")
def libraries(data, tmp_path_factory):
    """All of ACCAD's walks and runs, and those of two CMU subjects."""
    accad = sorted(f for f in (data / "mocap/accad").glob("*.bvh") if re.search("Walk|Run", f.name))
    folder, cmu = tmp_path_factory.mktemp("cmu"), []
    with (data / "mocap/cmu/index.csv").open() as index:
        about = {row["file"]: row["description"] for row in csv.DictReader(index)}
    for archive in sorted((data / "mocap/cmu").glob("*.tar.xz")):
        if re.search(r"\b(16|35)\b", archive.name.replace("_", " ")):
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter="data")
    cmu = sorted(f for f in folder.rglob("*.bvh") if re.search("walk|run", about[f.name]))
    return {"accad": accad, "cmu": cmu}


@pytest.fixture
def character(request, scene, data):
    if request.param == "rigify":
        bpy.ops.wm.open_mainfile(filepath=str(request.getfixturevalue("rigify_file")))
        return bpy.data.objects["rig"]
    armature = api.import_motion(data / request.param)
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1
    for item in list(bpy.context.scene.objects):
        item.hide_viewport = item.type == "MESH"  # or every frame would skin it
    return armature


def strays(hips, path):
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    dense = np.column_stack([np.interp(np.linspace(0, along[-1], 5000), along, x) for x in path.T])
    return cKDTree(dense).query(hips[:, :2])[0]


def slides(toes, floor):
    """The speeds of the toe joints, where they are within 1.5 cm of `floor` for a whole step."""
    is_down = toes[..., 2] < floor + 0.015
    return 30 * np.linalg.norm(np.diff(toes[..., :2], axis=0), axis=-1)[is_down[1:] & is_down[:-1]]


def accelerations(points):
    return 900 * np.linalg.norm(np.diff(points, 2, axis=0), axis=-1)


def clips_of(graph):
    """The joints of each clip by name, as this character plays it."""
    graph = inner(graph).graph
    heads = graph.take.heads[:, [graph.take.figure.roles[role] for role in ROLES]]
    return {variant.name: heads[variant.start : variant.stop] for variant in graph.variants}


@pytest.mark.parametrize(
    ("library", "character"),
    [
        ("accad", "mocap/accad/Male1_B3_Walk.bvh"),
        ("cmu", "mocap/clips/walk.bvh"),
        ("accad", "rigs/AnimationLibrary_Godot_Standard.gltf"),
        ("cmu", "rigs/human-female.glb"),
        ("accad", "rigify"),
    ],
    indirect=["character"],
)
def test_paths_are_followed_on_planted_feet(libraries, library, character, record_property):
    graph = api.build_graph(character, libraries[library])
    clips = clips_of(graph)
    for state in ("walk", "run"):
        sources = [clips[name] for name in graph.states[state]]
        floor = np.median([np.percentile(clip[:, TOES, 2], 15) for clip in sources])
        means, worsts, ends, sliding, lows, jerks = [], [], [], [], [], []
        for path in PATHS.values():
            result = api.follow_path(character, graph, path, states=state, frame_start=1)
            played = joints(character, ROLES, np.arange(1, result.frame_range[1] + 1))
            hips = played[:, HIPS].mean(axis=1)
            means.append(strays(hips, path).mean())
            worsts.append(strays(hips, path).max())
            ends.append(np.linalg.norm(hips[-1, :2] - path[-1]))
            sliding.append(slides(played[:, TOES], floor))
            lows.append(played[:, TOES, 2].min())

            markers = sorted(result.action.pose_markers, key=lambda marker: marker.frame)
            names = [marker.name.partition(": ")[2] for marker in markers]
            for marker, before, after in zip(markers[1:], names, names[1:], strict=False):
                most = np.maximum(*(accelerations(clips[x]).max(axis=0) for x in (before, after)))
                at = marker.frame - 2
                near = accelerations(played)[
                    max(at - NEAR_A_TRANSITION, 0) : at + NEAR_A_TRANSITION
                ]
                jerks.append((near.max(axis=0) / most).max())

        figures = {
            "mean stray": max(means),
            "worst stray": max(worsts),
            "end": max(ends),
            "slide": np.concatenate(sliding).mean(),
            "source slide": np.concatenate([slides(c[:, TOES], floor) for c in sources]).mean(),
            "sunk": np.median([clip[:, TOES, 2].min() for clip in sources]) - min(lows),
            "acceleration": max(jerks),
        }
        record_property("path", figures | {"gait": state})
        assert figures["mean stray"] < 0.08
        assert figures["worst stray"] < 0.4
        assert figures["end"] < 0.15
        assert figures["slide"] < figures["source slide"]
        assert figures["sunk"] < 0.01
        assert figures["acceleration"] <= 1
