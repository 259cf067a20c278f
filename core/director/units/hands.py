"""Reaching, picking up, putting down, and using a tool."""

from __future__ import annotations

from dataclasses import replace

from ...arrays import Array, Z, unit
from ...errors import WindedError
from ..changes import Attach, Change, Detach
from ..handling import grips, hand, placing
from ..handling.grips import HandGoals
from ..handling.hand import HANDS
from ..handling.reaches import Station
from ..scene import Place, Scene, Thing
from ..unit import State
from .manual import HAND_WORDS, ManualUnit

_OPEN = 0.05  # the closure of an open hand, from 0 when flat to 1 in a fist
_HEAVIEST = 500.0  # kg: a greater mass is refused as a mistake


class Reach(ManualUnit):
    type, keys = "reach", ("hand",)
    is_lasting = True

    def initialise(self, scene: Scene) -> None:
        super().initialise(scene)
        self.wanted = self.instruction.choice("hand", HAND_WORDS, ())

    def hands(self, state: State) -> tuple[str, ...] | str:
        return self.free_hand(state, self.wanted)

    def hand_goals(self, at: Station) -> HandGoals:
        (role,) = at.roles
        thing = at.scene[self.target]
        return grips.touching(thing, at.standing.figure, role, hand.shoulder(at.standing, role))

    def closures(self, state: State) -> tuple[float, float]:
        return _OPEN, _OPEN


class PickUp(ManualUnit):
    type, keys = "pick_up", ("hand", "mass")

    def initialise(self, scene: Scene) -> None:
        super().initialise(scene)
        thing = scene[self.target]
        thing = replace(thing, mass=self.instruction.number("mass", thing.mass, 0, _HEAVIEST))
        self.mass = grips.mass_of(thing)
        self.wanted = self.instruction.choice("hand", HAND_WORDS | {"both": HANDS[::-1]}, ())
        if not self.wanted and grips.takes_both(thing, self.character.figure):
            self.wanted = HANDS[::-1]

    def hands(self, state: State) -> tuple[str, ...] | str:
        if state.scene[self.target].holder:
            return f"'{self.target}' is in hand already; put it down first"
        return self.free_hand(state, self.wanted)

    def hand_goals(self, at: Station) -> HandGoals:
        thing = at.scene[self.target]
        ahead = unit((thing.centre - at.standing.root) * (1 - Z))
        if len(at.roles) == 2:
            return grips.two_handed(thing, at.standing.figure, ahead)
        return grips.one_handed(thing, at.standing.figure, at.roles[0], ahead)

    def thing(self, scene: Scene) -> Thing:
        return replace(scene[self.target], mass=self.mass)

    def closures(self, state: State) -> tuple[float, float]:
        return _OPEN, grips.closure(state.scene[self.target], self.character.figure)

    def finish(self, state: State) -> list[Change]:
        return [Attach(self.target, self.roles[0], len(self.roles) == 2, self.mass)]


class _WithThing(ManualUnit):
    """A unit that works with what is in hand: the object that is named, or else the only one."""

    def initialise(self, scene: Scene) -> None:
        super().initialise(scene)
        self.named = self.instruction.get("object") and scene[self.instruction.get("object")].name
        if self.named == self.target:
            raise WindedError(f"'{self.target}' is both its object and its target; change one.")

    def thing(self, scene: Scene) -> Thing | None:
        held = [t for t in scene.held if t.name == self.named or not self.named]
        return held[-1] if held else None

    def hands(self, state: State) -> tuple[str, ...] | str:
        thing = self.thing(state.scene)
        if not (thing and thing.holder):
            lacking = f"'{self.named}' is not" if self.named else "nothing is"
            return f"{lacking} in hand; pick it up first"
        if thing.name == self.target:
            return f"its target '{self.target}' is what it holds; name the place as the target"
        return thing.hands


class PutDown(_WithThing):
    type, keys = "put_down", ("object", "align")
    avoids_target = True

    def initialise(self, scene: Scene) -> None:
        super().initialise(scene)
        self.aligns = self.instruction.flag("align")
        self._spots: list[Array] = []
        self._spots_for: tuple[object, ...] = ()

    def works_at(self, scene: Scene) -> Array:
        return self.work_points(scene)[0]

    def work_points(self, scene: Scene) -> list[Array]:
        thing, target = self.thing(scene), scene[self.target]
        if not thing:
            return [target.centre]
        # The spots stay as a walk tried them, until the target moves or something is put down.
        situation = (*target.position, *target.rotation, *(each.name for each in scene.held))
        if situation != self._spots_for:
            self._spots = placing.resting_spots(thing, target, scene, self.character.figure.size)
            self._spots_for = situation
        return self._spots

    def hand_goals(self, at: Station) -> HandGoals:
        thing, target = self.thing(at.scene), at.scene[self.target]
        assert thing
        wrist = Place.of(at.standing, at.roles[0])
        turn = target.rotation if self.aligns else None
        return placing.putting_down(
            thing, wrist, at.point, bool(len(target.triangles)), at.near, turn
        )

    def closures(self, state: State) -> tuple[float, float]:
        thing = self.thing(state.scene)
        assert thing
        return grips.closure(thing, self.character.figure), _OPEN

    def finish(self, state: State) -> list[Change]:
        return [Detach(thing.name) for thing in state.scene.held if thing.holder in self.roles]


class UseTool(_WithThing):
    type, keys = "use_tool", ("object",)
    is_lasting = True
    work_seconds = 2.0

    def hand_goals(self, at: Station) -> HandGoals:
        tool = self.thing(at.scene)
        assert tool
        shoulder = hand.shoulder(at.standing, at.roles[0])
        return placing.aiming(tool, at.point, shoulder, at.near)
