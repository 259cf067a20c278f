"""The motion-capture clips as loose files."""

from __future__ import annotations

import tarfile
from pathlib import Path

from .tables import BenchRun


def unpack_cmu(run: BenchRun, folder: Path) -> list[Path]:
    archives = sorted(run.needs("mocap", "cmu").glob("*.tar.xz"), key=lambda f: f.stat().st_size)
    for archive in archives[:3] if run.is_quick else archives:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    return sorted(folder.rglob("*.bvh"))


def accad(run: BenchRun) -> list[Path]:
    files = sorted(run.needs("mocap", "accad").glob("*.bvh"))
    return files[15:21] if run.is_quick else files  # those few are walks
