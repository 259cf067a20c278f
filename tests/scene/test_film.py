"""Films of fresh beside tired."""

import bpy
import numpy as np
from scenes import scene_state

from winded import api
from winded.core.progress import finish
from winded.jobs.film import render_side_by_side
from winded.scene import compat
from winded.scene.temporary import silence


def frames_of(film, folder):
    """Decode a film by Blender's sequencer, at a quarter of its size."""
    scene = bpy.data.scenes.new("Player")
    scene.view_settings.view_transform = "Standard"
    strip = compat.strips_of(scene).new_movie("Film", str(film), 1, 1)
    size = strip.elements[0].orig_width, strip.elements[0].orig_height
    (scene.render.resolution_x, scene.render.resolution_y), scene.render.filepath = (
        size,
        f"{folder}/",
    )
    scene.render.resolution_percentage, scene.frame_end = 25, strip.frame_duration
    with silence():
        bpy.ops.render.render(scene=scene.name, animation=True)
    images = [bpy.data.images.load(str(file)) for file in sorted(folder.glob("*.png"))]
    return np.array([np.reshape(i.pixels, (i.size[1], i.size[0], 4)) for i in images])


def test_a_film_shows_both_moving_and_leaves_no_trace(boxer, short_films, tmp_path):
    result = api.bake_fatigue(boxer, fatigue=0.7)
    before = scene_state()
    finish(render_side_by_side(boxer, result, tmp_path / "take #1.mp4"))
    assert scene_state() == before
    frames = frames_of(tmp_path / "take #1.mp4", tmp_path)
    fresh, tired = np.split(frames[..., 0] - frames[..., 2], 2, axis=2)
    assert len(frames) == 7
    assert np.mean(fresh < -0.04) > 0.03 < np.mean(tired > 0.2)
    assert not (fresh > 0.2).any()
    for side in (fresh < -0.04, tired > 0.2):
        assert np.count_nonzero(side[0] != side[-1]) > 20


def test_the_command_films_a_bare_skeleton_once(library, run, short_films):
    line = "bake clips/jab.bvh -o out.bvh --freedom full --preview out.mp4"
    run(line)
    assert b"ftyp" in (library / "out.mp4").read_bytes()[:12]
    assert "skipped" in run(line).err
