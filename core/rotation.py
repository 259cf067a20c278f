"""Unit quaternions, `wxyz`, over any leading dimensions.

Arrays of them are multiplied as pairs of complex numbers, (w + xi) + (y + zi)j, which takes NumPy a
third as many passes as the real parts do.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import (
    FEW,
    SOME,
    TINY,
    Array,
    X,
    Y,
    components,
    cross,
    dot,
    in_cache,
    norm,
    packed,
    scaled,
    unit,
)

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


def identity(*shape: int) -> Array:
    q = np.zeros((*shape, 4))
    q[..., 0] = 1
    return q


def inverse(q: Array) -> Array:
    if q.size <= FEW:
        return q * _CONJUGATE
    inverted = np.negative(q, dtype=float)
    inverted[..., 0] = q[..., 0]
    return inverted


def multiply(*factors: Array) -> Array:
    """Multiply rotations in the order of matrices: the last factor applies first."""
    return reduce(_product, factors)


@in_cache
def _product(a: Array, b: Array) -> Array:
    if a.ndim == b.ndim == 1:
        return np.array(_hamilton(a.tolist(), b.tolist()))
    if a.ndim == 1:  # a product with one rotation is linear in the others
        return _mapped(b, a.dot(_HAMILTON.reshape(4, 16)).reshape(4, 4))
    if b.ndim == 1:
        return _mapped(a, b.dot(_HAMILTON.reshape(4, 4, 4)))
    if a.size + b.size <= FEW:
        pairs = a[..., :, None] * b[..., None, :]
        return pairs.reshape(-1, 16).dot(_HAMILTON).reshape(pairs.shape[:-1])
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    first = a1 * b1
    product = np.empty((*first.shape, 2), complex)
    np.subtract(first, a2 * b2.conj(), out=product[..., 0])
    np.add(a1 * b2, a2 * b1.conj(), out=product[..., 1])
    return product.view(float)


def _mapped(vectors: Array, matrix: Array) -> Array:
    """Multiply every vector by one matrix, in a single product."""
    return vectors.reshape(-1, len(matrix)).dot(matrix).reshape(vectors.shape)


def _squares(q: Array) -> Array:
    """Multiply every two of each quaternion's parts, `(quaternions, 16)`."""
    parts = q.reshape(-1, 4).T.copy()
    return (parts[:, None] * parts).reshape(16, -1).T


def _halves(q: Array) -> tuple[Array, Array]:
    """Split into the two complex halves.

    They are copies, since NumPy 1 rounds products of strided ones by where they lie in memory.
    """
    pairs = _as_complex(q)
    return pairs[..., 0].copy(), pairs[..., 1].copy()


def _as_complex(parts: Array) -> Array:
    """View pairs of numbers as complex ones. Only the last axis need be packed for that."""
    is_packed = parts.dtype == float and parts.strides[-1] == parts.itemsize
    return (parts if is_packed else np.array(parts, float, order="C")).view(complex)


def _hamilton(a: Iterable[Any], b: Iterable[Any]) -> list[Any]:
    (aw, ax, ay, az), (bw, bx, by, bz) = a, b
    w = aw * bw - ax * bx - ay * by - az * bz
    x = aw * bx + ax * bw + ay * bz - az * by
    y = aw * by - ax * bz + ay * bw + az * bx
    z = aw * bz + ax * by - ay * bx + az * bw
    return [w, x, y, z]


_HAMILTON = np.array([_hamilton(a, b) for a in np.eye(4) for b in np.eye(4)], "f4")
# The same for q·v·q⁻¹: row by row, the matrix that each product of two of q's parts adds.
_SANDWICH = np.array(
    [
        np.array([_hamilton(_hamilton(a, v), b * _CONJUGATE)[1:] for v in np.eye(4)[1:]]).T.ravel()
        for a in np.eye(4)
        for b in np.eye(4)
    ]
)


def relative(base: Array, q: Array) -> Array:
    """Express the rotation `q` in the frame of `base`."""
    return multiply(inverse(base), q)


@in_cache
def rotate(q: Array, vectors: Array) -> Array:
    if q.ndim == 1:  # one rotation is one matrix
        return _mapped(vectors, to_matrix(q).T)
    if vectors.ndim == 1 and q.size <= SOME:
        return _squares(q).dot(_SANDWICH.reshape(16, 3, 3).dot(vectors)).reshape(*q.shape[:-1], 3)
    first, second = _halves(q)
    x, yz = (
        np.multiply(vectors[..., 0], 1j, order="C"),
        _as_complex(vectors[..., 1:])[..., 0].copy(),
    )
    near, far = first * x - second * yz.conj(), first * yz - second * x
    yz = far * first - near * second
    return packed((near * first.conj() + far * second.conj()).imag, yz.real, yz.imag)


def unrotate(q: Array, vectors: ArrayLike) -> Array:
    return rotate(inverse(q), vectors)


def angle(q: Array) -> Array:
    """The rotation angle of `q`, from 0 to π."""
    return 2 * np.arctan2(norm(q[..., 1:]), np.abs(q[..., 0]))


def from_rotvec(rotvecs: Array) -> Array:
    if rotvecs.ndim == 1:
        whole = max(math.hypot(*rotvecs.tolist()), TINY)
        return np.array([np.cos(whole / 2), *(rotvecs * (np.sin(whole / 2) / whole)).tolist()])
    half = np.maximum(norm(rotvecs), TINY) / 2
    share = np.sin(half) / (2 * half)
    x, y, z = components(rotvecs)
    return packed(np.cos(half), x * share, y * share, z * share)


def to_rotvec(q: Array) -> Array:
    """Convert to rotation vectors (axis times angle), taking the shorter way round."""
    w, x, y, z = components(q)
    sines = np.sqrt(x * x + y * y + z * z)
    share = np.copysign(2 * np.arctan2(sines, np.abs(w)), w) / np.maximum(sines, TINY)
    return packed(x * share, y * share, z * share)


def turn_from(old: Array, new: Array) -> Array:
    """The rotation vector, about the world's axes, that takes `old` to `new`."""
    return to_rotvec(multiply(new, inverse(old)))


def rotvec_jacobian(rotvecs: Array) -> Array:
    """The left Jacobian of SO(3): it maps a change of `rotvecs` to the rotation that it adds."""
    size = np.maximum(norm(rotvecs), 1e-4)
    first, second = (1 - np.cos(size)) / size**2, (size - np.sin(size)) / size**3
    x, y, z = components(rotvecs)
    xx, yy, zz, xy, xz, yz = (second * each for each in (x * x, y * y, z * z, x * y, x * z, y * z))
    x, y, z = first * x, first * y, first * z
    rows = (
        (1 - yy - zz, xy - z, xz + y),
        (xy + z, 1 - xx - zz, yz - x),
        (xz - y, yz + x, 1 - xx - yy),
    )
    return packed(*chain(*rows)).reshape(*rotvecs.shape, 3)


def to_matrix(q: Array) -> Array:
    """Convert to matrices `(..., 3, 3)`, whose entries are sums of products of two parts."""
    if q.size <= 2 * SOME:
        return _squares(q).dot(_SANDWICH).reshape(*q.shape[:-1], 3, 3)
    w, x, y, z = np.ascontiguousarray(components(q), float)
    more, less, plus, minus = w * w + x * x, w * w - x * x, y * y + z * z, y * y - z * z
    wx, wy, wz = 2 * w * x, 2 * w * y, 2 * w * z
    xy, xz, yz = 2 * x * y, 2 * x * z, 2 * y * z
    rows = (
        (more - plus, xy - wz, xz + wy),
        (xy + wz, less + minus, yz - wx),
        (xz - wy, yz + wx, less - minus),
    )
    return packed(*chain(*rows)).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrices: Array) -> Array:
    """Convert orthonormal matrices `(..., 3, 3)` to quaternions."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Every row is a multiple of the answer; the one with the largest diagonal is the most exact.
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = rows[range(4), range(4)].argmax(axis=0)
    chosen = np.take_along_axis(rows, best[None, None], axis=0)[0]
    return unit(np.ascontiguousarray(np.moveaxis(chosen, 0, -1), dtype=float))


def from_axes(z: Array, x: Array) -> Array:
    """The frame whose Z axis lies along `z`, with its X axis as near `x` as that allows."""
    z = unit(z)
    y = unit(cross(z, x) + TINY * _perpendicular(z))
    return from_matrix(np.stack([cross(y, z), y, z], axis=-1))


def wrap(angles: Array) -> Array:
    """Wrap angles into the range from -π to π."""
    return angles - 2 * np.pi * np.floor(angles / (2 * np.pi) + 0.5)  # `%` is far slower


def between(a: Array, b: Array) -> Array:
    """The shortest-arc rotation from direction `a` to `b`, or the identity if either is zero."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    lengths = np.maximum(np.sqrt(dot(a, a) * dot(b, b)), TINY**2)
    w, axis = lengths + dot(a, b), cross(a, b)
    if (opposite := w < TINY * lengths).any():
        aside = _perpendicular(unit(a)) * lengths[..., None]
        axis = np.where(opposite[..., None], aside, axis)
    share, (x, y, z) = 1 / np.sqrt(w * w + dot(axis, axis)), components(axis)
    return packed(w * share, x * share, y * share, z * share)


def aimed(frames: Array, axis: Array, target: Array) -> Array:
    """Swing `frames` by the shortest arc until their `axis` points along the world's `target`."""
    return multiply(between(rotate(frames, axis), target), frames)


def slerp(a: Array, b: Array, share: ArrayLike) -> Array:
    return multiply(a, from_rotvec(to_rotvec(relative(a, b)) * np.asarray(share)[..., None]))


def mean(q: Array, weights: Array) -> Array:
    """The weighted average of `(frames, 4)`, whatever their signs."""
    return np.linalg.eigh((q.T * weights) @ q)[1][:, -1]


def continuous(q: Array) -> Array:
    """Choose quaternion signs so that neighbouring frames never flip."""
    signs = np.ones(q.shape[:-1], q.dtype)
    signs[1:][dot(q[1:], q[:-1]) < 0] = -1
    return scaled(q, np.cumprod(signs, axis=0))


def yaw(q: Array) -> Array:
    """The twist of `q` about Z, give or take a whole turn."""
    return 2 * np.arctan2(q[..., 3], q[..., 0])


def to_swing_twist(q: Array) -> Array:
    """Decompose into `swing · twist`: the swing's X and Y rotation vector, and the Z twist."""
    w, x, y, z = components(q)
    length = np.sqrt(w * w + z * z)
    is_defined = length > TINY  # a swing of half a turn leaves the twist free
    inverse_length = np.copysign(is_defined, w) / np.maximum(length, TINY)
    cosine, sine = w * inverse_length + ~is_defined, z * inverse_length
    sines = np.sqrt(x * x + y * y)
    share = np.copysign(2 * np.arctan2(sines, length), w) / np.maximum(sines, TINY)
    swing = (x * cosine - y * sine) * share, (x * sine + y * cosine) * share
    return packed(*swing, 2 * np.arctan2(sine, cosine))


def from_swing_twist(angles: Array) -> Array:
    return multiply(from_rotvec(angles * [1.0, 1.0, 0.0]), from_rotvec(angles * [0.0, 0.0, 1.0]))


def _perpendicular(directions: Array) -> Array:
    return unit(cross(directions, np.where(np.abs(directions[..., :1]) < 0.9, X, Y)))
