"""A small library of clips, as files, and curves to follow."""

from functools import cache
from io import StringIO

import bpy
import numpy as np
from scenes import joints

from winded.core import rotation
from winded.core.demo.clips import demo_clips
from winded.core.formats.bvh import write_bvh
from winded.core.skeleton import stance

WALKS = ("Idle", "Idle to Walk", "Walk", "Walk Turn Left", "Walk to Idle")
RUNS = ("Walk to Run", "Run", "Run to Walk")


@cache
def _texts():
    texts = {}
    for name, clip in demo_clips().items():
        stream = StringIO()
        write_bvh(stream, clip.transformed(rotation.inverse(stance.to_upright("Y")), 100), {})
        texts[name] = stream.getvalue()
    return texts


def write_clips(folder, names=WALKS):
    folder.mkdir(exist_ok=True, parents=True)
    for name in names:
        (folder / f"{name}.bvh").write_text(_texts()[name])
    return folder


def polyline(points):
    curve = bpy.data.curves.new("Line", "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points, strict=True):
        point.co = (*(*place, 0)[:3], 1)
    item = bpy.data.objects.new("Line", curve)
    bpy.context.scene.collection.objects.link(item)
    return item


def track_of(armature, roles=("thigh.L", "thigh.R")):
    """The path `(frames, 3)` midway between those joints, through the playing action."""
    first, last = map(int, armature.animation_data.action.frame_range)
    return joints(armature, roles, np.r_[first:last:3, last]).mean(axis=1)
