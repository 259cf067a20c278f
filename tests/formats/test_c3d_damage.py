"""Damaged C3D files are read or refused, and never crash the reader."""

import subprocess
import sys

import damage_c3d
from synthetic_markers import walker, write_c3d


def test_garbled_files_never_crash(tmp_path):
    file = write_c3d(tmp_path / "a.c3d", walker(20)[0], plate=(4, [0, 0, 40], [1] * 6))
    run = subprocess.run(
        [sys.executable, damage_c3d.__file__, "150", file],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.returncode == 0, run.stderr
    read, _, refused, _ = run.stdout.split()
    assert int(read) > 0 and int(refused) > 0
