"""What a muscle line costs, as ratios to OpenSim and MuJoCo on published models of their own."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from winded.core.body.model import Physique
from winded.core.muscles.atlas import fit_atlas
from winded.core.muscles.effort import effort
from winded.core.muscles.moments import Levers
from winded.core.muscles.tracing import Tracer
from winded.core.rig.humanoid import Humanoid

from .timing import MINUTE, long_clip, medians, print_ratio

_POSES = 200

Peer = tuple[Callable[[], None], int]
"""What poses a model `_POSES` times and measures its lines, and how many lines it has."""


def main(mocap: Path) -> None:
    clip = long_clip(mocap / "clips" / "boxing.bvh", MINUTE)
    poses = clip.poses()
    tracer = Tracer(fit_atlas(Humanoid.of("Clip", clip.skeleton()), poses))
    poses, levers, lines = poses.only(tracer.bones), Levers(tracer), len(tracer.names)
    singles = [poses[frame : frame + 1] for frame in range(_POSES)]
    models = mocap.parent / "muscles"
    opensim = _peer("opensim", models / "legs" / "Rajagopal2016.osim", _opensim)
    mujoco = _peer("mujoco", models / "trunk" / "myotorso-nomesh.xml", _mujoco)
    runs: dict[str, Callable[[], object]] = {
        "pose": lambda: [tracer.lengths(pose) for pose in singles],
        "drawn": lambda: [tracer.paths(pose) for pose in singles],
        "clip": lambda: tracer.lengths(poses),
        "effort": lambda: [effort(levers, pose, 30, Physique()) for pose in singles[:20]],
    }
    peers = {"opensim": opensim, "mujoco": mujoco}
    times = medians(runs | {name: peer[0] for name, peer in peers.items() if peer})
    for label, ours, frames, name, goal in (
        ("one pose / OpenSim, a line", "pose", _POSES, "opensim", "≤ 0.5"),
        ("the same, with polylines", "drawn", _POSES, "opensim", ""),
        ("a clip / MuJoCo, a line", "clip", len(poses), "mujoco", "≤ 5"),
    ):
        if peer := peers[name]:
            theirs = 1e6 * times[name] / _POSES / peer[1]
            print_ratio(label, 1e6 * times[ours] / frames / lines, theirs, "µs", goal)
    print(
        f"{lines} lines in one pose: {1e3 * times['drawn'] / _POSES:.2f} ms for polylines,"
        f" {1e3 * times['effort'] / 20:.2f} ms for effort"
    )


def _peer(module: str, file: Path, load: Callable[[Path], Peer]) -> Peer | None:
    if importlib.util.find_spec(module) and file.is_file():
        return load(file)
    print(f"Muscle lines are not compared with {module}, which needs that package and {file}.")
    return None


def _opensim(file: Path) -> Peer:
    import opensim

    opensim.Logger.setLevelString("off")
    opensim.Logger.removeFileSink()
    model = opensim.Model(str(file))
    state = model.initSystem()
    knee = model.getCoordinateSet().get("knee_angle_r")
    muscles = [model.getMuscles().get(i) for i in range(model.getMuscles().getSize())]

    def run() -> None:
        for angle in np.linspace(0, 1, _POSES):
            knee.setValue(state, angle, False)
            model.realizePosition(state)
            for muscle in muscles:
                muscle.getLength(state)

    return run, len(muscles)


def _mujoco(file: Path) -> Peer:
    import mujoco

    model = mujoco.MjModel.from_xml_path(str(file))
    data = mujoco.MjData(model)

    def run() -> None:
        for _ in range(_POSES):
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_tendon(model, data)

    return run, model.ntendon


if __name__ == "__main__":
    main(Path(sys.argv[1]))
