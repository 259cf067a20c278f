"""Small records with a version, as JSON in a custom property of an action, object or scene."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from bpy.types import ID

from ...core.errors import WindedError

T = TypeVar("T")


@dataclass(frozen=True)
class Note:
    """One kind of record: its custom property's name, and the version that this release writes."""

    key: str
    version: int

    def is_on(self, owner: ID | None) -> bool:
        return owner is not None and self.key in owner

    def write(self, owner: ID, content: Mapping[str, Any]) -> None:
        owner[self.key] = json.dumps({"version": self.version, **content})

    def read(self, owner: ID | None, make: Callable[..., T]) -> T | None:
        """Call `make` with the record's fields as keywords.

        It returns None if the record is absent, damaged or newer.
        """
        version, fields = self._parse(owner)
        with suppress(LookupError, ValueError, TypeError, AttributeError):
            return make(**fields) if 0 < version <= self.version else None
        return None

    def check_not_newer(self, owner: ID | None) -> None:
        if owner is not None and self._parse(owner)[0] > self.version:
            raise newer(f"'{owner.name}'")

    def _parse(self, owner: ID | None) -> tuple[int, dict[str, Any]]:
        """Return the stored version and fields, or 0 and none if they are absent or damaged."""
        if owner is not None and self.key in owner:
            with suppress(KeyError, ValueError, TypeError, AttributeError, OverflowError):
                fields = json.loads(owner[self.key])
                return int(fields.pop("version")), fields
        return 0, {}


def newer(what: str, otherwise: str = "") -> WindedError:
    """Make the error for data that this release can neither read nor replace."""
    remedy = f", or {otherwise}" if otherwise else ""
    return WindedError(f"{what} holds data of a newer Winded; update Winded{remedy}.")
