"""A graph in the .blend, in a hidden text."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bpy.types import Text

from ...core.errors import WindedError
from ...core.graph import storage
from ...core.graph.overview import Overview, overview
from ...core.graph.storage import StoredGraph
from ..storage.texts import Texts


@dataclass(frozen=True)
class _Unpacked:
    stored: StoredGraph

    @cached_property
    def overview(self) -> Overview:
        return overview(self.stored.graph)


_GRAPHS = Texts(
    ".Motion Graph",
    "The stored graph",
    storage.VERSION,
    lambda content, name: _Unpacked(storage.unpack(content, name)),
)


def write(stored: StoredGraph) -> Text:
    return _GRAPHS.new(storage.pack(stored))


def read(text: Text) -> StoredGraph:
    return _GRAPHS.read(text).stored


def check_replaceable(text: Text | None) -> None:
    """Refuse to replace a graph that a newer Winded stored."""
    _GRAPHS.check_not_newer(text)


def problem(text: Text) -> str:
    """Say why a stored graph cannot be read, or return "" if it can."""
    try:
        _GRAPHS.read(text)
    except WindedError as error:
        return str(error)
    return ""


def overview_of(text: Text | None) -> Overview | None:
    """Summarise a stored graph, or return None if it is missing or unreadable."""
    with suppress(WindedError):
        return _GRAPHS.read(text).overview if text else None
    return None


def variants_by_state(text: Text | None) -> dict[str, tuple[str, ...]]:
    found = overview_of(text)
    return {state.name: state.variants for state in found.states} if found else {}
