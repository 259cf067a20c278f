"""`pytest -p sharing --share FOLDER`: runs that name one folder share out the test files.

Unlike xdist's workers, the runs can be of different Pythons and Blenders, and join at any time.
"""

from contextlib import suppress
from itertools import chain, groupby, pairwise
from pathlib import Path


def pytest_addoption(parser):
    parser.addoption("--share", type=Path, required=True, help="where the runs claim their files")


def claimed(items, folder):
    for file, tests in groupby(items, lambda item: item.path):
        with suppress(FileExistsError):
            (folder / file.name).mkdir()
            yield from tests


def pytest_runtestloop(session):
    if session.testsfailed:  # in collection, which pytest's own loop reports
        return None
    mine = claimed(session.items, session.config.getoption("share"))
    for item, following in pairwise(chain(mine, [None])):
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
    return True
