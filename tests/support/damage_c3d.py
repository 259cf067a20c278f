"""Read damaged copies of C3D files: `damage_c3d.py COPIES FILE...`.

It runs as a process of its own, so that a crash in native code is an exit status.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from winded.core.errors import WindedError
from winded.core.formats.c3d_layout import read_layout
from winded.core.formats.c3d_trial import read_trial


def damaged(content, start, random):
    if random.random() < 0.15:
        return content[: random.integers(len(content))]
    values = np.frombuffer(content, np.uint8).copy()
    reach, most = [(24, 3), (start, 3), (start, 40), (len(values), 2000)][random.integers(4)]
    places = random.integers(reach, size=random.integers(1, most))
    values[places] = random.choice([0, 127, 128, 255, *random.integers(256, size=4)], len(places))
    return values.tobytes()


def is_read(file):
    try:
        trial = read_trial(file)
    except WindedError:
        return False
    clip = trial.clip
    loads = [plate.moment for plate in trial.plates]
    for values in (clip.offsets, clip.rotations, clip.positions["pelvis"], *loads):
        assert np.isfinite(values).all()
    return True


def main(copies, *sources):
    random, outcomes = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "damaged.c3d")
        for source in sources:
            content, start = Path(source).read_bytes(), read_layout(source).start
            for _ in range(int(copies)):
                copy.write_bytes(damaged(content, start, random))
                outcomes.append(is_read(copy))
    print(outcomes.count(True), "read", outcomes.count(False), "refused")


if __name__ == "__main__":
    main(*sys.argv[1:])
