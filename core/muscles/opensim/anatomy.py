"""Tell which part of a person each of a model's bodies is, by its name and where it hangs."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from ...arrays import Array, norm
from ..parts import kind_of, sided
from .linkage import GROUND, BodyTree

TRUNK = "trunk"
"""A body between the pelvis and the neck, whose points go to the rig's spine by their height."""

# The first that matches is taken, so `r_ulna_radius_hand` is a forearm and `femoral_head` a thigh.
_BODIES = {
    "kneecap": r"patell|kneecap|^pat( |$)",
    "thigh": r"fem(ur|or)|thigh|upper ?leg",
    "shin": r"tibia|fibula|shank|shin|lower ?leg",
    "foot": r"talus|calc|foot|toe|tars|navicular|cuboid",
    "upper_arm": r"humer|upper ?arm",
    "forearm": r"ulna|forearm|lower ?arm",
    "radius": r"radius",
    "hand": r"hand|carp|lunate|scaphoid|capitate|proximal row",
    "scapula": r"scap",
    "clavicle": r"clav",
    "pelvis": r"pelvi|sacrum|ilium",
    TRUNK: r"torso|trunk|thora|chest|rib|stern|lumbar|abdom|^[lt] \d+$|^hat$",
    "head": r"skull|head|jaw|mandib|cranium",
    "neck": r"cerv|neck|hyoid|^c \d$",
}
_WEAK_BODIES = {TRUNK: r"spine|vertebra"}
_JOINTS = {
    "thigh": r"\bhip\b",
    "shin": r"knee",
    "foot": r"ankle",
    "upper_arm": r"shoulder|glenohum",
    "forearm": r"elbow",
    "hand": r"wrist",
}
_NEXT = {"thigh": "shin", "shin": "foot", "upper_arm": "forearm", "forearm": "hand"}
_NEXT["radius"] = "hand"
_ABOVE = {below: above for above, below in _NEXT.items()} | {"radius": "forearm"}
_ABOVE |= dict.fromkeys(("upper_arm", "scapula", "clavicle", "neck", "head"), TRUNK)
_ABOVE |= {"thigh": "pelvis", "kneecap": "thigh"}
_LONG_BONE = 0.15  # metres between two joints: no phantom body or bone of the wrist is as long
_LEAST_HIP, _LEAST_SHOULDER = 0.04, 0.10  # metres from the midline


def parts_of(linkage: BodyTree, frames: Mapping[str, Array]) -> dict[str, str]:
    """Map bodies to parts, such as `thigh.L` or `TRUNK`. Those of no part are left out."""
    joints = linkage.joints
    kinds = {body: _match(body, _BODIES) or _match(body, _WEAK_BODIES) for body in joints}
    kinds[GROUND] = ""
    for body, joint in joints.items():
        hinted = _match(joint.name, _JOINTS)
        if not kinds[body] and not any(
            kinds[other] == hinted for other in _below(linkage, body) if hinted
        ):
            kinds[body] = hinted
    # A base that only carries a limb or a neck is whatever would carry it in a person.
    for body, joint in reversed(joints.items()):
        if not any(kinds[above] for above in _above(linkage, body)):
            is_welded = not joint.coordinates and kinds[body] not in _ABOVE
            kinds[joint.parent] = kinds[body] if is_welded else _ABOVE.get(kinds[body], "")
    if not (root := next((body for body in (GROUND, *joints) if kinds[body]), None)):
        return {}
    to_root = np.linalg.inv(frames[root][0])
    centres = {b: (to_root @ [*linkage.centre(b, frames)[0], 1])[:3] for b in (GROUND, *joints)}
    found = {GROUND: sided(kinds[GROUND], "R")}
    for body, joint in joints.items():
        above = found[joint.parent]
        kind = kinds[body] or _by_place(kind_of(above), centres[body], centres[joint.parent])
        inherited = above.partition(".")[2]
        side = side_in(body)[1] or inherited or ("L" if centres[body][2] < -0.005 else "R")
        found[body] = sided(kind, side)
    if "." in found[GROUND]:  # a lone limb, whose side only its bodies tell
        side = next((part[-1] for body, part in found.items() if body != GROUND and "." in part))
        found[GROUND] = sided(kinds[GROUND], side)
    return {body: part for body, part in found.items() if part}


def side_in(name: str) -> tuple[str, str]:
    """Split a name such as `soleus_r` into the rest and its side, which may be empty."""
    marker = r"(?P<side>l|r|left|right)"
    for pattern in (rf"(?P<rest>.+)[_. -]{marker}", rf"{marker}[_. -](?P<rest>.+)"):
        if found := re.fullmatch(pattern, name, re.IGNORECASE):
            return found["rest"], found["side"][0].upper()
    return name, ""


def _match(name: str, patterns: Mapping[str, str]) -> str:
    words = " ".join(re.findall(r"[a-z]+|\d+", side_in(name)[0].lower()))
    return next((kind for kind, pattern in patterns.items() if re.search(pattern, words)), "")


def _above(linkage: BodyTree, body: str) -> list[str]:
    line = []
    while body != GROUND:
        line.append(body := linkage.joints[body].parent)
    return line


def _below(linkage: BodyTree, body: str) -> list[str]:
    found = {body: None}
    for child, joint in linkage.joints.items():
        if joint.parent in found:
            found[child] = None
    return list(found)[1:]


def _by_place(above: str, centre: Array, parents: Array) -> str:
    """Judge a body whose name tells nothing by its joint, given in the axes of the trunk."""
    aside = abs(centre[2])
    if above in _NEXT and norm(centre - parents) > _LONG_BONE:
        return _NEXT[above]
    if above == "pelvis" and aside > _LEAST_HIP:
        return "thigh"
    if above == "pelvis" and centre[1] > parents[1]:
        return TRUNK
    return "upper_arm" if above == TRUNK and aside > _LEAST_SHOULDER else above
