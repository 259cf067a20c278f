"""Drawings as files and as Blender's images, lettered in Blender's own fonts."""

from __future__ import annotations

import re
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Object, Spline

from ...core import files
from ...core.arrays import Array
from ...core.errors import WindedError
from ...core.plot.drawing import Drawing
from ...core.plot.raster import to_pixels, to_png
from ...core.plot.svg import to_svg
from ..temporary import scratch_data

SUFFIXES = (".png", ".svg")
_MARK = "winded_drawing"
_CAPITAL_EMS = 0.72  # a capital's height; every font is scaled to it, so that text fits alike
# Latin, Greek and Cyrillic, with their punctuation.
_IN_INTERFACE_FONT = re.compile(
    "[ -\u024f\u0384-\u03ce\u0400-\u045f\u1e00-\u1ef9\u2010-\u2026\u2212]*"
)
# The cubic Bézier basis, at the four points that each span of a letter is drawn with.
_BEZIER = np.array(
    [[(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3] for t in np.arange(4) / 4]
)


def save_drawing(drawing: Drawing, path: files.StrPath) -> None:
    """Write a drawing as PNG or SVG, by the path's suffix."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise WindedError(f"'{Path(path).name}' names no kind of picture; end it in .png or .svg.")
    data = to_svg(drawing).encode() if suffix == ".svg" else _png(drawing)
    with files.replacing(path) as scratch:
        scratch.write_bytes(data)


def as_image(drawing: Drawing, name: str) -> Image:
    """Pack a drawing into the .blend as an image, in place of an earlier drawing of that name."""
    data = _png(drawing)
    image = next(
        (old for old in bpy.data.images if old.get(_MARK) == name and not old.library), None
    ) or bpy.data.images.new(name, 1, 1)
    image[_MARK] = name
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    image.buffers_free()
    return image


def show_image(image: Image) -> None:
    """Show an image in an Image Editor, which gets a window of its own if none is open."""
    context = bpy.context
    if bpy.app.background or context.window is None:
        return
    windows = context.window_manager.windows
    editors = [(w, a) for w in windows for a in w.screen.areas if a.type == "IMAGE_EDITOR"]
    if not editors:
        bpy.ops.wm.window_new()
        editors = [(windows[-1], windows[-1].screen.areas[0])]
        editors[0][1].ui_type = "IMAGE_EDITOR"
    window, area = editors[0]
    area.spaces.active.image = image
    region = next(region for region in area.regions if region.type == "WINDOW")
    with context.temp_override(window=window, area=area, region=region):
        bpy.ops.image.view_all(fit_view=True)


def _png(drawing: Drawing) -> bytes:
    with scratch_data():
        # Only the built-in font falls back on others, for the scripts that it lacks.
        any_script, interface = _Font(None), _Font(_interface_font())

        def typeface(words: str) -> list[Array]:
            return (interface if _IN_INTERFACE_FONT.fullmatch(words) else any_script).set(words)

        return to_png(to_pixels(drawing, typeface))


def _interface_font() -> Path | None:
    """Find Blender's interface font, which some Linux distributions build it without."""
    file = Path(bpy.utils.system_resource("DATAFILES", path="fonts") or "", "Inter.woff2")
    return file if file.is_file() else None


class _Font:
    """A font that gives outlines through a text object, since `blf` needs a GPU before 4.5."""

    def __init__(self, file: Path | None) -> None:
        self._text: Object = bpy.data.objects.new(".winded", bpy.data.curves.new(".winded", "FONT"))
        if file:
            self._text.data.font = bpy.data.fonts.load(str(file))
        self._text.data.size = _CAPITAL_EMS / self.set("H")[0][:, 1].max()

    def set(self, words: str) -> list[Array]:
        """Typeset `words`, and return the letters' outlines as `(points, 2)` arrays in ems."""
        self._text.data.body = words
        letters = self._text.to_curve(bpy.context.view_layer.depsgraph)
        return [_outline(spline) for spline in letters.splines if len(spline.bezier_points)]


def _outline(spline: Spline) -> Array:
    knots, leaving, arriving = places = np.empty((3, len(spline.bezier_points), 3), "f4")
    for name, values in zip(("co", "handle_right", "handle_left"), places, strict=True):
        spline.bezier_points.foreach_get(name, values.ravel())
    controls = np.stack([knots, leaving, *np.roll([arriving, knots], -1, axis=1)], axis=1)
    return (_BEZIER @ controls[..., :2]).reshape(-1, 2)
