"""Links: the bones that are posed in their own right, as against those that only follow.

Fingers, twist bones and the face ride on the link above them, so their own animation is never
touched.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from .. import rotation
from ..body.segments import SIDES
from . import roles
from .humanoid import Humanoid
from .skeleton import Poses

Links = Mapping[str, str | None]
"""The parent link of each link, or None. Parents come first."""


def upper_body(humanoid: Humanoid) -> Links:
    """Return the links of the spine, neck and arms."""
    chest = humanoid.spine[-1]
    arms = [(chest, _limb(humanoid, roles.ARM, side)) for side in SIDES]
    return _chained((None, humanoid.spine), (chest, humanoid.neck), *arms)


def whole_body(humanoid: Humanoid) -> Links:
    """Return the links of the pelvis, upper body and legs."""
    pelvis = humanoid.roles["pelvis"]
    legs = [(pelvis, _limb(humanoid, roles.LEG, side)) for side in SIDES]
    upper = {link: carrier or pelvis for link, carrier in upper_body(humanoid).items()}
    return {pelvis: None, **upper, **_chained(*legs)}


def riders(humanoid: Humanoid, links: Collection[str]) -> dict[str, str | None]:
    """Map every bone of the body to the link that it moves with, or to None."""
    skeleton = humanoid.skeleton
    standing = {humanoid.roles.get(role) for role in ("pelvis", *roles.both_sides(*roles.LEG))}
    link_of: dict[str, str | None] = {}
    for bone in skeleton.names:
        inherited = None if bone in standing else link_of.get(skeleton.parent(bone) or "")
        link_of[bone] = bone if bone in links else inherited
    return link_of


def ride(poses: Poses, goal: Poses, link_of: Mapping[str, str | None]) -> Poses:
    """Move each bone of `poses` with its link, as that goes from there to `goal`."""
    riding = [column for column, bone in enumerate(poses.bones) if link_of.get(bone)]
    links = [link_of[poses.bones[column]] or "" for column in riding]
    old, new = poses.only(links), goal.only(links)
    turns = rotation.multiply(new.rotations, rotation.inverse(old.rotations))
    heads, rotations = poses.heads.copy(), poses.rotations.copy()
    heads[:, riding] = new.heads + rotation.rotate(turns, heads[:, riding] - old.heads)
    rotations[:, riding] = rotation.multiply(turns, rotations[:, riding])
    return Poses(poses.bones, heads, rotations)


def _limb(humanoid: Humanoid, parts: Sequence[str], side: str) -> list[str]:
    return [bone for part in parts if (bone := humanoid.roles.get(f"{part}.{side}"))]


def _chained(*chains: tuple[str | None, list[str]]) -> Links:
    return {
        link: carrier
        for base, chain in chains
        for link, carrier in zip(chain, [base, *chain], strict=False)
    }
