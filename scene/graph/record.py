"""A graph in the .blend, in a hidden text."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bpy.types import Text

from ...core.errors import WindedError
from ...core.graph import storage
from ...core.graph.overview import Overview, overview
from ...core.graph.storage import Stored
from ..storage.texts import Texts


@dataclass(frozen=True)
class _Unpacked:
    stored: Stored

    @cached_property
    def overview(self) -> Overview:
        return overview(self.stored.graph)


_GRAPHS = Texts(
    ".Motion Graph",
    "The stored graph",
    storage.VERSION,
    lambda content, name: _Unpacked(storage.unpack(content, name)),
)


def write(stored: Stored) -> Text:
    return _GRAPHS.new(storage.pack(stored))


def read(text: Text) -> Stored:
    return _GRAPHS.read(text).stored


def check_replaceable(text: Text | None) -> None:
    _GRAPHS.check_not_newer(text)


def problem(text: Text) -> str:
    """Why it cannot be read, if it cannot."""
    try:
        _GRAPHS.read(text)
    except WindedError as error:
        return str(error)
    return ""


def overview_of(text: Text | None) -> Overview | None:
    with suppress(WindedError):
        return _GRAPHS.read(text).overview if text else None
    return None


def variants_by_state(text: Text | None) -> dict[str, tuple[str, ...]]:
    found = overview_of(text)
    return {state.name: state.variants for state in found.states} if found else {}
