"""Find the limbs by their bones' names."""

from __future__ import annotations

from ...body.segments import SIDES
from ..roles import BoneMap
from ..skeleton import Skeleton
from .bone_names import part_of, side_of
from .impostors import true_end, true_middle


def find_limbs(skeleton: Skeleton) -> BoneMap:
    """Map as many of the arms' and legs' roles as the names reveal."""
    bones: BoneMap = {}
    for side in SIDES:
        named: dict[str, list[str]] = {}
        for bone in skeleton.names:
            if side_of(bone) == side:
                named.setdefault(part_of(bone), []).append(bone)
        limbs = _arm(skeleton, named) | _leg(skeleton, named)
        bones |= {f"{part}.{side}": bone for part, bone in limbs.items() if bone}
    return bones


def _arm(skeleton: Skeleton, named: dict[str, list[str]]) -> dict[str, str | None]:
    forearm = _first(skeleton, named, "forearm")
    # Above an elbow with no other arm bone, the "shoulder" is the upper arm.
    upper_arm = _first(skeleton, named, "upper_arm", "arm", "shoulder", above=forearm)
    if forearm is None and upper_arm is not None:
        forearm = _first(skeleton, named, "arm", below=upper_arm)
    hand = _first(skeleton, named, "hand", below=forearm)
    forearm, hand = _without_impostors(skeleton, upper_arm, forearm, hand, named.get("forearm", []))
    return {
        "clavicle": _first(skeleton, named, "clavicle", "shoulder", above=upper_arm),
        "upper_arm": upper_arm,
        "forearm": forearm,
        "hand": hand,
    }


def _leg(skeleton: Skeleton, named: dict[str, list[str]]) -> dict[str, str | None]:
    # A "leg" is the shin under a thigh, and the thigh over a knee.
    shin = _first(skeleton, named, "shin")
    thigh = _first(skeleton, named, "thigh", "leg", "hip", above=shin)
    shin = shin or _first(skeleton, named, "leg", below=thigh)
    foot = _first(skeleton, named, "foot", below=shin)
    shin, foot = _without_impostors(skeleton, thigh, shin, foot, named.get("shin", []))
    toe = _first(skeleton, named, "toe", "foot", below=foot) if foot else None
    if foot and toe and part_of(toe) == "foot" and not skeleton.path(foot, toe):
        toe = None  # a second foot that hangs elsewhere is a goal
    return {"thigh": thigh, "shin": shin, "foot": foot, "toe": toe}


def _without_impostors(
    skeleton: Skeleton, upper: str | None, lower: str | None, end: str | None, namesakes: list[str]
) -> tuple[str | None, str | None]:
    """Return a limb's lower bone and its end, with real bones in the place of controls."""
    if upper is None or lower is None:
        return lower, end
    middle = true_middle(skeleton, upper, lower, end, namesakes)
    is_girdle = part_of(upper) in ("shoulder", "hip") and skeleton.parent(middle) != upper
    if middle != lower and is_girdle:
        return None, end  # neither long bone is named, so the limb's shape must tell
    return middle, end and true_end(skeleton, middle, end)


def _first(
    skeleton: Skeleton,
    named: dict[str, list[str]],
    *parts: str,
    above: str | None = None,
    below: str | None = None,
) -> str | None:
    """Return the topmost bone that is named as one of `parts`, which are in order of preference.

    A bone that is an ancestor of `above` and a descendant of `below` wins. Of several hips or
    shoulders the lowest is meant: those above it are girdles.
    """

    def likeliest_first(part: str) -> list[str]:
        bones = named.get(part, [])[:: -1 if part in ("hip", "shoulder") else 1]
        return sorted(bones, key=lambda bone: not skeleton.children(bone))

    candidates = [b for part in parts for b in likeliest_first(part) if b not in (above, below)]
    in_line = [
        bone
        for bone in candidates
        if (above is None or skeleton.path(bone, above))
        and (below is None or skeleton.path(below, bone))
    ]
    return next(iter(in_line or candidates), None)
