"""Markerless captures of a clip whose joints are known: TRC files, and C3D files of segments."""

import ezc3d
import numpy as np

from winded.core import rotation
from winded.core.arrays import X, Y, Z

KEYPOINTS = {
    "Hip": "thigh",
    "Knee": "shin",
    "Ankle": "foot",
    "Shoulder": "upper_arm",
    "Elbow": "forearm",
    "Wrist": "hand",
}
_SEGMENTS = {
    "thigh": "thigh",
    "shank": "shin",
    "foot": "foot",
    "toes": "toe",
    "uarm": "upper_arm",
    "larm": "forearm",
    "hand": "hand",
}
THEIA_AXES = rotation.from_rotvec(np.pi * Z)  # X to the right, Y ahead and Z up


def keypoints(poses):
    """The HALPE keypoints of a skeleton that is named by role, and rests in the world's axes."""
    points = {"Neck": poses.head("neck"), "Nose": poses.point("head", -0.11 * Y + 0.02 * Z)}
    for side, out in (("L", X), ("R", -X)):
        points |= {side + label: poses.head(f"{bone}.{side}") for label, bone in KEYPOINTS.items()}
        points[side + "Heel"] = poses.point(f"foot.{side}", 0.05 * Y - 0.06 * Z)
        points[side + "BigToe"] = poses.point(f"toe.{side}", -0.04 * Y - 0.02 * out)
        points[side + "SmallToe"] = poses.point(f"toe.{side}", -0.02 * Y + 0.03 * out)
    return points


def write_trc(path, markers, rate, scale=1.0, units="m"):
    """Write Z-up markers in metres as a Y-up TRC file, with empty cells for NaN."""
    values = np.hstack([points[:, [0, 2, 1]] * [1, 1, -1] for points in markers.values()]) * scale
    count = len(values)
    lines = [
        f"PathFileType\t4\t(X/Y/Z)\t{path.name}",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate",
        f"{rate:g}\t{rate:g}\t{count}\t{len(markers)}\t{units}\t{rate:g}",
        "Frame#\tTime\t" + "\t\t\t".join(markers) + "\t\t",
        "\t\t" + "\t".join(f"{axis}{n + 1}" for n in range(len(markers)) for axis in "XYZ"),
        "",
    ]
    for frame, row in enumerate(values):
        cells = (f"{value:.5f}".replace("nan", "") for value in row)
        lines.append("\t".join([str(frame + 1), f"{frame / rate:.5f}", *cells]))
    path.write_text("\n".join(lines) + "\n")
    return path


def segments(poses, axes=THEIA_AXES):
    """The 4 by 4 poses in millimetres, by Theia3D's labels."""
    bones = {"pelvis": "pelvis", "torso": "chest", "head": "head"}
    bones |= {f"{s.lower()}_{name}": f"{b}.{s}" for s in "LR" for name, b in _SEGMENTS.items()}
    found = {"worldbody_4X4": np.tile(np.eye(4), (len(poses), 1, 1))}
    for label, bone in bones.items():
        found[label + "_4X4"] = matrices = found["worldbody_4X4"].copy()
        matrices[:, :3, :3] = rotation.to_matrix(rotation.multiply(poses.rotation(bone), axes))
        matrices[:, :3, 3] = 1000 * poses.head("neck" if bone == "chest" else bone)
    return found


def write_segments(path, matrices, rate):
    poses = np.array(list(matrices.values())).transpose(2, 3, 0, 1)
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [rate]
    file["data"]["points"] = np.zeros((4, 0, poses.shape[-1]))
    file["data"]["rotations"] = poses
    file.add_parameter("ROTATION", "RATE", [float(rate)])
    file.add_parameter("ROTATION", "LABELS", list(matrices))
    file.write(str(path))
    return path
