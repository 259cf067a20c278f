"""The `bake` command: bake files, and report what became of each."""

from __future__ import annotations

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...core import files
from ...core.batch import workers
from ...core.errors import WindedError
from ...core.formats.documents import write_json
from ...core.ledger import is_among
from ...core.version import version
from .file_baking import run_tasks
from .planning import plan_bake
from .shared import check_output, checking_usage, tell, warn

_REPORT_FORMAT, _REPORT_VERSION = "winded-report", 1


def run(options: Namespace) -> int:
    with checking_usage():
        tasks, notes = plan_bake(options)
        _check_report(options)
    warn(notes)
    outcomes: dict[str, workers.TaskOutcome] = {}
    used: list[Path] = []
    for outcome in run_tasks(tasks, options.jobs):
        used += map(Path, outcome.pop("files", ()))
        outcomes[outcome["input"]] = outcome
        _show(outcome, f"[{len(outcomes)}/{len(tasks)}]")
    counts = Counter(outcome["status"] for outcome in outcomes.values())
    summary = {status: counts[status] for status in ("baked", "skipped", "failed")}
    if len(tasks) != 1:
        tell(", ".join(f"{count} {status}" for status, count in summary.items()))
    if options.report:
        _check_report(options, used)
        header = {"format": _REPORT_FORMAT, "version": _REPORT_VERSION, "winded": version()}
        inputs = [outcomes[task.input] for task in tasks]
        write_json(options.report, header | summary | {"inputs": inputs})
    return 1 if counts["failed"] else 0


def _check_report(options: Namespace, used: Iterable[Path] = ()) -> None:
    """Refuse a `--report` that would replace more than an earlier report or an empty file.

    An empty file is what `mktemp` makes. `used` lists the files that the bake has read or written.
    """
    if options.report:
        file, is_report = files.expanded(options.report), False
        if is_among(file, used):
            raise WindedError(f"The bake has read or written '{file}'; choose another --report.")
        with suppress(OSError, ValueError, AttributeError):
            content = file.read_bytes()
            is_report = not content or json.loads(content).get("format") == _REPORT_FORMAT
        check_output(file, (), overwrite=options.overwrite or is_report)


def _show(outcome: workers.TaskOutcome, position: str) -> None:
    qualities = "/".join(sorted({output["quality"] for output in outcome["outputs"]}))
    detail = {"baked": f", {qualities} quality", "skipped": ", up to date", "failed": ""}
    tell(f"{position} {outcome['input']}: {outcome['status']}{detail[outcome['status']]}")
    for warning in outcome["warnings"]:
        tell(f"  warning: {warning}")
    if outcome["error"]:
        tell(f"  error: {outcome['error']}")
    for output in outcome["outputs"]:
        print(output["path"], flush=True)
