"""The tables of the benchmarks page, among paragraphs that are written by hand."""

from __future__ import annotations

import re
from pathlib import Path

from winded.core.files import replacing

from .tables import Rows, markdown

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "benchmarks.md"


def with_table(text: str, title: str, rows: Rows) -> str:
    """Replace the table under the heading `title`, or add one after the heading's text."""
    parts = re.split(r"^(?=#+ )", text, flags=re.MULTILINE)
    found = [n for n, part in enumerate(parts) if re.match(rf"#+ {re.escape(title)}\n", part)]
    if len(found) != 1:
        raise LookupError(f"The page has {len(found)} headings '{title}', and needs one.")
    part, table = parts[found[0]], markdown(rows)
    if old := re.search(r"(^\|.*\n?)+", part, re.MULTILINE):
        parts[found[0]] = part[: old.start()] + table + part[old.end() :]
    else:
        parts[found[0]] = f"{part.rstrip()}\n\n{table}" + "\n" * (found[0] < len(parts) - 1)
    return "".join(parts)


def write_table(page: Path, title: str, rows: Rows) -> None:
    text = with_table(page.read_text("utf-8"), title, rows)
    with replacing(page) as scratch:
        scratch.write_text(text, "utf-8", newline="\n")
