"""Which of a rig's bones make up its figure, and how they hang together."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from ..body.segments import SIDES
from .humanoid import Humanoid
from .mapping.bone_names import meaning
from .roles import ARM, LEG

_DIGITS = {
    "thumb": "thumb",
    "index": "index",
    "mid": "middle",
    "ring": "ring",
    "pinky": "little",
    "little": "little",
}
_PALM = re.compile("palm|metacarpal|inhand", re.IGNORECASE)
_KNUCKLES = 3
_FEWEST_DIGITS = 3  # optical capture often has a thumb and one finger, which hold only noise


@dataclass(frozen=True)
class Outline:
    names: tuple[str, ...]
    parents: tuple[int, ...]
    roles: dict[str, int]
    """The humanoid's, and knuckles such as `index2.L`."""
    bones: tuple[str, ...]
    """The names that the rig has: it may lack hands and feet."""
    followers: tuple[str, ...]
    """Fingers and the bones between joints, which are neutral as they rest on their parents."""

    @classmethod
    def of(cls, humanoid: Humanoid) -> Outline:
        skeleton, bone_of = humanoid.skeleton, dict(humanoid.roles)
        parent_of: dict[str, str | None] = {bone_of["pelvis"]: None}

        def hang(bone: str, top: str) -> str:
            """With the bones between the two. A rig may also hang a foot, say, from its root."""
            line = skeleton.path(top, bone) if bone in skeleton.index else []
            line = line or [top, bone]
            for above, below in pairwise(line):
                parent_of.setdefault(below, above)
            return bone

        chest = bone_of["pelvis"]
        for bone in humanoid.spine:
            chest = hang(bone, chest)
        top = chest
        for bone in humanoid.neck:
            top = hang(bone, top)
        for side in SIDES:
            for top, parts in ((chest, ARM), (bone_of["pelvis"], LEG)):
                for role in (f"{part}.{side}" for part in parts):
                    if role not in bone_of and role.startswith(("hand", "foot")):
                        bone_of[role] = role + "_" * (role in skeleton.index)
                    top = hang(bone_of[role], top) if role in bone_of else top
            for role, (bone, above) in _knuckles(humanoid, side).items():
                if bone not in parent_of:
                    bone_of[role], parent_of[bone] = bone, above

        names = tuple(parent_of)
        place: dict[str | None, int] = {None: -1} | {name: i for i, name in enumerate(names)}
        bones = tuple(name for name in names if name in skeleton.index)
        return cls(
            names,
            tuple(place[parent] for parent in parent_of.values()),
            {role: place[bone] for role, bone in bone_of.items() if bone in place},
            bones,
            tuple(bone for bone in bones if bone not in humanoid.bones),
        )

    def above(self, bone: str) -> str:
        """The nearest of the rig's own bones that carries `bone`."""
        parent = self.names[self.parents[self.names.index(bone)]]
        return parent if parent in self.bones else self.above(parent)


def _knuckles(humanoid: Humanoid, side: str) -> dict[str, tuple[str, str]]:
    """For each knuckle's role, its bone and the one above."""
    if (hand := humanoid.roles.get(f"hand.{side}")) is None:
        return {}
    digits: dict[str, list[str]] = {}
    for bone in humanoid.skeleton.subtree(hand)[1:]:
        if meaning(bone).part in ("finger", "thumb") and not _PALM.search(bone):
            named = (digit for word, digit in _DIGITS.items() if word in bone.lower())
            if digit := next(named, None):
                digits.setdefault(digit, []).append(bone)
    return {
        f"{digit}{number + 1}.{side}": (bone, [hand, *bones][number])
        for digit, bones in digits.items()
        for number, bone in enumerate(bones[:_KNUCKLES])
        if len(digits) >= _FEWEST_DIGITS
    }
