"""Holding whatever is in hand. It always runs, under the units that pick up and put down."""

from __future__ import annotations

from ... import rotation
from ...signals import smootherstep
from ...skeleton.roles import ROLES
from ..handling import carrying, grips, hand
from ..pins import Pin
from ..scene import Scene, Thing
from ..unit import State, Step, Unit

_STIFF = 0.01  # radians: most clips leave the fingers as flat as the rig was built
_AT_EASE = 0.22  # the closure that such fingers are given, from 0 when flat to 1 in a fist


class Carry(Unit):
    type, priority, is_open_ended = "carry", 40, True
    blend_seconds = 0.35

    def initialise(self, scene: Scene) -> None:
        self.holds: dict[str, tuple[Thing, float]] = {}
        """Each thing as it was last held, and how far the arms have taken it up, by name."""
        take = self.character.graph.take
        knuckles = [bone for role, bone in take.figure.roles.items() if role not in ROLES]
        self.relaxes = not (rotation.angle(take.rotations[::30, knuckles]) > _STIFF).any()

    def step(self, state: State) -> Step:
        posture, pace = state.current, 1 / (self.blend_seconds * self.character.rate)
        pins: dict[str, Pin | None] = {}
        for role in hand.HANDS if self.relaxes else ():
            posture = hand.curl_fingers(posture, role, _AT_EASE, 1.0)
        for thing in state.scene.held:
            self.holds[thing.name] = thing, self.holds.get(thing.name, (thing, 0.0))[1]
        for name, (thing, share) in list(self.holds.items()):
            is_held = bool(state.scene[name].holder)
            if thing.off_hand:
                pin = Pin(thing.hands[1], *thing.off_hand, parent=thing.holder)
                pins[f"carry:{name}"] = pin if is_held else None
            share = min(share + pace, 1) if is_held else share - pace
            self.holds[name] = thing, share
            if share <= 0:
                del self.holds[name]
                continue
            weight, closure = float(smootherstep(share)), grips.closure(thing, posture.figure)
            posture = carrying.hold(posture, thing, weight)
            for role in thing.hands:
                posture = hand.curl_fingers(posture, role, closure, weight)
        return Step(posture, pins)
