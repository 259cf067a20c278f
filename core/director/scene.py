"""The things around a character. Units read them, and ask for `changes`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, Z
from ..contact.ground import Ground
from ..errors import unknown
from ..skeleton.roles import other_side
from .posture import Posture


def bounding_box(points: Array, margin: float = 0.0) -> Array:
    """Return the lowest and highest corner round `(n, axes)` points, `margin` further out."""
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


class Place(NamedTuple):
    """A rigid transform: a position and a rotation, with any leading axes."""

    position: Array
    rotation: Array

    @classmethod
    def of(cls, posture: Posture, role: str) -> Place:
        """Return the place of a bone in the world."""
        return cls(posture.position(role), posture.rotation(role))

    @classmethod
    def stacked(cls, places: Iterable[Place]) -> Place:
        return cls(*map(np.array, zip(*places, strict=True)))

    def at(self, index: Any) -> Place:
        """Index the leading axes."""
        return Place(self.position[index], self.rotation[index])

    def point(self, own: Array) -> Array:
        """Transform points out of this place's frame."""
        return self.position + rotation.rotate(self.rotation, own)

    def times(self, own: Place) -> Place:
        """Compose with `own`, which is given in this place's frame."""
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
    """Its mesh in its own frame, `(n, 3, 3)`."""
    marks: Mapping[str, Place] = field(default_factory=dict)
    """The user's `grip`, `grip.L`, `grip.R` and `tip`, in its own frame."""
    mass: float | None = None
    """Its mass in kg, if the user has given it."""
    holder: str | None = None
    """The hand that it rides on."""
    in_hand: Place | None = None
    """Its place in the frame of that hand."""
    off_hand: Place | None = None
    """The other hand's place in the holder's frame, if it takes both."""
    up: Array = field(default_factory=lambda: Z)
    """The direction in its own frame that was up when it was taken."""

    @property
    def hands(self) -> tuple[str, ...]:
        """The hands that hold it, the holder first."""
        both = (self.holder, other_side(self.holder)) if self.holder else ()
        return both if self.off_hand else both[:1]

    @property
    def position(self) -> Array:
        return self.place.position

    @property
    def rotation(self) -> Array:
        return self.place.rotation

    @cached_property
    def bounds(self) -> Array:
        """The lowest and highest corner of its bounding box, `(2, 3)` in its own frame."""
        corners = self.triangles.reshape(-1, 3)
        return bounding_box(corners) if len(corners) else np.zeros((2, 3))

    @property
    def centre(self) -> Array:
        return self.place.point(self.bounds.mean(axis=0))

    @cached_property
    def corners(self) -> Array:
        """All corners of its bounding box, `(8, 3)` in its own frame."""
        return np.stack(np.meshgrid(*self.bounds.T), axis=-1).reshape(-1, 3)

    def surface(self) -> Array:
        """Return its triangles in the world."""
        return self.triangles @ rotation.to_matrix(self.place.rotation).T + self.position


@dataclass(frozen=True, eq=False)
class Scene(Mapping[str, Thing]):
    """The things by name, and the floor's height. It is immutable: each change makes a new one."""

    _things: Mapping[str, Thing]
    floor: float = 0.0
    """On `ground`, its height where the body stands, or where it will once its course is over."""
    ground: Ground | None = None
    underfoot: frozenset[str] = frozenset()
    """The things that are part of `ground`, and so no obstacles."""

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

    @property
    def fixtures(self) -> list[Thing]:
        """The things that can be in the way: those that are neither held nor ground."""
        return [t for t in self._things.values() if not t.holder and t.name not in self.underfoot]

    def floor_under(self, points: Array) -> Array:
        """Return the height of the floor or the ground under `(..., 3)` points."""
        if self.ground is None:
            return np.full(points.shape[:-1], self.floor)
        return self.ground.under(points)

    def stood_on(self, pose: Posture) -> Scene:
        """Return a scene whose floor is where `pose` stands."""
        return self if self.ground is None else replace(self, floor=pose.underfoot)

    def in_hand(self, role: str) -> Thing | None:
        return next((t for t in self.held if role in t.hands), None)

    def with_things(self, *things: Thing) -> Scene:
        """Return a scene in which these things are added, or replace their namesakes."""
        new = {thing.name: thing for thing in things}
        return replace(self, _things={**self._things, **new}) if new else self

    def changed_since(self, before: Scene) -> list[Thing]:
        old = before._things
        return [thing for name, thing in self._things.items() if thing is not old.get(name)]
