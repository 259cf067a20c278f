"""The errors that users see."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class WindedError(Exception):
    """An error for bad input, raised with nothing changed. It names the cause and the remedy."""


class UsageError(WindedError):
    """An error for a command that was called wrongly, whatever its inputs hold."""


class Malformed(Exception):
    """A reader's internal error, whose message completes a sentence after the file's name."""

    def of(self, name: str) -> WindedError:
        return WindedError(f"'{name}' {self}; export or copy it again.")


def listing(names: Iterable[object], most: int = 12) -> str:
    """Join names as `a, b, c`, cut short when there are many."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def unknown(kind: str, name: object, choices: Iterable[str]) -> WindedError:
    """Build the error for a name that is not among `choices`."""
    choices = list(choices)
    if not choices:
        return WindedError(f"There is no {kind} '{name}', and no other to choose from.")
    close = difflib.get_close_matches(str(name), choices, n=1)
    if close and len(choices) > 12:
        return WindedError(f"There is no {kind} '{name}'; did you mean '{close[0]}'?")
    return WindedError(f"There is no {kind} '{name}'; choose from {listing(choices, 24)}.")
