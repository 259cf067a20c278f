"""The `bake` command: bake files, and report what became of each."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from ...core import files
from ...core.batch import reports, workers
from ...core.errors import WindedError
from ...core.ledger import is_among
from .file_baking import run_tasks
from .planning import plan_bake
from .shared import check_output, checking_usage, tell, warn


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
    inputs = [outcomes[task.input] for task in tasks]
    if len(tasks) != 1:
        tell(reports.summary(inputs))
    if options.report:
        _check_report(options, used)
        reports.write(options.report, inputs, options.shard)
    return 1 if reports.counts(inputs)["failed"] and not options.exit_zero else 0


def _check_report(options: Namespace, used: Iterable[Path] = ()) -> None:
    """Refuse a `--report` that would replace more than an earlier report or an empty file.

    `used` lists the files that the bake has read or written.
    """
    if options.report:
        file = files.expanded(options.report)
        if is_among(file, used):
            raise WindedError(f"The bake has read or written '{file}'; choose another --report.")
        check_output(file, (), overwrite=options.overwrite or reports.is_replaceable(file))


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
