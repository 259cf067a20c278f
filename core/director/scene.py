"""The things around a character. Units read them, and ask for `changes`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, Z
from ..errors import unknown
from ..skeleton.roles import other_side
from .posture import Posture


class Place(NamedTuple):
    """A position and a rotation, with any leading axes."""

    position: Array
    rotation: Array

    @classmethod
    def of(cls, posture: Posture, role: str) -> Place:
        return cls(posture.position(role), posture.rotation(role))

    def point(self, own: Array) -> Array:
        return self.position + rotation.rotate(self.rotation, own)

    def times(self, own: Place) -> Place:
        """Where `own` is, which is given in this place's frame."""
        return Place(self.point(own.position), rotation.multiply(self.rotation, own.rotation))

    def inverse(self) -> Place:
        back = rotation.inverse(self.rotation)
        return Place(-rotation.rotate(back, self.position), back)


@dataclass(frozen=True, eq=False)
class Thing:
    """An object, with the meshes of its children. Its own frame has no scale: all is in metres."""

    name: str
    place: Place
    triangles: Array = field(default_factory=lambda: np.zeros((0, 3, 3)))
    """`(n, 3, 3)` in its own frame."""
    marks: Mapping[str, Place] = field(default_factory=dict)
    """In its own frame: `grip`, `grip.L`, `grip.R` or `tip`, where the user has placed them."""
    mass: float | None = None
    """In kg, if the user has given it."""
    holder: str | None = None
    """The hand that it rides on."""
    in_hand: Place | None = None
    """Its place in the frame of that hand."""
    helper: Place | None = None
    """Where the other hand is in the holder's frame, if it takes both."""
    up: Array = field(default_factory=lambda: Z)
    """In its own frame: the way that was up when it was taken."""

    @property
    def hands(self) -> tuple[str, ...]:
        """Those that hold it, the holder first."""
        both = (self.holder, other_side(self.holder)) if self.holder else ()
        return both if self.helper else both[:1]

    @property
    def position(self) -> Array:
        return self.place.position

    @property
    def rotation(self) -> Array:
        return self.place.rotation

    @cached_property
    def bounds(self) -> Array:
        """`(2, 3)`: its box's lowest and highest corner, in its own frame."""
        corners = self.triangles.reshape(-1, 3)
        return np.stack([corners.min(0), corners.max(0)]) if len(corners) else np.zeros((2, 3))

    @property
    def centre(self) -> Array:
        return self.place.point(self.bounds.mean(axis=0))

    @cached_property
    def corners(self) -> Array:
        """`(8, 3)`: those of its box, in its own frame."""
        return np.stack(np.meshgrid(*self.bounds.T), axis=-1).reshape(-1, 3)

    def surface(self) -> Array:
        """Its triangles in the world."""
        return self.triangles @ rotation.to_matrix(self.place.rotation).T + self.position


@dataclass(frozen=True, eq=False)
class Scene(Mapping[str, Thing]):
    """By name. It never changes: each step gets a new one."""

    _things: Mapping[str, Thing]
    floor: float = 0.0

    def __getitem__(self, name: str) -> Thing:
        if name not in self._things:
            raise unknown("object", name, self._things)
        return self._things[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self._things.get(name, default)

    def __contains__(self, name: object) -> bool:
        return name in self._things

    def __iter__(self) -> Iterator[str]:
        return iter(self._things)

    def __len__(self) -> int:
        return len(self._things)

    @cached_property
    def held(self) -> list[Thing]:
        return [thing for thing in self._things.values() if thing.holder]

    def in_hand(self, role: str) -> Thing | None:
        return next((t for t in self.held if role in t.hands), None)

    def having(self, *things: Thing) -> Scene:
        new = {thing.name: thing for thing in things}
        return Scene({**self._things, **new}, self.floor) if new else self

    def changed_since(self, before: Scene) -> list[Thing]:
        old = before._things
        return [thing for name, thing in self._things.items() if thing is not old.get(name)]
