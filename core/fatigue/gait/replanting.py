"""Keeping feet planted under edits that were made for other footsteps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import rotation, signals
from ...arrays import Array, norm
from ...contact.limb_ik import place_feet
from ...skeleton.take import Take
from .footing import Footing, belt_under

SLIDING = 0.005
"""Metres on a grown person, by which a planted foot may move before it shows."""
_SAME_PLANT = 1.5  # frames by which a plant's ends may differ in two bakes with the same steps


@dataclass(frozen=True, eq=False)
class EditedFeet:
    """A take as it was baked, and the same frames with an animator's edits."""

    baked: Take
    edited: Take

    @cached_property
    def footing(self) -> Footing:
        return Footing.of(self.baked, belt=belt_under(self.baked))

    @cached_property
    def offsets(self) -> tuple[Array, Array]:
        """How the edits move the ankles, `(frames, 2, 3)`, and turn the feet, in the world."""
        (places, turns), (new_places, new_turns) = _feet(self.baked), _feet(self.edited)
        return new_places - places, rotation.multiply(new_turns, rotation.inverse(turns))

    def plants(self, foot: int) -> list[Array]:
        """List the rows of each of a foot's plants."""
        return [np.arange(*ends) for ends in zip(*self.footing.stances(foot), strict=True)]

    def slide(self, foot: int, rows: Array) -> float:
        """Measure how far the edits move a sole while it is planted, in one plant."""
        moves, planted = self._sole_moves[rows, foot], self.footing.planted[rows, foot]
        spans = [
            np.ptp(moves[is_down, i], axis=0)
            for i, is_down in enumerate(planted.T)
            if is_down.any()
        ]
        return float(norm(np.array(spans)).max())

    @cached_property
    def _sole_moves(self) -> Array:
        return self.edited.soles() - self.baked.soles()


def replanted(old: EditedFeet, new: EditedFeet, rows: Array) -> tuple[Take, Array]:
    """Hold each foot of `new.edited` through its plants, and ease that in over its steps.

    `rows` are the old take's for each of the new one's. A foot that the animator moved in a plant
    that both takes have is left alone. Those are marked in the second result, `(frames, 2)`.
    """
    count, (ankles, turns) = len(rows), _feet(new.edited)
    moves, twists, is_meant = (
        np.zeros((count, 2, 3)),
        np.zeros((count, 2, 3)),
        np.zeros((count, 2), bool),
    )
    for foot in range(2):
        old_plants = old.plants(foot)
        for plant in new.plants(foot):
            ends = rows[plant[[0, -1]]]
            twin = min(old_plants, key=lambda own: abs(own.mean() - ends.mean()), default=None)
            is_same = twin is not None and abs(twin[[0, -1]] - ends).max() <= max(
                _SAME_PLANT, 0.1 * len(twin)
            )
            if is_same and twin is not None and old.slide(foot, twin) > SLIDING:
                is_meant[plant, foot] = True
            elif new.slide(foot, plant) > SLIDING / 2:
                moves[plant, foot], twists[plant, foot] = _holding(old, new, foot, twin, plant)
        # The ends stay as they are, so that loops close and sets join.
        known = np.unique(np.r_[0, np.flatnonzero(new.footing.feet[:, foot]), count - 1])
        before, after, share = signals.around(np.isin(np.arange(count), known))
        for each in (moves, twists):
            eased = signals.smoothstep(share)[:, None]
            each[:, foot] = (1 - eased) * each[before, foot] + eased * each[after, foot]
    if not (moves.any() or twists.any()):
        return new.edited, is_meant
    turns = rotation.multiply(rotation.from_rotvec(twists), turns)
    return place_feet(new.edited, ankles + moves, turns), is_meant


def _holding(
    old: EditedFeet, new: EditedFeet, foot: int, twin: Array | None, plant: Array
) -> tuple[Array, Array]:
    """Find the moves and the rotation vectors that keep an edit the same throughout a plant."""
    moves, turns = (each[plant, foot] for each in new.offsets)
    ends = np.flatnonzero(np.isin(plant, (0, len(new.baked) - 1)))
    anchor = ends[0] if len(ends) else len(plant) // 2
    move, turn = moves[anchor].copy(), turns[anchor]
    if twin is not None and not len(ends):
        # An edit that was made in the air would leave it there, so it lies as it did when planted.
        old_move, turn = (each[twin[len(twin) // 2], foot] for each in old.offsets)
        move = np.r_[move[:2], old_move[2]] if norm(old_move) > SLIDING else old_move
    rolling = _feet(new.footing.take)[0][plant, foot]
    rolling = rolling - rolling[anchor]
    held = move + rotation.rotate(turn, rolling) - rolling
    return held - moves, rotation.turn_from(turns, turn)


def _feet(take: Take) -> tuple[Array, Array]:
    feet = take.figure.pair("foot")
    return take.heads[:, feet], take.world[:, feet]
