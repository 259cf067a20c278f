"""The segment poses in a C3D file's `ROTATION` group, as Theia3D writes them.

They follow the frames of points. Each is a 4 by 4 matrix, column by column, and then a residual
that is negative where the segment was lost. That layout is as ezc3d reads it.
"""

from __future__ import annotations

import re

import numpy as np

from .. import limits, rotation
from ..arrays import Array
from ..errors import Malformed, WindedError, listing
from ..markers import gaps
from ..markers.cloud import Cloud
from ..markers.landmarks import label_key
from ..markers.segments import SEGMENTS
from .c3d_layout import BLOCK, POSE_WORDS, C3dLayout, floats
from .marker_files import LARGEST_VALUE

_NEEDED = ("pelvis", "thigh.L", "thigh.R")
_PIECE_POSES = 2**16  # bounds the memory that one read takes
_SKEW = 0.05  # a matrix that is further from a rotation is no pose


def segment_columns(layout: C3dLayout) -> dict[str, int]:
    """Find the column of each bone's segment. Of several people, the first is taken."""
    labels = layout.parameters.texts("ROTATION:LABELS")[: layout.segments]
    bare = (re.sub(r"(?i)^.*:|[\W_]*4x4$", "", label) for label in labels)
    keys = [label_key(label) for label in bare]
    found = {
        bone: [keys.index(key) for key in map(label_key, segment.labels) if key in keys]
        for bone, segment in SEGMENTS.items()
    }
    return {bone: columns[0] for bone, columns in found.items() if columns}


def read_segments(layout: C3dLayout) -> Cloud:
    """Read the segments' rotations, with their origins as the centres of the joints."""
    columns, name = segment_columns(layout), layout.file.name
    if lacking := [SEGMENTS[bone].labels[0] for bone in _NEEDED if bone not in columns]:
        labels = listing(layout.parameters.texts("ROTATION:LABELS")) or "no labels"
        raise WindedError(
            f"'{name}' holds segment rotations ({labels}), but none for {listing(lacking)}; export"
            " the whole body with Theia3D's names, or as FBX."
        )
    try:
        words, rate = _read_words(layout, list(columns.values()))
    except Malformed as error:
        raise error.of(name) from None
    is_sound = (np.abs(words[..., :16]) < LARGEST_VALUE).all(axis=-1) & ~(words[..., 16] < 0)
    poses = np.where(is_sound[..., None], words[..., :16], 0).reshape(*is_sound.shape, 4, 4)
    axes, origins = poses[..., :3, :3].swapaxes(-1, -2), poses[..., 3, :3]
    is_sound &= np.abs(axes @ axes.swapaxes(-1, -2) - np.eye(3)).max(axis=(-1, -2)) < _SKEW
    is_sound &= (np.linalg.det(axes) > 0) & origins.any(axis=-1)
    turns = rotation.from_matrix(np.where(is_sound[..., None, None], axes, np.eye(3)))
    turns, origins = (np.where(is_sound[..., None], v, np.nan) for v in (turns, origins))
    if not is_sound[:, [list(columns).index(bone) for bone in _NEEDED]].all(axis=1).any():
        raise WindedError(
            f"The segment rotations of '{name}' never show the pelvis and both thighs together;"
            " check that the person was tracked, and export it again."
        )
    paths = {
        joint: gaps.fill_spline(origins[:, at], rate)
        for at, bone in enumerate(columns)
        if (joint := SEGMENTS[bone].joint)
    }
    return Cloud(rate, len(words), paths, {b: turns[:, at] for at, b in enumerate(columns)})


def _read_words(layout: C3dLayout, columns: list[int]) -> tuple[Array, float]:
    """Read some segments as `(samples, columns, POSE_WORDS)`, with their rate."""
    ratio, what = layout.segment_samples, f"'{layout.file.name}'"
    samples, width = layout.frames * ratio, 4 * POSE_WORDS * layout.segments
    limits.check_frames(what, samples)
    start = (layout.parameters.whole("ROTATION:DATA_START") - 1) * BLOCK
    if start < layout.start:
        raise Malformed("is damaged: the start of its segment rotations is impossible")
    if (held := max(layout.file.stat().st_size - start, 0) // width) < samples:
        raise Malformed(f"is cut off: it holds {held:,} of its {samples:,} frames of rotations")
    step, parts = max(_PIECE_POSES // layout.segments, 1), []
    with layout.file.open("rb") as stream:
        stream.seek(start)
        for first in range(0, samples, step):
            words = floats(stream.read(min(step, samples - first) * width), layout.processor)
            parts.append(words.reshape(-1, layout.segments, POSE_WORDS)[:, columns])
    return np.concatenate(parts), layout.rate * ratio
