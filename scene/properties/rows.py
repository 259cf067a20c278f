"""A panel's list, with the row that is highlighted in it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...core.errors import WindedError


@dataclass(frozen=True)
class Rows:
    """A collection property of `owner`, with its highlighted row.

    The index's name follows from the list's: `clips` is highlighted at `clip_index`.
    """

    owner: Any
    name: str

    @property
    def items(self) -> Any:
        return getattr(self.owner, self.name)

    @property
    def index_name(self) -> str:
        return f"{self.name.removesuffix('s')}_index"

    @property
    def index(self) -> int:
        return getattr(self.owner, self.index_name)

    @property
    def highlighted(self) -> Any:
        """The highlighted row, or None."""
        return self.items[self.index] if 0 <= self.index < len(self.items) else None

    def add(self) -> Any:
        """Append a row, highlight it, and return it."""
        row = self.items.add()
        self._highlight(len(self.items) - 1)
        return row

    def remove(self, index: int) -> None:
        try:
            self.items.remove(index)
        except TypeError:
            raise _from_library() from None
        self._highlight(index)

    def move(self, place: int) -> None:
        """Move the highlighted row to the index `place`, or to the nearer end of the list."""
        try:
            self.items.move(self.index, self._within(place))
        except TypeError:
            raise _from_library() from None
        self._highlight(place)

    def _within(self, index: int) -> int:
        return max(min(index, len(self.items) - 1), 0)

    def _highlight(self, index: int) -> None:
        setattr(self.owner, self.index_name, self._within(index))


def _from_library() -> WindedError:
    return WindedError("This row comes from the linked file; change it there.")
