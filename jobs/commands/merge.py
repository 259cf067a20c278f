"""The `merge` command: join the reports of a bake's shards into one."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ...core import files
from ...core.batch import reports
from ...core.errors import WindedError
from ...core.ledger import is_among
from .shared import check_output, checking_usage, done, tell


def run(options: Namespace) -> int:
    output = files.expanded(options.output)
    given = list(map(files.expanded, options.reports))
    with checking_usage():
        check_output(output, given, overwrite=options.overwrite or reports.is_replaceable(output))
    outcomes = reports.merge([file for path in given for file in _reports_at(path, output)])
    reports.write(output, outcomes)
    for outcome in outcomes:
        if outcome["status"] == "failed":
            tell(f"{outcome['input']}: {outcome.get('error')}")
    tell(reports.summary(outcomes))
    done(output)
    return 1 if reports.counts(outcomes)["failed"] else 0


def _reports_at(path: Path, output: Path) -> list[Path]:
    """List a folder's reports, but not an earlier merge of them. A file stands for itself."""
    if not path.is_dir():
        return [path]
    found = [file for file in sorted(path.glob("*.json")) if not is_among(output, [file])]
    if not found:
        raise WindedError(f"'{path}' holds no .json file to merge; give the shards' reports.")
    return found
