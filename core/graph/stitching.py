"""Playing frames in any order as one smooth take."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, unit
from ..contact.detection import Contacts
from ..contact.foot_lock import lock_feet
from ..contact.footsteps import Footsteps
from ..motion.root_motion import RootMotion, moved
from ..motion.transitions import inertialize_cuts
from ..skeleton.take import Take


@dataclass(frozen=True)
class Reel:
    """A take that is being cut and bent, with what it takes to plant its feet afterwards."""

    take: Take
    travel: RootMotion
    contacts: Contacts

    @classmethod
    def stitched(
        cls, take: Take, travel: RootMotion, contacts: Array, frames: Array, radii: Array
    ) -> Reel:
        """From the origin. Each cut in `frames` is blended over one of `radii`, in frames.

        The frame before a cut must have a successor in its own clip, to say where it was going.
        """
        played = take[frames]
        before = frames[:-1]
        laid = RootMotion.stepped(travel.steps[before], travel.turns[before])
        turned = moved(played, travel[frames], laid)

        def blended(signal: Array) -> Array:
            return inertialize_cuts(signal, cuts_in(frames), radii)

        rotations = unit(blended(rotation.continuous(turned.rotations)))
        return cls(
            replace(played, root=blended(turned.root), rotations=rotations),
            RootMotion(blended(laid.ground), blended(laid.heading)),
            Contacts(contacts[frames], blended(played.soles()[..., 2].min(axis=2))),
        )

    def along(self, travel: RootMotion) -> Reel:
        return replace(self, take=moved(self.take, self.travel, travel), travel=travel)

    def at(self, times: Array, rate: float) -> Reel:
        """Like `Take.at`."""
        own_rate, travel = self.take.rate, self.travel
        nearest = np.rint(times * own_rate).astype(int).clip(0, len(self.take) - 1)
        ground, heading, clearance = (
            signals.resample(x, own_rate, times)
            for x in (travel.ground, travel.heading, self.contacts.clearance)
        )
        return Reel(
            self.take.at(times, rate),
            RootMotion(ground, heading),
            Contacts(self.contacts.planted[nearest], clearance),
        )

    def planted(self) -> Take:
        steps = Footsteps.catching_up(self.take, self.contacts)
        return lock_feet(self.take, steps.lift_feet(self.contacts, self.take.rate))


def cuts_in(frames: Array) -> Array:
    """The places of the frames that do not follow on from the one before."""
    return np.flatnonzero(np.diff(frames) != 1) + 1
