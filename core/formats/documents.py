"""The small JSON files that users keep and edit: each names its kind and its version."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from .. import files
from ..errors import WindedError

_LARGEST_BYTES = 16 * 2**20  # a larger file is not one that somebody typed
# Strings come first, so that nothing inside them is touched.
_LIBERTIES = re.compile(r'("(?:\\.|[^"\\\n])*")|(?://|#)[^\n]*|/\*(?s:.*?)\*/|,(?=\s*[}\]])')


@dataclass(frozen=True)
class Document:
    """A kind of JSON file that users edit, such as a preset.

    A file is `{"format": "winded-<kind>", "version": 1, "<key>": {...}}`, or the content alone.
    """

    kind: str
    key: str
    version: int = 1

    @property
    def format(self) -> str:
        return "winded-" + self.kind.replace(" ", "-")

    @property
    def _what(self) -> str:
        return f"{'an' if self.kind[0] in 'aeiou' else 'a'} {self.kind}"

    def write(self, path: files.StrPath, content: dict[str, Any] | list[Any]) -> None:
        write_json(path, {"format": self.format, "version": self.version, self.key: content})

    def read(self, path: files.StrPath) -> dict[str, Any]:
        """Read a file whose content is names and values."""
        name, whole = _read_json(path)
        if not isinstance(whole, dict):
            raise WindedError(
                f"'{name}' is not {self._what}, which starts with {{; check the path."
            )
        content = self._content(whole, name, {})
        if not isinstance(content, dict):
            raise WindedError(f"In '{name}', \"{self.key}\" must hold names and values in {{ }}.")
        return content | whole

    def read_list(self, path: files.StrPath) -> list[Any]:
        """Read a file whose content is a list."""
        name, whole = _read_json(path)
        content = self._content(whole, name, None) if isinstance(whole, dict) else whole
        if not isinstance(content, list):
            raise WindedError(
                f"'{name}' is not {self._what}, which lists its {self.key} in [ ]; check the path."
            )
        for key in whole if isinstance(whole, dict) else ():
            raise WindedError(f"'{name}' gives \"{key}\" beside its {self.key}; remove that.")
        return content

    def _content(self, whole: dict[str, Any], name: str, otherwise: object) -> object:
        """Check the header, and remove it and the content from `whole`; return the content."""
        header = {key.strip().lower(): key for key in whole}
        found = whole.pop(header["format"]) if "format" in header else self.format
        version = whole.pop(header["version"]) if "version" in header else 1
        if str(found).strip().lower() != self.format:
            raise WindedError(f"'{name}' is a '{found}' file, not {self._what}; check the path.")
        if str(version).strip().removesuffix(".0") not in map(str, range(1, self.version + 1)):
            raise WindedError(
                f"'{name}' is {self._what} of version {version}, and this Winded reads up to"
                f" version {self.version}; update Winded."
            )
        return whole.pop(header[self.key]) if self.key in header else otherwise


def _read_json(path: files.StrPath) -> tuple[str, object]:
    file = files.readable(path, _LARGEST_BYTES)
    return file.name, parse_json(files.decode(file.read_bytes()), file.name)


def write_json(path: files.StrPath, content: object) -> None:
    with files.replacing(path) as scratch:
        text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        scratch.write_text(text, "utf-8", "backslashreplace")  # a file's name may not be Unicode


def parse_json(text: str, name: str) -> object:
    """Parse JSON as people type it: with comments, trailing commas or curly quotes."""

    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if key in seen and seen[key] != value:
                raise WindedError(f"'{name}' gives \"{key}\" twice; remove one.")
            seen[key] = value
        return seen

    if '"' not in text:
        text = text.replace("“", '"').replace("”", '"')
    for _ in range(2):  # a comment can hide that a comma is trailing
        text = _LIBERTIES.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    try:
        return json.loads(text.replace("\u00a0", " "), object_pairs_hook=no_repeats)
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno}: {error.msg.lower()}"
    except (RecursionError, ValueError):
        problem = "its nesting or its numbers are too large"
    raise WindedError(f"'{name}' is not valid JSON ({problem}); correct it, or save it again.")
