"""The changes that units may make to things: attaching, detaching and moving them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .. import rotation
from ..arrays import Array, Z
from ..errors import WindedError, unknown
from ..skeleton.roles import other_side
from .checks import numbers, quaternion
from .handling.hand import HANDS
from .posture import Posture
from .scene import Place, Scene


@dataclass(frozen=True)
class Attach:
    """A change that attaches a thing to a hand, just as the two stand."""

    thing: str
    role: str
    both_hands: bool = False
    mass: float | None = None

    def __post_init__(self) -> None:
        if self.role not in HANDS:
            raise unknown("hand", self.role, HANDS)
        if self.mass is not None and numbers("A mass", self.mass) < 0:
            raise WindedError(f"A mass must be 0 kg or more, not {self.mass:g}.")


@dataclass(frozen=True)
class Detach:
    """A change that releases a thing, which stays where it is."""

    thing: str


@dataclass(frozen=True, eq=False)
class Move:
    """A change that moves a thing that is not held."""

    thing: str
    position: Array
    rotation: Array | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "position", numbers("A move's position", self.position, 3))
        if self.rotation is not None:
            object.__setattr__(self, "rotation", quaternion("A move's rotation", self.rotation))


Change = Attach | Detach | Move


def move_held_things(scene: Scene, posture: Posture) -> Scene:
    """Move the held things with the hands of `posture`."""
    moved = (
        replace(thing, place=Place.of(posture, thing.holder).times(thing.in_hand))
        for thing in scene.held
        if thing.holder and thing.in_hand
    )
    return scene.with_things(*moved)


def apply_change(scene: Scene, change: Change, posture: Posture) -> Scene:
    thing = scene[change.thing]
    if isinstance(change, Detach):
        return scene.with_things(replace(thing, holder=None, in_hand=None, off_hand=None))
    if isinstance(change, Move):
        if thing.holder:
            raise WindedError(f"'{thing.name}' is held, so it cannot be moved; detach it.")
        turn = thing.rotation if change.rotation is None else change.rotation
        return scene.with_things(replace(thing, place=Place(change.position, turn)))
    from_hand = Place.of(posture, change.role).inverse()
    other = Place.of(posture, other_side(change.role))
    held = replace(
        thing,
        holder=change.role,
        in_hand=from_hand.times(thing.place),
        off_hand=from_hand.times(other) if change.both_hands else None,
        up=rotation.unrotate(thing.rotation, Z),
        mass=thing.mass if change.mass is None else change.mass,
    )
    return scene.with_things(held)
