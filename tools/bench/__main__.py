"""Measure Winded, print the tables, and rewrite them in docs/benchmarks.md."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .page import PAGE
from .running import measure_all
from .sections import SECTIONS
from .tables import BenchRun


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recorded data")
    parser.add_argument(
        "names", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}, or a table's title"
    )
    parser.add_argument("--quick", action="store_true", help="try it on less, and write nothing")
    options = parser.parse_intermixed_args()
    known = {table.title: [table] for tables in SECTIONS.values() for table in tables} | SECTIONS
    for name in options.names:
        if name not in known:
            parser.error(f"there is no section '{name}'; choose from {', '.join(SECTIONS)}")
    tables = list(dict.fromkeys(t for name in options.names or SECTIONS for t in known[name]))
    run = BenchRun(options.data.resolve(), options.quick)
    return 1 if measure_all(tables, run, None if options.quick else PAGE) else 0


if __name__ == "__main__":
    sys.exit(main())
