"""Where the four sensors are worn, and which one a name such as `LeftWrist` or `ankle_r` means."""

from __future__ import annotations

import re
from collections.abc import Sequence

LIMBS = ("left_arm", "right_arm", "left_leg", "right_leg")
ONE_G = 9.80665  # m/s²: standard gravity, which is the unit g

_ARM = "forearm|arm|wrist|hand|elbow"
_LEG = "leg|ankle|foot|shin|shank|calf|knee|thigh"
_JOINED = re.compile(rf"(left|right|l|r)?({_ARM}|{_LEG})(left|right|l|r)?(?:acc\w*)?")
_INITIALS = re.compile(r"([lr])([awhlf])")
_PART_OF_INITIAL = {"a": "arm", "w": "arm", "h": "arm", "l": "leg", "f": "leg"}


def spoken(limb: int) -> str:
    """Name a limb for a message, as in `left arm`."""
    return LIMBS[limb].replace("_", " ")


def words_in(name: str) -> list[str]:
    """Split a name into words: `LeftWrist_accX2` has left, wrist, acc, x and 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.lower())


def limb_named(name: str) -> int | None:
    """Find the index of the limb that a name means, or None if it tells none or several."""
    sides, parts = set(), set()
    words = words_in(name)
    for word in words:
        if joined := _JOINED.fullmatch(word):
            sides |= {side[0] for side in (joined[1], joined[3]) if side}
            parts.add("arm" if re.fullmatch(_ARM, joined[2]) else "leg")
        elif word in ("left", "right", "l", "r"):
            sides.add(word[0])
    if not parts:
        initials = [match for word in words if (match := _INITIALS.fullmatch(word))]
        sides = {match[1] for match in initials}
        parts = {_PART_OF_INITIAL[match[2]] for match in initials}
    if len(sides) != 1 or len(parts) != 1:
        return None
    return 2 * ("leg" in parts) + ("r" in sides)


def limbs_named(names: Sequence[str]) -> list[int | None]:
    """Find the limb of each of several names.

    Words that they all share may tell the move, as in `kick_left_wrist_right`, and are then
    dropped.
    """
    limbs = [limb_named(name) for name in names]
    if None not in limbs:
        return limbs
    own = [words_in(name) for name in names]
    for end in (0, -1):
        while all(own) and len({words[end] for words in own}) == 1:
            for words in own:
                words.pop(end)
    alone = [limb_named(" ".join(words)) for words in own]
    return limbs if None in alone else alone
