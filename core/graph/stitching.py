"""Playing frames in any order as one smooth take, with inertialization across the cuts."""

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
class Splice:
    """A take that is being cut and bent, with the contacts for its later foot lock."""

    take: Take
    root_motion: RootMotion
    contacts: Contacts

    @classmethod
    def stitch(
        cls, take: Take, root_motion: RootMotion, contacts: Array, frames: Array, radii: Array
    ) -> Splice:
        """Play `frames` from the origin, inertializing each cut over its one of `radii` frames.

        The frame before a cut must have a successor in its own clip, to say where it was going.
        """
        played = take[frames]
        before = frames[:-1]
        laid = RootMotion.stepped(root_motion.steps[before], root_motion.turns[before])
        placed = moved(played, root_motion[frames], laid)

        def blended(signal: Array) -> Array:
            return inertialize_cuts(signal, cuts_in(frames), radii)

        rotations = unit(blended(rotation.continuous(placed.rotations)))
        return cls(
            replace(played, root=blended(placed.root), rotations=rotations),
            RootMotion(blended(laid.ground), blended(laid.heading)),
            Contacts(contacts[frames], blended(played.soles()[..., 2].min(axis=2))),
        )

    def along(self, root_motion: RootMotion) -> Splice:
        """Move the take onto other root motion."""
        return Splice(moved(self.take, self.root_motion, root_motion), root_motion, self.contacts)

    def at(self, times: Array, rate: float) -> Splice:
        """Resample at `times` seconds, to be played at `rate`."""
        own_rate, root_motion = self.take.rate, self.root_motion
        nearest = np.rint(times * own_rate).astype(int).clip(0, len(self.take) - 1)
        curves = root_motion.ground, root_motion.heading, self.contacts.clearance
        ground, heading, clearance = (signals.resample(x, own_rate, times) for x in curves)
        contacts = Contacts(self.contacts.planted[nearest], clearance)
        return Splice(self.take.at(times, rate), RootMotion(ground, heading), contacts)

    def foot_locked(self) -> Take:
        """Return the take with its feet locked to the ground during their contacts."""
        steps = Footsteps.catching_up(self.take, self.contacts)
        return lock_feet(self.take, steps.lift_feet(self.contacts, self.take.rate))


def cuts_in(frames: Array) -> Array:
    """Find the indices of the frames that do not follow on from the one before."""
    return np.flatnonzero(np.diff(frames) != 1) + 1
