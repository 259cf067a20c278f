"""The force plates of a C3D file, of types 1 to 4."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from .. import rotation
from ..arrays import Array, cross, norm
from ..errors import listing
from ..markers.space import UNITS
from .c3d import read_channels
from .c3d_layout import C3dLayout
from .marker_files import LARGEST_VALUE

_CHANNELS = {1: 6, 2: 6, 3: 8, 4: 6}  # by the plate's type
_LEAST_LOAD_N = 10.0  # the centre of pressure divides by the load, so a smaller one gives noise


@dataclass(frozen=True, eq=False)
class ForcePlate:
    """A force plate's recording, in metres and newtons, from the clip's first frame on."""

    rate: float
    corners: Array
    """The plate's corners, `(4, 3)`."""
    force: Array
    """The ground reaction force on the body, `(samples, 3)`."""
    moment: Array
    """The moment about the middle of the corners, `(samples, 3)`."""

    def centre_of_pressure(self) -> Array:
        """Compute the centre of pressure, `(samples, 3)`; NaN while the plate is unloaded."""
        normal = rotation.rotate(_axes(self.corners), [0.0, 0.0, 1.0])
        load = self.force @ normal
        load = np.where(np.abs(load) > _LEAST_LOAD_N, load, np.nan)
        return self.corners.mean(axis=0) + cross(normal, self.moment) / load[:, None]


def excerpt(plate: ForcePlate, turn: Array, start: float, stop: float) -> ForcePlate:
    """Rotate a plate, and trim it to a span in seconds.

    It is no method, since plates are part of the public API.
    """
    samples = slice(round(start * plate.rate), round(stop * plate.rate))
    vectors = plate.corners, plate.force[samples], plate.moment[samples]
    return ForcePlate(plate.rate, *(rotation.rotate(turn, each) for each in vectors))


class _Unusable(Exception):
    """The reason why a plate is left out."""


def read_plates(layout: C3dLayout, unit: float) -> tuple[list[ForcePlate], list[str]]:
    """Read the plates in the file's axes, with a warning for each fault. `unit` is in metres."""
    plates: list[ForcePlate] = []
    faults: dict[str, list[str]] = {}
    for index in range(min(layout.parameters.whole("FORCE_PLATFORM:USED"), 255)):
        try:
            plates.append(_plate(layout, index, unit))
        except _Unusable as fault:
            faults.setdefault(str(fault), []).append(str(index + 1))
    return plates, [
        f"These force plates were left out: {listing(numbers)} ({fault})."
        for fault, numbers in faults.items()
    ]


def _plate(layout: C3dLayout, index: int, unit: float) -> ForcePlate:
    kind = int(_plate_parameter(layout, "TYPE", index, 1)[0])
    if kind not in _CHANNELS:
        raise _Unusable(f"type {kind}, where Winded reads types 1 to 4")
    corners = _plate_parameter(layout, "CORNERS", index, 12).reshape(4, 3) * unit
    if not 1e-3 < norm(cross(corners[0] - corners[1], corners[0] - corners[3])) < 100:
        raise _Unusable("impossible corners")
    channels = _plate_parameter(layout, "CHANNEL", index, _CHANNELS[kind]).astype(int) - 1
    if channels.min() < 0 or channels.max() >= layout.channels:
        raise _Unusable("analog channels that are not in the file")
    values = read_channels(layout, channels.tolist())
    if kind == 4:
        values = values @ _plate_parameter(layout, "CAL_MATRIX", index, 36).reshape(6, 6)
    origin = _plate_parameter(layout, "ORIGIN", index, 3) * unit
    if kind == 3:
        force, moment = _kistler_loads(values, origin)
    else:
        # A calibration matrix changes the units, so the channels' own say nothing there.
        levers = [unit if kind == 4 else _lever_unit(layout, c, unit) for c in channels[3:]]
        force, moment = values[:, :3], values[:, 3:] * levers
        if kind == 1:  # the centre of pressure, and the free moment
            moment = cross(moment * [1, 1, 0], force) + moment * [0, 0, 1]
        else:
            # Makers differ on the origin's sign, but the sensors always lie under the surface.
            moment = moment + cross(force, -origin if origin[2] > 0 else origin)
    loads = (rotation.rotate(_axes(corners), vectors) for vectors in (force, moment))
    return ForcePlate(layout.rate * layout.samples, corners, *loads)


def _plate_parameter(layout: C3dLayout, name: str, index: int, size: int) -> Array:
    """Read one plate's part of a `FORCE_PLATFORM` parameter."""
    name = f"FORCE_PLATFORM:{name}"
    values = layout.parameters.entry(name, index, size)
    if len(values) < size or not (np.abs(values) < LARGEST_VALUE).all():
        raise _Unusable(f"missing or damaged {name}")
    return values


def _lever_unit(layout: C3dLayout, channel: int, unit: float) -> float:
    """Find the metres in a moment's unit of length, which need not be the markers' unit."""
    named = "".join(layout.parameters.texts("ANALOG:UNITS")[channel : channel + 1])
    length = re.sub(r"^(nt?|newtons?)?\W*", "", named.lower())
    return UNITS.get(length, unit)


def _kistler_loads(values: Array, origin: Array) -> tuple[Array, Array]:
    """Sum Kistler's eight channels into force and moment.

    `origin` holds the sensors' spacing and their depth.
    """
    x12, x34, y14, y23, z1, z2, z3, z4 = values.T
    a, b, depth = np.abs(origin)
    force = np.column_stack([x12 + x34, y14 + y23, z1 + z2 + z3 + z4])
    moments = b * (z1 + z2 - z3 - z4), a * (z2 + z3 - z1 - z4), b * (x34 - x12) + a * (y14 - y23)
    return force, np.column_stack(moments) + cross(force, [0.0, 0.0, -depth])


def _axes(corners: Array) -> Array:
    """Compute the rotation of the plate's own frame. Its corners are listed by quadrant."""
    x = corners[0] - corners[1]
    return rotation.from_axes(cross(x, corners[0] - corners[3]), x)
