"""A C3D file as a clip with its force plates, and all that the user should know about it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import rotation
from ..arrays import TINY
from ..body.segments import SIDES
from ..errors import WindedError, listing
from ..files import StrPath
from ..markers import gaps, space
from ..markers.cloud import Cloud, Selection
from ..markers.fitting import fit_skeleton
from ..markers.landmarks import describe, is_helper
from ..markers.trunk import place_pelvis
from ..skeleton import roles, stance
from ..skeleton.clip import Clip
from .c3d_layout import C3dLayout, read_layout
from .c3d_plates import ForcePlate, excerpt, read_plates
from .marker_maps import GivenMap, select_markers

# Each need is met by any one of its landmarks, and is known by the first.
_Needs = tuple[tuple[str, ...], ...]
_PELVIS_BACK = ("sacrum", "pelvis_back.L", "pelvis_back.R")
_PELVIS: _Needs = (("pelvis_front.L",), ("pelvis_front.R",), _PELVIS_BACK)
_PARTS: dict[str, tuple[str, _Needs]] = {
    "chest": ("trunk", (("neck_back", "neck_front"),)),
    "head": ("head", tuple((name,) for name in roles.both_sides("head_front", "head_back"))),
}
for _side, _word in zip(SIDES, ("left", "right"), strict=True):
    _wrist = tuple(f"{name}.{_side}" for name in ("wrist_thumb", "wrist_little", "wrist"))
    _arm = (f"shoulder.{_side}",), (f"elbow.{_side}",), _wrist
    _PARTS[f"forearm.{_side}"] = (f"{_word} arm", _arm)
    _PARTS[f"shin.{_side}"] = (f"{_word} leg", ((f"knee.{_side}",), (f"ankle.{_side}",)))


@dataclass(frozen=True, eq=False)
class Trial:
    """A C3D recording, fitted with a skeleton."""

    clip: Clip
    """The fitted motion, Z up and in metres."""
    plates: tuple[ForcePlate, ...]
    """The force plates, in the clip's axes and from its first frame."""
    frames: slice
    """The file's frames that the clip covers, counted from zero."""
    unit: float
    up_axis: str


def read_trial(
    path: StrPath, marker_map: GivenMap = None, unit: float | None = None, up_axis: str = "auto"
) -> Trial:
    """Read a C3D file, and fit a skeleton to its markers. `unit` and `up_axis` overrule it."""
    layout = read_layout(path)
    selection = select_markers(layout, marker_map)
    cloud, text = Cloud.of(selection, layout.rate), layout.parameters.text
    if not (cloud.stature > TINY and place_pelvis(cloud).seen.any()):
        raise _fit_error(layout, cloud)
    unit, doubts = space.choose_unit(cloud, text("POINT:UNITS"), unit)
    cloud = cloud.transformed(unit * np.eye(3))
    up_axis = space.choose_up_axis(cloud, text("POINT:Y_SCREEN"), up_axis)
    upright = stance.to_upright(up_axis)
    cloud = cloud.transformed(rotation.to_matrix(upright))
    if space.is_mirrored(cloud):
        cloud = cloud.mirrored()
        doubts.append("The markers show a mirrored body, so left and right were exchanged.")
    clip, frames = fit_skeleton(cloud)
    if len(clip.names) == 1:
        raise _fit_error(layout, cloud)
    plates, faults = read_plates(layout, unit)
    warnings = (
        *layout.warnings,
        *_subject_warnings(selection),
        *doubts,
        *_part_warnings(clip, cloud),
        *_gap_warnings(layout, selection, frames),
        *faults,
    )
    span = frames.start / layout.rate, frames.stop / layout.rate
    kept = tuple(excerpt(plate, upright, *span) for plate in plates)
    return Trial(replace(clip, warnings=warnings), kept, frames, unit, up_axis)


def _missing(cloud: Cloud, needs: _Needs) -> list[str]:
    return [describe(need[0]) for need in needs if not any(map(cloud.has, need))]


def _fit_error(layout: C3dLayout, cloud: Cloud) -> WindedError:
    """Explain why no body can be fitted to the markers."""
    start = f"No body can be fitted to '{layout.file.name}', as"
    if not _missing(cloud, _PELVIS) and not place_pelvis(cloud).seen.any():
        return WindedError(
            f"{start} three of its pelvis markers are never seen together; fill their gaps."
        )
    limbs = (need for part, (_, needs) in _PARTS.items() if part != "head" for need in needs)
    if missing := _missing(cloud, (*_PELVIS, *limbs)):
        return WindedError(
            f"{start} it has no markers for {listing(missing, 14)}; if it has them under other"
            " labels, name those in a marker map."
        )
    return WindedError(f"{start} its markers do not form one; check their labels and gaps.")


def _subject_warnings(selection: Selection) -> list[str]:
    warning = (
        f"'{selection.subject}' was imported, and not {listing(selection.other_subjects)}; to"
        ' import someone else, name them as "subject" in a marker map.'
    )
    return [warning] if selection.other_subjects else []


def _part_warnings(clip: Clip, cloud: Cloud) -> list[str]:
    def cause(needs: _Needs) -> str:
        if missing := _missing(cloud, needs):
            return f"there are no markers for {listing(missing)}"
        return "its markers are never seen together with the trunk's"

    absent = (_PARTS[bone] for bone in _PARTS if bone not in clip.names)
    return [f"The skeleton has no {part}, as {cause(needs)}." for part, needs in absent]


def _gap_warnings(layout: C3dLayout, selection: Selection, frames: slice) -> list[str]:
    warnings = []
    if frames.stop - frames.start < layout.frames:
        warnings.append(
            f"The body is in view from frame {frames.start + 1:,} to {frames.stop:,} of the file's"
            f" {layout.frames:,}, so the clip holds only those."
        )
    used = {c for name, own in selection.columns.items() if not is_helper(name) for c in own}
    seen = gaps.is_seen(selection.points[frames])
    lengths = sorted((gaps.longest_gap(seen[:, c]) / layout.rate, c) for c in used)
    long = [
        f"{selection.labels[column]} ({seconds:.2f} s)"
        for seconds, column in reversed(lengths)
        if seconds > gaps.SHORT_GAP_SECONDS
    ]
    if long:
        warnings.append(
            f"There are long gaps in {listing(long)}, where the motion is estimated; check it, or"
            " fill them in the capture software."
        )
    return warnings
