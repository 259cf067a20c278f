"""The commands as programs: with redirected output, and killed."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress

_WORKER = """
import ctypes, pathlib, socket, sys
from winded.core.batch.workers import work
def run(task):
    line = socket.create_connection(("127.0.0.1", int(task.input)))
    line.send(b"!")
    # Native code that never comes back to Python, as in a long import.
    if sys.platform == "win32":
        ctypes.windll.kernel32.Sleep(100_000)
    ctypes.CDLL(None).sleep(100)
work(pathlib.Path(sys.argv[1]), sys.argv[2], run)
"""
_PARENT = """
import sys
from winded.core.batch.plan import BakeTask
from winded.core.batch.workers import run_in_workers
list(run_in_workers([BakeTask(sys.argv[1], [])] * 2, [sys.executable, "-c", sys.argv[2]], 2))
"""


def winded(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "winded", *arguments],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252:surrogateescape"},
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode("cp1252")


def test_a_name_beyond_the_code_page_stops_nothing(library):
    (library / "clips" / "jab.bvh").rename(library / "clips" / "Müde 走.bvh")
    printed = winded("bake", "clips", "-o", "out", "--quality", "draft", "--report", "r.json")
    assert len(printed.splitlines()) == json.loads((library / "r.json").read_bytes())["baked"] == 3
    assert (library / "out" / "Müde 走_30.bvh").exists()
    facts = json.loads(winded("inspect", "clips/Müde 走.bvh", "--json"))
    assert facts["armatures"][0]["name"] == "Müde 走"


def test_workers_end_with_their_parent_in_the_middle_of_a_file(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        parent = subprocess.Popen(
            [sys.executable, "-c", _PARENT, str(server.getsockname()[1]), _WORKER],
            env=os.environ | {"TMPDIR": str(tmp_path)},
        )
        try:
            lines = [server.accept()[0] for _ in range(2)]
            assert [line.recv(1) for line in lines] == [b"!", b"!"]
        finally:
            parent.kill()
            parent.wait()
    for line in lines:
        with line, suppress(ConnectionResetError):
            line.settimeout(30)
            assert line.recv(1) == b""
