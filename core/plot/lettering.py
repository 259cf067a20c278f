"""Text metrics. An SVG's reader chooses the font, so widths are generous estimates."""

from __future__ import annotations

import unicodedata

_EMS = {" .,:;'!|·ijlI": 0.29, "frt()[]-/": 0.39, "mwMW@%…": 0.92}  # widths of unusual letters


def width(words: str, size: float) -> float:
    return size * sum(map(_ems, words))


def shortened(words: str, size: float, room: float) -> str:
    """Shorten text to fit `room`, cutting the middle since takes' names differ at their ends."""
    if width(words, size) <= room:
        return words
    half = (room - width("…", size)) / 2
    head, tail = _fitting(words, size, half), _fitting(words[::-1], size, half)
    return f"{words[:head]}…{words[len(words) - tail :]}"


def wrapped(words: str, size: float, room: float) -> list[str]:
    """Wrap text to fit `room`, breaking within a word only where there is no space."""
    lines, rest = [], " ".join(words.split())
    while rest:
        count = max(_fitting(rest, size, room), 1)
        if count < len(rest) and " " in rest[: count + 1]:
            count = rest.rindex(" ", 0, count + 1)
        lines.append(rest[:count])
        rest = rest[count:].lstrip()
    return lines


def _fitting(words: str, size: float, room: float) -> int:
    """Count the leading letters that fit in `room`."""
    for count, letter in enumerate(words):
        room -= size * _ems(letter)
        if room < 0:
            return count
    return len(words)


def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    usual = 0.72 if letter.isupper() else 0.64 if letter.isdigit() else 0.6
    return next((ems for letters, ems in _EMS.items() if letter in letters), usual)
