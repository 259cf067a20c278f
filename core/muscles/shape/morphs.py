"""The muscles' motion through a clip, as skinning and a few morph targets.

Bones for the body's parts do most of it. What is left of each group of lines is split into its
principal components, and as many are kept as bring every vertex within the tolerance.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ... import signals
from ...arrays import TINY, Array, dot
from ...progress import Job
from ...skeleton.skeleton import Poses
from ..tracing import Placements, blocks
from .sections import Sections, Shaper

_BLOCK_FRAMES = 8  # between progress reports, and what stays in the processor's cache
_FOR_SHAPES = 0.92  # of the tolerance; the rest lets the weights do with fewer keys
_FOR_KEYS = 0.5  # likewise, for each weight, at the first try


@dataclass(frozen=True, eq=False)
class Unskinned:
    """A clip's sections, taken back to the stance by the parts that carry them."""

    parts: Array
    """The matrices of `PartFrames.at`."""
    sections: Array
    """Each centre and then its axes, `(frames, stations, 4, 3)`."""
    lengths: Array
    """The lines' true lengths."""


@dataclass(frozen=True, eq=False)
class Morphs:
    """A mesh that is `basis + weights @ offsets` before it is skinned."""

    basis: Array
    """Positions, `(vertices, 3)`."""
    offsets: Array
    """Each morph at a weight of 1, `(morphs, vertices, 3)`."""
    weights: Array
    """Shares, `(frames, morphs)`."""
    keys: list[Array]
    """For each morph, the frames between which its weight may be taken as linear."""


def unskin(shaper: Shaper, poses: Poses, placements: Placements | None) -> Job[Unskinned]:
    strands, tracer = shaper.strands, shaper.strands.tracer
    parts = np.empty((len(poses), len(tracer.frames), 4, 4))
    sections = np.empty((len(poses), len(strands), 4, 3), "f4")
    lengths = np.empty((len(poses), len(tracer.names)))
    for block in blocks(len(poses), _BLOCK_FRAMES):
        paths = tracer.paths(poses[block], placements and placements[block])
        posed, carriers = shaper.at(poses[block], paths), strands.carriers(paths.parts)
        vectors = np.concatenate([(posed.centres - carriers[..., 3])[:, :, None], posed.axes], 2)
        sections[block] = vectors @ np.linalg.inv(carriers[..., :3]).swapaxes(-1, -2)
        parts[block], lengths[block] = paths.parts, paths.lengths
        yield block.start / len(poses)
    return Unskinned(parts, sections, lengths)


def fit(sections: Array, tolerance: float) -> Morphs:
    """Find few morphs that keep the vertices of `Unskinned.sections` within `tolerance`."""
    mean = sections.mean(axis=0, dtype=float)
    changes = (sections - mean).astype("f4").reshape(len(sections), -1)
    weights, shapes = _principal_components(changes)

    def error(weights: Array) -> float:
        left = _vertices(changes - weights @ shapes[: weights.shape[1]])
        return float(np.sqrt(dot(left, left).max()))

    # The error does not fall steadily, but `enough` always is enough.
    too_few, enough = -1, len(shapes)
    while enough - too_few > 1:
        count = min((too_few + enough) // 2, 2 * too_few + 10)
        is_close = error(weights[:, :count]) <= _FOR_SHAPES * tolerance
        too_few, enough = (too_few, count) if is_close else (count, enough)
    # A weight that is mostly at one end has that end at its lowest.
    signs = np.where((weights[:, :enough] ** 3).sum(axis=0) < 0, -1, 1).astype("f4")
    weights, shapes = weights[:, :enough] * signs, shapes[:enough] * signs[:, None]
    offsets, frames = _vertices(shapes), np.arange(len(weights))
    slack = _FOR_KEYS * tolerance / (np.sqrt(dot(offsets, offsets).max(axis=1)) + TINY)
    for share in 0.7 ** np.arange(20):
        keys = [
            np.unique(signals.thinned(own[:, None], share * allowed))
            for own, allowed in zip(weights.T, slack, strict=True)
        ]
        keyed = [np.interp(frames, at, own[at]) for at, own in zip(keys, weights.T, strict=True)]
        if error(np.array(keyed, "f4").reshape(enough, len(frames)).T) <= tolerance:
            break
    return _from_zero(Morphs(_vertices(mean.reshape(1, -1))[0], offsets, weights, keys))


def _from_zero(signed: Morphs) -> Morphs:
    """Bring the weights between 0 and 1, as glTF's and USD's importers and Unity may clamp them.

    One more morph, which is always on, takes up the difference, so the basis keeps its shape.
    """
    if not signed.keys:
        return signed
    lowest, spans = signed.weights.min(axis=0), np.ptp(signed.weights, axis=0) + TINY
    offsets = [np.tensordot(lowest, signed.offsets, 1), *signed.offsets * spans[:, None, None]]
    weights = np.column_stack([np.ones(len(signed.weights)), (signed.weights - lowest) / spans])
    return Morphs(signed.basis, np.array(offsets), weights, [signed.keys[0][[0, -1]], *signed.keys])


def _principal_components(changes: Array) -> tuple[Array, Array]:
    """Factor a matrix into weights and shapes, largest first, by the smaller Gram matrix."""
    if len(changes) > changes.shape[1]:
        shapes, weights = _principal_components(changes.T)
        return weights.T, shapes.T
    exact = changes.astype(float)
    weights = np.linalg.eigh(exact @ exact.T)[1][:, ::-1].astype("f4")
    return weights, weights.T @ changes


def _vertices(rows: Array) -> Array:
    """Turn rows of flattened sections into `(rows, vertices, 3)`."""
    sections = rows.reshape(len(rows), rows.shape[1] // 12, 4, 3)
    corners = Sections(sections[:, :, 0], sections[:, :, 1:]).vertices()
    return corners.reshape(len(rows), np.prod(corners.shape[1:3]), 3)
