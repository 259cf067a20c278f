"""Rendering figures side by side, frame after frame, to an .mp4 file."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Mesh, Scene

from ...core import files
from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.progress import Job
from .. import compat
from ..actions.sources import frame_rate_settings
from ..io.exporting import reporting
from ..temporary import scratch_data
from . import studio

Shape = tuple[Array, Array]
"""Vertices and faces, of a figure about 1 unit tall that stands on the origin."""

_LANE = 1.1  # each figure's width
_LANE_PIXELS = 360
_SAMPLES = 4  # for smooth edges alone, since nothing is lit
_FLOOR = 0.62, 0.61, 0.59  # linear RGB of its marks
_LETTERS = 0.065
_BELOW, _ABOVE = -0.24, 0.1  # the picture's margins under the floor, and over the highest point


def render_film(
    lanes: Sequence[tuple[str, studio.Colour]],
    frames: Iterable[Sequence[tuple[Shape, Shape]]],
    count: int,
    top: float,
    rate: float,
    path: files.StrPath,
) -> Job[None]:
    """Render `count` frames, each of a figure and its floor for every lane's caption and colour."""
    if not bpy.app.ffmpeg.supported:
        raise WindedError("This Blender was built with no video encoder; ask for a .png instead.")
    with scratch_data(), TemporaryDirectory() as folder:
        scene, meshes = _new_set(lanes, top)
        stills = []
        for index, shapes in enumerate(frames):
            for mesh, shape in zip(meshes, (each for pair in shapes for each in pair), strict=True):
                _reshape(mesh, *shape)
            stills.append(Path(folder, f"{index}.png"))
            scene.render.filepath = str(stills[-1])
            with reporting(Path(path)):
                bpy.ops.render.render(scene=scene.name, write_still=True)
            yield index / count
        with files.replacing(path) as scratch, reporting(Path(path)):
            shutil.copyfile(_encode(scene, stills, rate), scratch)


def _new_set(lanes: Sequence[tuple[str, studio.Colour]], top: float) -> tuple[Scene, list[Mesh]]:
    scene, meshes = bpy.data.scenes.new(".winded"), []
    for lane, (caption, colour) in enumerate(lanes):
        across = _LANE * (lane + 0.5)
        studio.add_caption(scene, caption, _LETTERS, across, _BELOW + _LETTERS / 2)
        for own in (colour, _FLOOR):
            meshes.append(bpy.data.meshes.new(".winded"))
            studio.add_object(scene, meshes[-1], own, (across, 0, 0), shaded=own is colour)
    studio.set_up(scene, 0, _LANE * len(lanes), _BELOW, top + _ABOVE, _LANE_PIXELS * len(lanes))
    scene.cycles.samples, scene.render.use_persistent_data = _SAMPLES, True
    scene.render.image_settings.compression = 0
    return scene, meshes


def _reshape(mesh: Mesh, vertices: Array, faces: Array) -> None:
    if (len(mesh.vertices), len(mesh.polygons)) != (len(vertices), len(faces)):
        mesh.clear_geometry()
        mesh.from_pydata(vertices.tolist(), [], faces.tolist())
        mesh.shade_smooth()
    mesh.vertices.foreach_set("co", np.ascontiguousarray(vertices, "f4").ravel())
    mesh.update()


def _encode(scene: Scene, stills: list[Path], rate: float) -> Path:
    """Join the pictures by the sequencer, into a file beside them."""
    strip = compat.strips_of(scene).new_image(".winded", str(stills[0]), 1, 1)
    for still in stills[1:]:
        strip.elements.append(still.name)
    render, film = scene.render, stills[0].with_name("film.mp4")
    for name, value in frame_rate_settings(rate).items():
        setattr(render, name, value)
    compat.render_video(render)
    render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
    render.ffmpeg.constant_rate_factor, render.filepath = "HIGH", str(film)
    scene.frame_start, scene.frame_end = 1, len(stills)
    bpy.ops.render.render(scene=scene.name, animation=True)
    if b"moov" not in film.read_bytes():  # the index, which comes last
        raise OSError("it was cut off")
    return film
