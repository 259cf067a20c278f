"""How deep any place is beneath a surface, from a grid of voxels."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...arrays import Array, packed
from ...libraries import loading
from ..skin import sample_surface

_VOXEL = 0.01  # metres
_MOST_VOXELS = 3e6  # a larger body gets larger voxels
_SAMPLES = 400_000  # on the surface: enough for every voxel that it cuts to get some
_BORDER = 0.05  # metres round the skin, beyond which the field carries on as it is there
_CRUST = 0.5  # voxels: how far, on average, those that the surface cuts stand out of it
_CLOSED = 0.6  # of a hollow's voxels: if as many have walls on all six sides, it is inside
_SLOPE_BLUR = 1.5  # voxels
_CORNERS = np.array(list(product((0, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class DepthField:
    """The depth beneath a surface, which is negative outside it, on a grid."""

    origin: Array
    voxel: float
    values: Array
    """The depth, and then its slope, `(x, y, z, 4)`."""

    @classmethod
    def of(cls, triangles: Array, metres: float) -> DepthField:
        """Measure triangles `(n, 3, 3)`, which may overlap, have holes and face either way."""
        with loading("SciPy"):
            from scipy import ndimage

        points = sample_surface(triangles, _SAMPLES)
        low, high = points.min(axis=0) - _BORDER / metres, points.max(axis=0) + _BORDER / metres
        voxel = max(_VOXEL / metres, float(np.cbrt(np.prod(high - low) / _MOST_VOXELS)))
        low, high = low - voxel, high + voxel
        crust = np.zeros(np.ceil((high - low) / voxel).astype(int) + 1, bool)
        crust[tuple(np.round((points - low) / voxel).astype(int).T)] = True
        solid = _filled(crust)
        inner, outer = (ndimage.distance_transform_edt(side) for side in (solid, ~solid))
        depths = np.where(solid, inner - 0.5, 0.5 - outer).astype("f4") - _CRUST
        depths = ndimage.gaussian_filter(depths, 0.7, truncate=2)
        # Smoother slopes lead past the surface's creases, in which a station would jitter.
        slopes = np.gradient(ndimage.gaussian_filter(depths, _SLOPE_BLUR, truncate=2))
        return cls(low, voxel, np.stack([depths * voxel, *slopes], -1, dtype="f4"))

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """Interpolate the depths at `points` `(n, 3)`, and the directions in which they grow."""
        depths, slopes = self.at_columns(points.T.astype("f4", order="C"))
        return depths, slopes.T

    def at_columns(self, points: Array) -> tuple[Array, Array]:
        """Do the same for points `(3, n)` in single precision, with slopes in that layout too."""
        shape = np.array(self.values.shape[:3])
        wanted = (points - self.origin[:, None].astype("f4")) / self.voxel
        within = np.fmin(np.fmax(wanted, 0), (shape[:, None] - 1.001).astype("f4"))
        cells, strides = np.floor(within), np.array([shape[1] * shape[2], shape[2], 1])
        rows = (_CORNERS @ strides)[:, None] + (strides @ cells).astype(int)
        found = self.values.reshape(-1, 4).take(rows, axis=0)
        for share in within - cells:
            near, far = found.reshape(2, len(found) // 2, -1)
            far -= near
            far *= packed(share, share, share, share).ravel()
            near += far
            found = near
        beyond, found = wanted - within, found.reshape(-1, 4).T
        return found[0] - np.sqrt((beyond * beyond).sum(axis=0)) * self.voxel, found[1:].copy()


def _filled(crust: Array) -> Array:
    """Fill the hollows of a surface that may have holes, but not the space under a cape."""
    with loading("SciPy"):
        from scipy import ndimage

    walls = _walls(crust, 0) + _walls(crust, 1) + _walls(crust, 2)
    hollows = ndimage.label((walls >= 5) & ~crust)[0].ravel()
    # Only a little of a body sees out through a hole, and most of what is under a cape does.
    is_closed = np.bincount(hollows, walls.ravel() == 6) > _CLOSED * np.bincount(hollows)
    return crust | (is_closed[hollows] & (hollows > 0)).reshape(crust.shape)


def _walls(crust: Array, axis: int) -> Array:
    """Count on how many of its two sides along `axis` each voxel has some of `crust`."""
    behind = np.logical_or.accumulate(crust, axis)
    ahead = np.flip(np.logical_or.accumulate(np.flip(crust, axis), axis), axis)
    return behind.astype("u1") + ahead
