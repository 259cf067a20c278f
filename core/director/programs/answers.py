"""Reading what a program writes. Nothing in it is trusted."""

from __future__ import annotations

import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

from ...arrays import Array
from ...errors import WindedError, unknown
from ..checks import numbers, quaternion

_MOST_ITEMS = 1000  # in a list or an object, so that a runaway program cannot stall the run
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}

Kind = TypeVar("Kind")


class Answer:
    """A JSON object from a program, which may have only `keys`. A null counts as left out."""

    def __init__(self, name: str, given: object, keys: Collection[str]):
        self.name = name
        self.values = {k: v for k, v in checked(name, given, dict).items() if v is not None}
        for key in self.values.keys() - set(keys):
            raise unknown(f"{name} key", key[:60], keys)

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def __getitem__(self, key: str) -> Any:
        if key not in self.values:
            raise WindedError(f"The {self.name} lacks '{key}'; add it.")
        return self.values[key]

    def get(self, key: str, kind: type[Kind]) -> Kind:
        """Return a value of that type, which is empty or false if it is left out."""
        return checked(f"'{key}'", self.values.get(key, kind()), kind)

    def words(self, key: str) -> list[str]:
        return [checked(f"Each of '{key}'", word, str) for word in self.get(key, list)]

    def numbers(self, key: str, *shape: int) -> Array:
        return numbers(f"'{key}'", self[key], *shape)

    def number(self, key: str, default: Any) -> Any:
        return float(self.numbers(key)) if key in self else default

    def rotation(self, key: str) -> Array:
        return quaternion(f"'{key}'", self[key])


def checked(name: str, given: object, kind: type[Kind]) -> Kind:
    """Return `given` if it is of that type and not too long, or else raise an error."""
    if not isinstance(given, kind):
        raise WindedError(f"{name} must be {_KINDS[kind]}, not {reprlib.repr(given)}.")
    if isinstance(given, list | dict) and len(given) > _MOST_ITEMS:
        raise WindedError(f"{name} has over {_MOST_ITEMS:,} items; send fewer.")
    return given
