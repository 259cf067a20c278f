"""Cues, which start and end instructions: `go:end - 0.3`, `2.5`, or several joined by and / or."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import NamedTuple

from ..errors import WindedError

Times = Mapping[tuple[str, str], float]
"""The seconds of events, by instruction and type."""

_NUMBER = r"(\d+[.,]?\d*|[.,]\d+)\s*(?:s|sec|seconds)?"
_EVENT = re.compile(rf"(.+?)\s*:\s*([^\W\d]\w*)\s*(?:([-+−–])\s*{_NUMBER})?")


class Term(NamedTuple):
    """A time within a cue: an event, and an offset from it in seconds."""

    id: str
    """The instruction that raises the event. Empty for the start of the take."""
    type: str
    offset: float

    def time(self, happened: Times, foreseen: Times) -> float:
        """Return its seconds, which are infinite while the event is unknown.

        A time before an event needs `foreseen`, the events of an earlier run.
        """
        if not self.id:
            return self.offset
        known = foreseen if self.offset < 0 and (self.id, self.type) in foreseen else happened
        return known.get((self.id, self.type), inf) + self.offset


@dataclass(frozen=True)
class Cue:
    text: str
    options: tuple[tuple[Term, ...], ...]
    """Alternative groups of terms. The cue is due when all the terms of any one group are."""

    @classmethod
    def read(cls, given: object) -> Cue:
        if isinstance(given, bool) or not isinstance(given, str | Real):
            raise _unreadable(given)
        text = given.strip() if isinstance(given, str) else f"{float(given):f}"
        options = (
            tuple(map(_term, re.split(r"\s+and\s+|\s*&&\s*", option, flags=re.IGNORECASE)))
            for option in re.split(r"\s+or\s+|\s*\|\|\s*", text, flags=re.IGNORECASE)
        )
        return cls(text, tuple(options))

    def terms(self) -> Iterator[Term]:
        """Yield the terms that name an event."""
        return (term for option in self.options for term in option if term.id)

    def time(self, happened: Times, foreseen: Times) -> float:
        """Return the seconds at which the cue is due, which are infinite while that is unknown."""
        return min(max(term.time(happened, foreseen) for term in both) for both in self.options)


def _term(text: str) -> Term:
    if seconds := re.fullmatch(_NUMBER, text):
        return Term("", "", float(seconds[1].replace(",", ".")))
    if not (event := _EVENT.fullmatch(text)):
        raise _unreadable(text)
    name, kind, sign, offset = event.groups()
    size = float((offset or "0").replace(",", "."))
    return Term(name, kind.lower(), size if sign == "+" else -size)


def _unreadable(given: object) -> WindedError:
    return WindedError(
        f"{given!r} is no time; write seconds, or an id and an event such as 'go:end + 0.5'."
    )
