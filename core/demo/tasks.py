"""The director's two tasks, from its paper: boxes round a grown person on the origin."""

from __future__ import annotations

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .. import euler, rotation
from ..arrays import Array, Z
from ..director.scene import Place, Scene, Thing

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_QUADS = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
_TRIANGLES = [triangle for a, b, c, d in _QUADS for triangle in ((a, b, c), (a, c, d))]

Sizes = tuple[float, float, float]


class DemoScene(NamedTuple):
    """A set, and the instructions to carry out in it."""

    scene: Scene
    instructions: list[dict[str, Any]]


def cube_task(seed: int | None = None) -> DemoScene:
    """Carry a cube from one table to another, round a crate. A seed gives a random layout."""
    first, second, crate, shifts = _layout(seed)
    heights = 0.8 + 0.1 * shifts[:2]
    cube = first.times(_at(0.25 * shifts[2], 0.1 * shifts[3], heights[0] + 0.04, shifts[4]))
    things = (
        _table("Table", first, heights[0]),
        _table("Other Table", second, heights[1]),
        Thing("Crate", crate, box((0.6, 0.6, 0.9), (0, 0, 0.45))),
        Thing("Cube", cube, box((0.08, 0.08, 0.08)), mass=3.0),
        Thing("Spot", second.times(_at(0.2 * shifts[5], 0.1 * shifts[6], heights[1] + 0.04))),
    )
    instructions: list[dict[str, Any]] = [
        {"id": "go", "type": "walk", "target": "Table"},
        {"id": "take", "type": "pick_up", "target": "Cube"},
        {"id": "carry", "type": "walk", "target": "Other Table"},
        {"id": "place", "type": "put_down", "target": "Spot"},
        {"id": "look", "type": "gaze", "target": "Cube", "end": "take:stroke"},
        {"id": "aim", "type": "gaze", "target": "Spot", "start": "carry:start + 1.5"},
        {"id": "tire", "type": "fatigue", "fatigue": 0.15, "build_up": 20},
    ]
    return DemoScene(Scene({thing.name: thing for thing in things}), instructions)


def drill_task(seed: int | None = None) -> DemoScene:
    """Pick up a drill, and use it inside a car's open boot."""
    first, second, crate, shifts = _layout(seed)
    height = 0.85 + 0.08 * shifts[0]
    drill = first.times(_at(0.25 * shifts[2], -0.12, height, 0.4 * shifts[4]))
    screw = second.times(_at(0.25 * shifts[5], 0.36 + 0.05 * shifts[6], 0.62))
    things = (
        _table("Table", first, height),
        _car(second),
        Thing("Crate", crate, box((0.6, 0.6, 0.9), (0, 0, 0.45))),
        _drill(drill),
        Thing("Screw", screw),
    )
    instructions: list[dict[str, Any]] = [
        {"id": "go", "type": "walk", "target": "Drill"},
        {"id": "take", "type": "pick_up", "target": "Drill"},
        {"id": "carry", "type": "walk", "target": "Screw"},
        {"id": "drill", "type": "use_tool", "target": "Screw", "duration": 2},
        {"id": "look", "type": "gaze", "target": "Drill", "end": "take:stroke"},
        {"id": "aim", "type": "gaze", "target": "Screw", "start": "carry:start + 1.5"},
    ]
    return DemoScene(Scene({thing.name: thing for thing in things}), instructions)


def box(sides: Sizes, centre: Sizes = (0, 0, 0)) -> Array:
    """Make the triangles of a box."""
    return (_CORNERS * sides + centre)[_TRIANGLES,]


def _layout(seed: int | None) -> tuple[Place, Place, Place, Array]:
    """Lay out two places that face the origin, one between them, and nine variations within ±1."""
    if seed is None:
        bearings, distances, shifts = np.radians([-70, 30]), np.array([3.0, 3.2]), np.zeros(9)
    else:
        random = np.random.default_rng(seed)
        apart = random.choice([-1, 1]) * random.uniform(1.5, 2.4)
        bearings = random.uniform(-np.pi, np.pi) + np.array([0, apart])
        distances, shifts = random.uniform(2.6, 4, 2), random.uniform(-1, 1, 9)
    points = distances * np.exp(1j * bearings)
    first, second = (
        _at(point.real, point.imag, 0, bearing - np.pi / 2 + 0.4 * shift)
        for point, bearing, shift in zip(points, bearings, shifts[7:], strict=True)
    )
    between = 0.9 * points.mean()
    return first, second, _at(between.real, between.imag, 0, shifts[1]), shifts


def _at(x: float, y: float, z: float, turn: float = 0.0) -> Place:
    return Place(np.array([x, y, z]), rotation.from_rotvec(turn * Z))


def _table(name: str, place: Place, height: float) -> Thing:
    legs = [
        box((0.05, 0.05, height - 0.04), (x, y, height / 2 - 0.02))
        for x, y in product((-0.55, 0.55), (-0.28, 0.28))
    ]
    return Thing(
        name, place, np.concatenate([box((1.2, 0.66, 0.04), (0, 0, height - 0.02)), *legs])
    )


def _car(place: Place) -> Thing:
    """Make a car with an open boot, its origin under its tail and its front towards +Y."""
    raised = euler.to_rotations(np.radians([-62.0, 0, 0]), "XYZ")
    lid = rotation.rotate(raised, box((1.5, 0.85, 0.04), (0, -0.425, 0))) + np.array([0, 0.9, 1.05])
    parts = [
        box((1.6, 4.0, 0.37), (0, 2.0, 0.435)),
        box((1.36, 0.08, 0.16), (0, 0.04, 0.7)),
        *(box((0.12, 0.9, 0.4), (x, 0.45, 0.82)) for x in (-0.74, 0.74)),
        box((1.6, 3.1, 0.4), (0, 2.45, 0.82)),
        box((1.45, 1.7, 0.45), (0, 2.0, 1.245)),
        *(box((0.22, 0.6, 0.6), (x, y, 0.3)) for x, y in product((-0.72, 0.72), (0.8, 3.2))),
    ]
    return Thing("Car", place, np.concatenate([*parts, lid]))


def _drill(place: Place) -> Thing:
    """Make a drill that stands on its battery, and points along +Y."""
    parts = [
        box((0.07, 0.1, 0.045), (0, 0.01, 0.0225)),
        box((0.034, 0.042, 0.115), (0, 0, 0.1025)),
        box((0.056, 0.17, 0.06), (0, 0.03, 0.19)),
        box((0.01, 0.07, 0.01), (0, 0.15, 0.19)),
    ]
    marks = {"grip": _at(0, 0, 0.105), "tip": _at(0, 0.185, 0.19)}
    return Thing("Drill", place, np.concatenate(parts), marks, mass=1.8)
