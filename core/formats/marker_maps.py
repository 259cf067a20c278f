"""Which of a file's points mark which landmark: as detected, or as a marker map says."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import WindedError, listing, unknown
from ..files import StrPath
from ..markers.cloud import Selection
from ..markers.landmarks import KNOWN_LABELS, LANDMARKS, is_helper, label_key
from .c3d import markers_of
from .c3d_layout import C3dLayout, read_layout
from .documents import Document
from .marker_files import MarkerFile
from .trc import read_trc

MARKER_MAP = Document("marker map", "markers")
GivenMap = StrPath | Mapping[str, Any] | None

_SUBJECT = "subject"
_LEAST_OF_A_PERSON = 6  # landmarks; a prefix with fewer is a prop or a stray


@dataclass(frozen=True)
class _Marker:
    """One labelled point of a file."""

    column: int
    subject: str
    label: str
    seen: float = 0.0
    """The share of the frames in which it is seen."""


def open_markers(path: StrPath) -> tuple[MarkerFile, C3dLayout | None]:
    """Open a TRC or a C3D file. Only the latter has a layout, with its plates and segments."""
    if Path(path).suffix.lower() == ".trc":
        return read_trc(path), None
    layout = read_layout(path)
    return markers_of(layout), layout


def select_markers(file: MarkerFile, given: GivenMap = None) -> Selection:
    """Read one subject's markers, and assign them to landmarks by the map or by their labels."""
    subject, entries = _entries(given)
    labels = file.labels
    named = {label_key(label) for wanted in entries.values() for label in wanted}
    known = KNOWN_LABELS | named
    parts = {column: _split(label, known) for column, label in labels.items()}
    wanted = [column for column, (_, label) in parts.items() if label_key(label) in known]
    values = file.read(wanted)
    shares = np.isfinite(values[..., 0]).mean(axis=0)
    points = [_Marker(at, *parts[column], shares[at]) for at, column in enumerate(wanted)]
    for label in (label for own in entries.values() for label in own):
        if not any(label_key(point.label) == label_key(label) for point in points):
            raise unknown(f"marker in '{file.name}' called", label, labels.values())
    subject, others, found = _one_person(points, entries, subject)
    used = list(dict.fromkeys(point for own in found.values() for point in own))
    return Selection(
        [point.label for point in used],
        values[:, [point.column for point in used]],
        {landmark: [used.index(point) for point in own] for landmark, own in found.items()},
        subject,
        others,
    )


def write_starter_map(recording: StrPath, path: StrPath) -> None:
    """Write a marker map to edit, with the detected landmarks filled in and the rest empty."""
    selection = select_markers(open_markers(recording)[0])
    content: dict[str, Any] = {_SUBJECT: selection.subject}
    for landmark in LANDMARKS:
        labels = [selection.labels[column] for column in selection.columns.get(landmark, [])]
        content[landmark] = labels if is_helper(landmark) else "".join(labels)
    MARKER_MAP.write(path, content)


def _entries(given: GivenMap) -> tuple[str, dict[str, list[str]]]:
    """Read the subject that a map names, and its labels by landmark."""
    content = given if isinstance(given, Mapping) else MARKER_MAP.read(given) if given else {}
    if isinstance(inner := content.get(MARKER_MAP.key), Mapping):  # a whole file, already parsed
        content = inner
    names = {label_key(name): name for name in (*LANDMARKS, _SUBJECT)}
    entries = {}
    for key, value in content.items():
        if (name := names.get(label_key(str(key)))) is None:
            raise unknown("landmark", key, LANDMARKS)
        labels = value if isinstance(value, list | tuple) else ["" if value is None else value]
        if not all(isinstance(label, str) for label in labels):
            raise WindedError(
                f"The marker map must give a label or a list of labels for {name}, not {value!r}."
            )
        entries[name] = [label for label in labels if label.strip()]
    return "".join(entries.pop(_SUBJECT, [])[:1]), entries


def _split(label: str, known: frozenset[str]) -> tuple[str, str]:
    """Split a label such as `Anna:LASI` or `Skeleton_001_L_IAS` into subject and marker."""
    if label_key(label) not in known:
        for gap in re.finditer(r"[\W_]+", label):
            if label_key(label[gap.end() :]) in known:
                return label[: gap.start()], label[gap.end() :]
    return "", label


def _one_person(
    points: list[_Marker], entries: dict[str, list[str]], wanted: str
) -> tuple[str, list[str], dict[str, list[_Marker]]]:
    """Choose the wanted or best-seen subject; return it, the others, and its markers."""
    groups: dict[str, list[_Marker]] = {}
    for point in points:
        groups.setdefault(point.subject, []).append(point)
    found = {subject: _by_landmark(own, entries) for subject, own in groups.items()}
    ranked = sorted(found, key=lambda name: -sum(own[0].seen for own in found[name].values()))
    people = [name for name in ranked if len(found[name]) >= _LEAST_OF_A_PERSON]
    subject = next(
        (name for name in ranked if wanted and label_key(name) == label_key(wanted)), None
    )
    if subject is None and wanted and len(people) > 1:
        raise WindedError(f"There is no subject '{wanted}'; choose from {listing(people)}.")
    subject = next(iter(ranked), "") if subject is None else subject
    chosen, others = dict(found.get(subject, {})), []
    for name in ranked:
        # Prefixes that share no landmark are parts of one body.
        if not chosen.keys() & found[name].keys():
            chosen |= found[name]
        elif name != subject and name in people:
            others.append(name)
    return subject, others, chosen


def _by_landmark(points: list[_Marker], entries: dict[str, list[str]]) -> dict[str, list[_Marker]]:
    by_label: dict[str, _Marker] = {}
    for point in points:
        # Of two points with one label the first is the marker, unless it is hardly ever seen.
        earlier = by_label.get(label_key(point.label))
        if point.seen > (2 * earlier.seen if earlier else 0):
            by_label[label_key(point.label)] = point
    found = {}
    for name, landmark in LANDMARKS.items():
        labels = dict.fromkeys(map(label_key, entries.get(name, landmark.labels)))
        own = [by_label[label] for label in labels if label in by_label]
        if own:
            found[name] = own if name in entries or is_helper(name) else own[:1]
    return found
