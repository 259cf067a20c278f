"""`make bench` rewrites the page's tables and nothing else, and one failure loses no other."""

import re
import subprocess
import sys

import pytest
from conftest import ROOT

from winded.tools.bench.page import PAGE, with_table
from winded.tools.bench.sections import SECTIONS
from winded.tools.bench.tables import Measure, by_case, by_measure, markdown

OLD = "| Old |\n| --- |\n| 1 |\n"
ROWS = [["New", "Peer"], ["2", "3"]]
NEW = "| New | Peer |\n| --- | --- |\n| 2 | 3 |\n"


def test_a_table_is_replaced_or_added_and_the_rest_stays():
    text = f"# A\n\nWords.\n\n{OLD}\nMore.\n\n## A B\n\nWords.\n\n## C\n\n{OLD}\n## D\n"
    assert with_table(text, "A", ROWS) == text.replace(OLD, NEW, 1)
    added = with_table(text, "A B", ROWS)
    assert added == text.replace("## C", f"{NEW}\n## C") == with_table(added, "A B", ROWS)
    assert with_table(text, "D", ROWS) == f"{text}\n{NEW}"
    with pytest.raises(LookupError, match="0 headings 'B'"):
        with_table(text, "B", ROWS)


def test_a_measurement_that_misses_its_goal_is_marked():
    gap, cases = (
        Measure("Gap", " mm", ".1f", most=5),
        {"a": [5.0], "b": [5.01], "c": [float("nan")]},
    )
    assert markdown(by_measure("", [gap], cases)).splitlines()[-1] == (
        "| Gap | 5.0 mm | **5.0 mm, missed** | **nan mm, missed** | ≤ 5 mm |"
    )
    assert by_case("", [Measure("Free")], {"a": [-0.001]})[1:] == [["a", "0.00"], ["Goal", ""]]


def test_tables_that_fail_crash_or_lack_data_are_kept_and_the_others_written(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("".join(f"# {title}\n\n{OLD}\n" for title in "ABCD"))
    (tmp_path / "bench.py").write_text(
        f"""
import os
from pathlib import Path
from winded.tools.bench.running import measure_all
from winded.tools.bench.tables import BenchRun, BenchTable

def fails(run): return 1 / 0
def crashes(run): os._exit(3)
def lacks(run): return run.needs("nothing")
def works(run): return {ROWS}

if __name__ == "__main__":
    tables = [BenchTable("A", fails, True), BenchTable("B", crashes)]
    tables += [BenchTable("C", lacks), BenchTable("D", works)]
    print(measure_all(tables, BenchRun(Path(), False), Path("page.md")))
"""
    )
    said = subprocess.check_output([sys.executable, "bench.py"], cwd=tmp_path, text=True)
    assert said.endswith("['A', 'B']\n")
    assert all(words in said for words in ("ZeroDivisionError", "crashed", "nothing is missing"))
    assert page.read_text() == "".join(f"# {t}\n\n{NEW if t == 'D' else OLD}\n" for t in "ABCD")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["bench.py", "page.md"]


def test_every_table_has_its_heading_and_the_tests_that_it_reads():
    for table in (table for tables in SECTIONS.values() for table in tables):
        with_table(PAGE.read_text("utf-8"), table.title, ROWS)
    bench, tests = (
        "".join(file.read_text("utf-8") for file in (ROOT / folder).rglob("*.py"))
        for folder in ("tools/bench", "tests")
    )
    for file, function in re.findall(r'"([\w/]+\.py)(?:::(\w+))?"', bench):
        assert f"def {function}" in (ROOT / "tests" / file).read_text("utf-8")
    read = set(re.findall(r'\.(?:all|one|cases)\("([^"]+)"', bench))
    assert read == set(re.findall(r'record_property[(,]\s*"([^"]+)"', tests))
