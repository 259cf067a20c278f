"""A graph's file, without Blender."""

import io
import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from winded.core.demo.clips import demo_clips
from winded.core.errors import WindedError
from winded.core.graph import building, storage
from winded.core.graph.model import LibraryClip
from winded.core.graph.overview import overview
from winded.core.graph.recipe import ClipSource, Recipe
from winded.core.graph.requests import read_states
from winded.core.motion.recordings import Recording, pooled_takes
from winded.core.motion.retargeting import retarget
from winded.core.progress import finish


@pytest.fixture(scope="module")
def built():
    clips = {name: clip for name, clip in demo_clips().items() if name in ("Walk", "Walk to Run")}
    takes = pooled_takes([Recording.of_clip(clip, name, up="Z") for name, clip in clips.items()])
    graph = finish(building.build(takes[0].figure, list(map(LibraryClip, clips, takes))))
    recipe = Recipe((ClipSource("歩く", action="Walk", trim=(0.5, 2.0), digest="1"),), 1.5)
    return storage.StoredGraph(graph, recipe)


def altered(stored, change):
    """Alter a graph file: `change` is given the header, and the other members by name."""
    with zipfile.ZipFile(io.BytesIO(storage.pack(stored))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["graph.json"])
    change(header, members)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"graph.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_a_saved_graph_round_trips_and_is_then_stable(built, tmp_path):
    storage.save(built, tmp_path / "a.wgraph")
    loaded = storage.load(tmp_path / "a.wgraph")
    assert loaded.recipe == built.recipe
    assert loaded.graph.take.heads == pytest.approx(built.graph.take.heads, abs=1e-5)
    for name in ("variants", "states", "labels", "contacts", "transitions", "distances"):
        assert np.array_equal(getattr(loaded.graph, name), getattr(built.graph, name))
    storage.save(loaded, tmp_path / "b.wgraph")
    assert (tmp_path / "a.wgraph").read_bytes() == (tmp_path / "b.wgraph").read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(version=2, counts=None), "newer Winded"),
        (lambda header, _: header.update(format="other"), "another format"),
        (lambda header, _: header["counts"].update(frames=10**12), "limit"),
        (lambda header, _: header["counts"].update(transitions=10**12), "limit"),
        (lambda header, _: header["counts"].update(frames=-1), "a count is wrong"),
        (lambda header, _: header["variants"].pop(), "do not add up"),
        (lambda header, _: header.update(states=[]), "no state"),
        (lambda header, _: header["figure"]["parents"].reverse(), "no tree"),
        (lambda header, _: header["figure"]["roles"].pop("foot.L"), "lacks a limb"),
        (lambda header, _: header["recipe"]["clips"][0].update(file=3), "damaged"),
        (lambda _, parts: parts.update(root=bytes(10**7)), "too large"),
        (lambda _, parts: parts.update(root=b"\xff" * len(parts["root"])), "out of range"),
        (lambda _, parts: parts.update(rotations=bytes(len(parts["rotations"]))), "rotation"),
        (lambda _, parts: parts.pop("labels"), "damaged"),
        (lambda header, _: header["states"].append("fly"), "no frame"),
        (lambda header, _: header["figure"]["roles"].pop("spine"), "lacks a limb"),
        (lambda header, _: header["figure"].update(arm_spread=float("nan")), "out of shape"),
        (lambda _, parts: parts.update(transitions=bytes(len(parts["transitions"]))), "nowhere"),
    ],
)
def test_an_invalid_graph_file_is_refused(built, change, cause):
    with pytest.raises(WindedError, match=cause):
        storage.unpack(altered(built, change), "'a.wgraph'")


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_damaged_byte_is_noticed_or_harmless(built, place, flip, is_cut):
    content = bytearray(storage.pack(built))
    at = int(place * len(content))
    content[at] ^= flip
    try:
        read = storage.unpack(bytes(content[:at] if is_cut else content), "It")
    except WindedError as error:
        assert "damaged" in str(error)
    else:
        assert storage.pack(read) == storage.pack(built)
        assert overview(read.graph).states


def test_clips_are_found_whether_or_not_they_moved_with_the_file(built, tmp_path):
    clip = tmp_path / "project" / "clips" / "walk.bvh"
    clip.parent.mkdir(parents=True)
    clip.write_text("motion")
    stored = storage.StoredGraph(built.graph, Recipe((ClipSource("walk", file=str(clip)),)))
    storage.save(stored, tmp_path / "project" / "a.wgraph")
    shutil.copytree(tmp_path / "project", tmp_path / "copy")
    shutil.copy(tmp_path / "project" / "a.wgraph", tmp_path)
    found = [storage.load(tmp_path / f / "a.wgraph").recipe.clips[0].file for f in ("copy", "")]
    assert found == [str(tmp_path / "copy" / "clips" / "walk.bvh"), str(clip)]


def test_a_folder_from_another_system_finds_its_clips(built, tmp_path):
    def from_windows(header, _):
        header["recipe"]["clips"][0].update(file=r"D:\work\in\a.bvh", relative_file="in/a.bvh")

    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.bvh").write_text("motion")
    (tmp_path / "a.wgraph").write_bytes(altered(built, from_windows))
    assert storage.load(tmp_path / "a.wgraph").recipe.clips[0].file == str(tmp_path / "in/a.bvh")


def test_a_graph_of_actions_holds_nothing_of_where_it_was_saved(built, tmp_path):
    storage.save(built, tmp_path / "a.wgraph")
    assert (tmp_path / "a.wgraph").read_bytes() == storage.pack(built)


def test_a_stout_figure_plays_on_a_slim_one_as_it_did_before_saving(built):
    slim = built.graph.take.figure
    stout = replace(slim, offsets=1.1 * slim.offsets, arm_spread=0.3, toe_length=0.08)
    graph = replace(built.graph, take=retarget(built.graph.take, stout))
    read = storage.round_trip(graph, built.recipe).graph
    assert read.take.figure.toe_length == 0.08
    before, after = (retarget(each.take[:20], slim).heads for each in (graph, read))
    assert after == pytest.approx(before, abs=1e-4)


def test_states_that_users_type_are_parsed():
    assert read_states(" idle, walk back ;run,") == ["idle", "walk back", "run"]
    assert read_states("walk, run @ 60%,walk@.9") == [(0, "walk"), (0.6, "run"), (0.9, "walk")]
    with pytest.raises(WindedError, match="every state after the first"):
        read_states("walk,run@0.5,walk")
