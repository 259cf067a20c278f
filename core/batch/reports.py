"""A bake's report, and the merging of its shards' reports into one."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from .. import files
from ..errors import WindedError, listing
from ..formats.documents import parse_json, write_json
from ..version import version
from .workers import TaskOutcome

_FORMAT, _VERSION = "winded-report", 1
_LARGEST_BYTES = 2**28  # the events of some hundred thousand clips
_STATUSES = ("baked", "skipped", "failed")


def counts(outcomes: Sequence[TaskOutcome]) -> dict[str, int]:
    found = Counter(outcome["status"] for outcome in outcomes)
    return {status: found[status] for status in _STATUSES}


def summary(outcomes: Sequence[TaskOutcome]) -> str:
    return ", ".join(f"{count} {status}" for status, count in counts(outcomes).items())


def write(
    path: files.StrPath, outcomes: Sequence[TaskOutcome], shard: tuple[int, int] = (1, 1)
) -> None:
    header = {"format": _FORMAT, "version": _VERSION, "winded": version(), "shard": shard}
    write_json(path, header | counts(outcomes) | {"inputs": outcomes})


def is_replaceable(file: Path) -> bool:
    """Tell whether a file is an earlier report, or is empty, as `mktemp` makes it."""
    with suppress(OSError, ValueError, AttributeError):
        content = file.read_bytes()
        return not content or json.loads(content).get("format") == _FORMAT
    return False


def merge(paths: Sequence[Path]) -> list[TaskOutcome]:
    """Join the outcomes of all shards of a run, in the order in which one run lists a folder."""
    reports = {path: _read(path) for path in paths}
    if len({shards for (_, shards), _ in reports.values()}) > 1:
        raise WindedError(
            "The reports are of runs with different numbers of shards; give those of one run."
        )
    found: dict[str, Path] = {}
    for path, (_, outcomes) in reports.items():
        for name in (outcome["input"] for outcome in outcomes):
            if (other := found.setdefault(name, path)) != path:
                raise WindedError(
                    f"Both '{other.name}' and '{path.name}' report on '{name}'; leave one out."
                )
    (_, shards), _ = reports[paths[0]]
    present = {shard for (shard, _), _ in reports.values()}
    if len(present) < shards:
        missing = [str(n) for n in range(1, min(shards, len(present) + 8) + 1) if n not in present]
        raise WindedError(
            f"Of the {shards} shards, there is no report of {listing(missing)}; run those again."
        )
    merged = [outcome for _, outcomes in reports.values() for outcome in outcomes]
    return sorted(merged, key=lambda outcome: _folder_order(PurePath(outcome["input"])))


def _folder_order(path: PurePath) -> tuple[tuple[str, ...], str]:
    return path.parent.parts, path.name


def _read(path: Path) -> tuple[tuple[int, int], list[TaskOutcome]]:
    """Read a report's shard and outcomes. One of 0.1 does not say which shard it is."""
    file = files.readable(path, _LARGEST_BYTES)
    report: Any = parse_json(files.decode(file.read_bytes()), file.name)
    with suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError):
        shard, shards = map(int, report.get("shard", (1, 1)))
        if report["format"] == _FORMAT and report["version"] > _VERSION:
            raise WindedError(f"'{file.name}' was made by a newer Winded; update Winded.")
        outcomes = list(report["inputs"])
        is_whole = all(isinstance(o["input"], str) and o["status"] in _STATUSES for o in outcomes)
        if report["format"] == _FORMAT and is_whole:
            return (shard, shards), outcomes
    raise WindedError(f"'{file.name}' is not a whole report of `winded bake`; check the path.")
