"""A made-up walker whose joints are known, wearing Plug-in Gait markers, and C3D files of it."""

import ezc3d
import numpy as np

from winded.core import rotation
from winded.core.arrays import X, Z, angle_between

RATE = 100.0
_TRUNK = {  # from midway between the hips
    "C7": (0, 0.06, 0.60),
    "CLAV": (0, -0.06, 0.55),
    "T10": (0, 0.11, 0.35),
    "STRN": (0, -0.11, 0.36),
    "*ASI": (0.125, -0.065, 0.095),
    "*PSI": (0.05, 0.11, 0.12),
    "*SHO": (0.18, 0, 0.57),
    "*FHD": (0.06, -0.085, 0.79),
    "*BHD": (0.06, 0.065, 0.78),
}


def walker(frames=200, twist=0.0):
    """Markers and joints in metres, Z up. Knees and elbows go from dead straight to 70 degrees."""
    time = np.arange(frames) / RATE
    heading = rotation.from_rotvec(np.outer(0.5 + 0.4 * np.sin(time), Z))
    root = np.column_stack([0.3 + np.sin(time / 2), 0.5 * np.cos(time / 3), 0.93 + 0 * time])
    markers, joints = {}, {}

    def turned(base, angles, axis=X):
        return rotation.multiply(base, rotation.from_rotvec(np.outer(angles + 0 * time, axis)))

    for side, sign in (("L", 1), ("R", -1)):

        def at(origin, frame, *offset, sign=sign):
            return origin + rotation.rotate(frame, np.array(offset) * [sign, 1, 1])

        swing = sign * np.sin(2 * np.pi * time)
        bend = np.radians(70) * np.maximum(swing, 0) ** 2
        thigh = turned(heading, -0.4 * swing)
        arm = turned(turned(heading, 0.4 * swing), sign * twist, Z)
        shin, forearm = turned(thigh, bend), turned(arm, -bend)
        hip, shoulder = at(root, heading, 0.09, 0, 0), at(root, heading, 0.18, 0, 0.51)
        knee, elbow = at(hip, thigh, 0, 0, -0.42), at(shoulder, arm, 0, 0, -0.29)
        ankle, wrist = at(knee, shin, 0, 0, -0.42), at(elbow, forearm, 0, 0, -0.26)
        own = {label: at(root, heading, *offset) for label, offset in _TRUNK.items()} | {
            "*KNE": at(knee, thigh, 0.06, 0, 0),
            "*ANK": at(ankle, shin, 0.045, 0, 0),
            "*HEE": at(ankle, shin, 0, 0.06, -0.045),
            "*TOE": at(ankle, shin, 0, -0.13, -0.045),
            "*ELB": at(elbow, arm, 0.04, 0, 0),
            "*WRA": at(wrist, forearm, 0, -0.04, 0),
            "*WRB": at(wrist, forearm, 0, 0.04, 0),
            "*FIN": at(wrist, forearm, 0.025, 0, -0.08),
        }
        markers |= {label.replace("*", side): path for label, path in own.items()}
        names = ("thigh", "shin", "foot", "upper_arm", "forearm", "hand")
        paths = (hip, knee, ankle, shoulder, elbow, wrist)
        joints |= {f"{name}.{side}": path for name, path in zip(names, paths, strict=True)}
    return markers, joints


def write_c3d(path, markers, scale=1000.0, units="mm", point=None, plate=None):
    """Write markers as a C3D file.

    `point` adds POINT parameters. `plate` is a type, its origin and one row of its channels.
    """
    file = ezc3d.c3d()
    points = np.array(list(markers.values())).transpose(2, 0, 1) * scale
    file["parameters"]["POINT"]["RATE"]["value"] = [RATE]
    file["parameters"]["POINT"]["UNITS"]["value"] = [units]
    file["parameters"]["POINT"]["LABELS"]["value"] = list(markers)
    file["data"]["points"] = points
    for name, value in (point or {}).items():
        file.add_parameter("POINT", name, value)
    if plate:
        _add_plate(file, points.shape[2], *plate)
    file.write(str(path))
    return path


def _add_plate(file, frames, kind, origin, row):
    """Add a force plate centred on (1, 2, 0) m, whose X is the file's X and whose Z is its -Z."""
    file["parameters"]["ANALOG"]["RATE"]["value"] = [2 * RATE]
    file["parameters"]["ANALOG"]["LABELS"]["value"] = [f"A{n}" for n in range(len(row))]
    file["data"]["analogs"] = np.tile(np.array(row, float)[None, :, None], (1, 1, 2 * frames))
    corners = np.array([[200, -300, 0], [-200, -300, 0], [-200, 300, 0], [200, 300, 0]])
    for name, value in {
        "USED": 1,
        "TYPE": [kind],
        "CORNERS": (corners + np.array([1000.0, 2000, 0])).T[..., None],
        "ORIGIN": np.array(origin, float)[:, None],
        "CHANNEL": np.arange(1.0, len(row) + 1)[:, None],
        "CAL_MATRIX": 2 * np.roll(np.eye(6), 1, axis=0)[..., None],
    }.items():
        file.add_parameter("FORCE_PLATFORM", name, value)


def joint_error(trial, joints):
    """The furthest that any fitted joint gets from the true one, in metres."""
    poses = trial.clip.poses()
    return max(
        np.linalg.norm(poses.head(name) - path[trial.frames], axis=1).max()
        for name, path in joints.items()
    )


def bend(poses, *bones):
    """The angle between the directions of two bones, in degrees."""
    first, second, third = map(poses.head, bones)
    return np.degrees(angle_between(second - first, third - second))
