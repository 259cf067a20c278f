"""The `merge` command: join the reports of a bake's shards into one."""

from __future__ import annotations

from argparse import Namespace

from ...core import files
from ...core.batch import reports
from ...core.ledger import is_among
from .shared import check_output, checking_usage, done, tell


def run(options: Namespace) -> int:
    output = files.expanded(options.output)
    given = list(map(files.expanded, options.reports))
    with checking_usage():
        check_output(output, given, overwrite=options.overwrite or reports.is_replaceable(output))
    found = (file for path in given for file in (sorted(path.glob("*.json")) or [path]))
    outcomes = reports.merge([file for file in found if not is_among(output, [file])] or given)
    reports.write(output, outcomes)
    for outcome in outcomes:
        if outcome["status"] == "failed":
            tell(f"{outcome['input']}: {outcome.get('error')}")
    tell(reports.summary(outcomes))
    done(output)
    return 1 if reports.counts(outcomes)["failed"] else 0
