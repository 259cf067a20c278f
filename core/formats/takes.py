"""BVH files and Kinect recordings, read without Blender as a `motion.recordings.Recording`."""

from __future__ import annotations

from pathlib import Path

from ..files import StrPath
from ..motion.recordings import RATE, Recording
from . import kinect
from .bvh import read_bvh


def read_recording(path: StrPath, rate: float = RATE) -> Recording:
    if Path(path).suffix.lower() in kinect.SUFFIXES:
        return Recording.of_clip(kinect.read_kinect(path), Path(path).name, rate, up="Z")
    return Recording.of_clip(read_bvh(path).clip, Path(path).name, rate)
