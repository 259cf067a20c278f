"""A recognizer as bytes, and as a file: a zip of one JSON header and raw arrays.

The version also stands for all that gives the numbers their meaning: the rate and the window of
`recordings`, `features.describe`, `fused_hmm.observe`, `discriminant.SUBSETS` and `forest.TREES`.
"""

from __future__ import annotations

from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np

from .. import files, limits
from ..arrays import Array
from ..formats import archives
from ..formats.archives import require
from . import features
from .discriminant import BLENDED, BLENDS, SUBSETS, Discriminant
from .ensemble import PROTOTYPES, Ensemble
from .forest import TREES, Forest
from .fused_hmm import CUES, STATES, FusedModel
from .recognizer import MoveClassifier
from .recordings import FASTEST_RATE, SLOWEST_RATE

FORMAT, VERSION, SUFFIX = "winded-recognizer", 1, ".wrec"
_HEADER = "recognizer.json"
_DISCRIMINANT: archives.Layout = {
    "picks": ("<i4", (BLENDS, BLENDED)),
    "mixes": ("<f4", (BLENDS, BLENDED)),
    "biases": ("<f4", (BLENDS,)),
    "weights": ("<f4", (len(SUBSETS), features.COUNT + BLENDS, "labels")),
    "offsets": ("<f4", (len(SUBSETS), "labels")),
}
# The stored keys. Each is also the path of an attribute: of the recognizer, or of its ensemble.
_OWN: archives.Layout = {
    "confusion": ("<i4", ("labels", "answers")),
    "still": ("u1", ("labels",)),
    "patience": ("<f8", ("labels",)),
    "variant_labels": ("<i4", ("variants",)),
    "variant_features": ("<f4", ("variants", features.COUNT)),
}
_ENSEMBLE: archives.Layout = {
    "sensors": ("u1", (4,)),
    "centre": ("<f4", (features.COUNT,)),
    "scale": ("<f4", (features.COUNT,)),
    "prototypes": ("<f4", ("labels", PROTOTYPES, features.COUNT)),
    "scatter": ("<f4", ("labels", features.COUNT)),
    "frozen": ("u1", ("labels",)),
    "fused.starts": ("<f4", ("labels", 2, STATES)),
    "fused.steps": ("<f4", ("labels", 2, STATES, STATES)),
    "fused.means": ("<f4", ("labels", 2, STATES, 4 * CUES)),
    "fused.variances": ("<f4", ("labels", 2, STATES, 4 * CUES)),
    "forest.questions": ("<i2", ("nodes",)),
    "forest.thresholds": ("<f4", ("nodes",)),
    "forest.children": ("<i4", ("nodes", 2)),
    "forest.answers": ("<i2", ("nodes",)),
    **{f"linear.{key}": form for key, form in _DISCRIMINANT.items()},
    **{f"whole.{key}": form for key, form in _DISCRIMINANT.items()},
}


_ARRAYS = {**_OWN, **_ENSEMBLE}
_MODELS = {"fused": FusedModel, "forest": Forest, "linear": Discriminant, "whole": Discriminant}


def pack(recognizer: MoveClassifier) -> bytes:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "labels": recognizer.labels,
        "variants": recognizer.variants,
        "rate": recognizer.rate,
        "cross_validated": recognizer.cross_validated,
        "nodes": len(recognizer.ensemble.forest.answers),
    }
    arrays = {key: getattr(recognizer, key) for key in _OWN}
    arrays |= {key: attrgetter(key)(recognizer.ensemble) for key in _ENSEMBLE}
    return archives.pack(_HEADER, header, _ARRAYS, arrays)


def unpack(content: bytes, name: str) -> MoveClassifier:
    with archives.opened(content, name, "a recognizer", "train") as archive:
        header = archives.header(archive, _HEADER, FORMAT, VERSION, name)
        labels, variants = tuple(header["labels"]), tuple(map(str, header["variants"]))
        require(all(isinstance(label, str | int) for label in labels), "a label is no name")
        require(0 < len(set(labels)) == len(labels) <= limits.MAX_MOVES, "its labels are wrong")
        require(SLOWEST_RATE <= header["rate"] <= FASTEST_RATE, "its rate is out of range")
        counts = {"labels": len(labels), "answers": len(labels) + 1, "variants": len(variants)}
        arrays = archives.arrays(archive, _ARRAYS, counts | {"nodes": header["nodes"]}, name)
        _check(arrays, len(labels), header["nodes"])
        return MoveClassifier(
            labels=labels,
            rate=float(header["rate"]),
            cross_validated=bool(header["cross_validated"]),
            variants=variants,
            ensemble=_ensemble(arrays),
            **_members(arrays, _OWN),
        )


def save(recognizer: MoveClassifier, path: files.StrPath) -> None:
    with files.replacing(path) as scratch:
        scratch.write_bytes(pack(recognizer))


def load(path: files.StrPath) -> MoveClassifier:
    file = files.readable(path)
    return unpack(file.read_bytes(), f"'{file.name}'")


def _members(arrays: dict[str, Array], layout: archives.Layout) -> dict[str, Any]:
    """Pick the arrays that are an object's own attributes, with bytes turned into booleans."""
    own = {key: kind for key, (kind, _) in layout.items() if "." not in key}
    return {key: arrays[key] > 0 if kind == "u1" else arrays[key] for key, kind in own.items()}


def _ensemble(arrays: dict[str, Array]) -> Ensemble:
    members = _members(arrays, _ENSEMBLE)
    for name, model in _MODELS.items():
        members[name] = model(*(arrays[f"{name}.{field.name}"] for field in fields(model)))
    return Ensemble(**members)


def _check(arrays: dict[str, Array], labels: int, nodes: int) -> None:
    bounds = dict.fromkeys(("linear.picks", "whole.picks", "forest.questions"), features.COUNT)
    for key, bound in (bounds | {"forest.children": nodes, "forest.answers": labels}).items():
        indices = arrays[key]
        require(((indices >= 0) & (indices < bound)).all(), "an index leads nowhere")
    for key in ("scale", "scatter", "fused.starts", "fused.steps", "fused.variances"):
        require((arrays[key] > 0).all(), "a spread or a chance is not above zero")
    require(nodes >= len(TREES) and arrays["sensors"].any(), "a part of it is empty")
    require(np.array_equal(np.unique(arrays["variant_labels"]), range(labels)), "a move is missing")
