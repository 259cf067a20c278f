"""Array types, and vector helpers over any leading dimensions.

The director and live input work a pose at a time, where NumPy's cost for each call is all that
counts. So the busiest helpers, here and in `rotation`, have fast paths for small arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

X, Y, Z = np.eye(3)
TINY = 1e-12  # keeps a divisor off zero
FEW = 512  # numbers: up to this many, fewer NumPy calls beat less arithmetic
SOME = 2048  # and up to this many, they beat a little less: a limb or two of a short clip
_BLOCK_NUMBERS = 32_768  # so that a block's temporaries fit the processor's cache
_ONES = {size: np.ones(size) for size in (2, 3, 4)}
_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])


def in_cache(function: Callable[[Array, Array], Array]) -> Callable[[Array, ArrayLike], Array]:
    """Apply `function(a, b)`, whose result is shaped like `b`, to a few frames at a time.

    Its temporaries then stay in the processor's cache, so a long clip costs no more for each frame.
    """

    @wraps(function)
    def by_blocks(a: Array, b: ArrayLike) -> Array:
        b = np.asarray(b)
        if a.size <= 2 * _BLOCK_NUMBERS >= b.size:
            return function(a, b)
        shape = np.broadcast_shapes(a.shape[:-1], b.shape[:-1])
        a, b = (np.broadcast_to(x, (*shape, x.shape[-1])) for x in (a, b))
        rows = max(_BLOCK_NUMBERS * len(a) // a.size, 1)
        result = np.empty(b.shape, np.result_type(a, b, "f4"))
        for start in range(0, len(a), rows):
            block = slice(start, start + rows)
            result[block] = function(a[block], b[block])
        return result

    return by_blocks


def dot(a: ArrayLike, b: ArrayLike) -> Array:
    a, b = np.asarray(a), np.asarray(b)
    if b.ndim == 1:
        return a.dot(b) if a.ndim < 3 else (a.reshape(-1, len(b)) @ b).reshape(a.shape[:-1])
    if a.shape == b.shape and a.shape[-1] in _ONES and a.dtype == float:
        # A matrix product sums short rows faster than `einsum` or `sum` does.
        size = a.shape[-1]
        return (a * b).reshape(-1, size).dot(_ONES[size]).reshape(a.shape[:-1])
    return np.einsum("...i,...i->...", a, b)


def norm(vectors: ArrayLike) -> Array:
    return np.sqrt(dot(vectors, vectors))


def arc_lengths(points: Array) -> Array:
    """The distance along a polyline to each of its points."""
    return np.r_[0.0, np.cumsum(norm(np.diff(points, axis=0)))]


def scaled(vectors: Array, factors: Array) -> Array:
    """Multiply each vector by its factor. NumPy is slow to broadcast along a short last axis."""
    if vectors.size <= FEW:
        return vectors * factors[..., None]
    return vectors * factors.repeat(vectors.shape[-1]).reshape(vectors.shape)


def unit(vectors: Array) -> Array:
    """Scale to length 1. A zero vector stays zero."""
    lengths = norm(vectors)
    if not lengths.ndim:
        return np.divide(vectors, max(float(lengths), TINY))
    return scaled(vectors, 1 / np.maximum(lengths, TINY))


def components(vectors: ArrayLike) -> Array:
    """Move the last axis first, as a view, for unpacking."""
    array = np.asarray(vectors)
    return array.transpose(-1, *range(array.ndim - 1))


def cross(a: ArrayLike, b: ArrayLike) -> Array:
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim == b.ndim == 1:
        return np.array(_cross(a.tolist(), b.tolist()))
    if a.size + b.size <= 2 * SOME:
        return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)
    return packed(*_cross(components(a), components(b)))


def packed(*parts: Array) -> Array:
    """Undo `components`. For arrays of one shape, this is quicker than `np.stack`."""
    whole = np.empty((*parts[0].shape, len(parts)), parts[0].dtype)
    for index, part in enumerate(parts):
        whole[..., index] = part
    return whole


def _cross(a: Iterable[Any], b: Iterable[Any]) -> list[Any]:
    (ax, ay, az), (bx, by, bz) = a, b
    return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]


def skew(vectors: Array) -> Array:
    """Build the cross-product matrices `m`, for which `m @ b == cross(vectors, b)`."""
    matrices = np.zeros((*vectors.shape, 3), vectors.dtype)
    matrices[..., [2, 0, 1], [1, 2, 0]] = vectors
    matrices[..., [1, 2, 0], [2, 0, 1]] = -vectors
    return matrices


def angle_between(a: ArrayLike, b: ArrayLike) -> Array:
    return np.arctan2(norm(cross(a, b)), dot(a, b))
