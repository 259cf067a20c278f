"""A C3D or TRC file as a clip with its force plates, and all that the user should know about it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import TINY, Array
from ..body.segments import SIDES
from ..errors import WindedError, listing
from ..files import StrPath
from ..markers import gaps, space
from ..markers.cloud import Cloud, Selection
from ..markers.fitting import fit_skeleton
from ..markers.landmarks import describe, is_helper
from ..markers.segments import SEGMENTS, fit_segments
from ..markers.trunk import place_pelvis
from ..skeleton import roles, stance
from ..skeleton.clip import Clip
from .c3d_layout import C3dLayout
from .c3d_plates import ForcePlate, excerpt, read_plates
from .c3d_segments import read_segments, segment_columns
from .marker_maps import GivenMap, open_markers, select_markers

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
    """A recording, fitted with a skeleton."""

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
    """Fit a skeleton to a file's markers or segments. `unit` and `up_axis` overrule the file."""
    file, layout = open_markers(path)
    selection = select_markers(file, marker_map)
    cloud, stated_unit = Cloud.of(selection, file.rate), file.unit
    if layout and _goes_by_segments(layout, cloud):
        # Theia3D writes millimetres, and has no points to state a unit for.
        cloud, stated_unit = read_segments(layout), stated_unit or "mm"
    if not (cloud.stature > TINY and place_pelvis(cloud).seen.any()):
        raise _fit_error(file.name, cloud)
    unit, doubts = space.choose_unit(cloud, stated_unit, unit)
    cloud = cloud.transformed(unit * np.eye(3))
    up_axis = space.choose_up_axis(cloud, file.up_axis, up_axis)
    upright = stance.to_upright(up_axis)
    cloud = cloud.turned(upright)
    if space.is_mirrored(cloud):
        cloud = cloud.mirrored()
        doubts.append("The markers show a mirrored body, so left and right were exchanged.")
    clip, frames = fit_segments(cloud) if cloud.turns else fit_skeleton(cloud)
    if len(clip.names) == 1:
        raise _fit_error(file.name, cloud)
    plates, faults = read_plates(layout, unit) if layout else ((), ())
    warnings = (
        *file.warnings,
        *_subject_warnings(selection),
        *doubts,
        *_part_warnings(clip, cloud),
        *_gap_warnings(cloud, _sightings(cloud, selection), frames),
        *faults,
    )
    span = frames.start / cloud.rate, frames.stop / cloud.rate
    kept = tuple(excerpt(plate, upright, *span) for plate in plates)
    return Trial(replace(clip, warnings=warnings), kept, frames, unit, up_axis)


def _goes_by_segments(layout: C3dLayout, markers: Cloud) -> bool:
    """Tell whether a file's segments show the body, where no markers on the pelvis do."""
    if not layout.segments or markers.has("pelvis_front.L"):
        return False
    return not markers.paths or "pelvis" in segment_columns(layout)


def _missing(cloud: Cloud, needs: _Needs) -> list[str]:
    return [describe(need[0]) for need in needs if not any(map(cloud.has, need))]


def _fit_error(name: str, cloud: Cloud) -> WindedError:
    """Explain why no body can be fitted to the markers."""
    start = f"No body can be fitted to '{name}', as"
    if cloud.turns:
        return WindedError(f"{start} its segment rotations do not form one; export the whole body.")
    if not _missing(cloud, _PELVIS) and not place_pelvis(cloud).seen.any():
        return WindedError(
            f"{start} three of its pelvis markers are never seen together; fill their gaps."
        )
    limbs = (need for part, (_, needs) in _PARTS.items() if part != "head" for need in needs)
    if missing := _missing(cloud, (*(() if cloud.has_centres else _PELVIS), *limbs)):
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
        if cloud.turns:
            return "its segments are missing, or never tracked together with the trunk's"
        if missing := _missing(cloud, needs):
            return f"there are no markers for {listing(missing)}"
        return "its markers are never seen together with the trunk's"

    absent = (_PARTS[bone] for bone in _PARTS if bone not in clip.names)
    return [f"The skeleton has no {part}, as {cause(needs)}." for part, needs in absent]


def _sightings(cloud: Cloud, selection: Selection) -> list[tuple[str, Array]]:
    """List the label of each marker or segment that was used, and the frames that show it."""
    if cloud.turns:
        return [(SEGMENTS[b].labels[0], gaps.is_seen(turn)) for b, turn in cloud.turns.items()]
    used = {c for name, own in selection.columns.items() if not is_helper(name) for c in own}
    return [(selection.labels[c], gaps.is_seen(selection.points[:, c])) for c in sorted(used)]


def _gap_warnings(cloud: Cloud, sightings: list[tuple[str, Array]], frames: slice) -> list[str]:
    warnings = []
    if frames.stop - frames.start < cloud.frames:
        warnings.append(
            f"The body is in view from frame {frames.start + 1:,} to {frames.stop:,} of the file's"
            f" {cloud.frames:,}, so the clip holds only those."
        )
    lengths = sorted(
        (gaps.longest_gap(seen[frames]) / cloud.rate, at) for at, (_, seen) in enumerate(sightings)
    )
    long = [
        f"{sightings[at][0]} ({seconds:.2f} s)"
        for seconds, at in reversed(lengths)
        if seconds > gaps.SHORT_GAP_SECONDS
    ]
    if long:
        warnings.append(
            f"There are long gaps in {listing(long)}, where the motion is estimated; check it, or"
            " fill them in the capture software."
        )
    return warnings
