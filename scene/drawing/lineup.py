"""Rendering a row of figures to a PNG file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from ...core import files
from ...core.arrays import Array
from ..io.exporting import reporting
from ..temporary import scratch_data
from . import studio
from .meshes import build_mesh

_WIDTH_PIXELS = 1600  # the height follows from the figures
_PNG_END = b"IEND\xaeB`\x82"


@dataclass(frozen=True)
class PosedMesh:
    """One figure in the row, about 1 unit tall and seen from -Y."""

    vertices: Array
    faces: Array
    colour: studio.Colour
    caption: str
    gap: float
    """The space to leave after it."""


def render_row(figures: Sequence[PosedMesh], path: files.StrPath) -> None:
    """Render the figures from left to right, each over its caption, to a PNG file."""
    with scratch_data():
        scene = bpy.data.scenes.new(".winded")
        floor = min(figure.vertices[:, 2].min() for figure in figures)
        top = max(figure.vertices[:, 2].max() for figure in figures)
        cursor, letters = 0.0, 0.012 * sum(np.ptp(s.vertices[:, 0]) + s.gap for s in figures)
        for figure in figures:
            left, right = figure.vertices[:, 0].min(), figure.vertices[:, 0].max()
            width = max(right - left, 7 * letters)
            mesh = build_mesh(".winded", figure.vertices, figure.faces)
            location = cursor + (width - left - right) / 2, 0, 0
            studio.add_object(scene, mesh, figure.colour, location, shaded=True)
            studio.add_caption(
                scene, figure.caption, letters, cursor + width / 2, floor - 2 * letters
            )
            cursor += width + figure.gap
        bounds = -0.12, cursor - figures[-1].gap + 0.12, floor - 4 * letters, top + 0.08
        studio.set_up(scene, *bounds, _WIDTH_PIXELS)
        with files.replacing(path) as scratch, reporting(Path(path)):
            scene.render.filepath = str(scratch.with_name("picture.png"))  # a # would mean a frame
            bpy.ops.render.render(scene=scene.name, write_still=True)
            scratch.with_name("picture.png").replace(scratch)
            if not scratch.read_bytes().endswith(_PNG_END):  # a full disk can go unnoticed
                raise OSError("it was cut off")


def is_rendered_row(file: Path) -> bool:
    """Tell whether `render_row` made a file, by the scene's name that Blender notes in it."""
    return file.is_file() and b"tEXtScene\0.winded" in file.read_bytes()
