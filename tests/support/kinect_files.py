"""A made-up person in front of a Kinect, and the files that would record them."""

import numpy as np
from scipy.spatial.transform import Rotation

from winded.core.markers.kinect_joints import JOINTS

FRAMES = 61


def person(pitch=0.0):
    """Joints `(frames, 25, 3)` whose left arm rises sideways by 90°, its elbow bent by 60°."""
    raised = np.radians(90) * np.sin(np.linspace(0, np.pi, FRAMES)) ** 2
    heights = {"SpineBase": 0.92, "SpineMid": 1.2, "SpineShoulder": 1.42, "Neck": 1.5, "Head": 1.64}
    at = {name: np.array([0, height, 0]) for name, height in heights.items()}
    for side, out, angle in (("Left", -1, raised), ("Right", 1, 0 * raised)):
        upper = np.column_stack([out * np.sin(angle), -np.cos(angle), 0 * angle])
        lower = 0.5 * upper + [0, 0, -np.sqrt(0.75)]
        at["Shoulder" + side] = np.array([out * 0.18, 1.4, 0])
        at["Elbow" + side] = at["Shoulder" + side] + 0.3 * upper
        for part, length in (("Wrist", 0.25), ("Hand", 0.32), ("Thumb", 0.34), ("HandTip", 0.4)):
            at[part + side] = at["Elbow" + side] + length * lower
        for part, y, z in (("Hip", 0.9, 0), ("Knee", 0.5, 0), ("Ankle", 0.08, 0)):
            at[part + side] = np.array([out * 0.09, y, z])
        at["Foot" + side] = np.array([out * 0.09, 0.03, -0.12])
    points = np.stack([np.broadcast_to(at[name], (FRAMES, 3)) for name in JOINTS], axis=1)
    return (points + np.array([0, -1, 2.5])) @ Rotation.from_euler(
        "x", pitch, degrees=True
    ).as_matrix().T


def write_groups(path, points, frames=range(FRAMES), inferred=()):
    """Write IntelliRehabDS's format. `inferred` holds pairs of a frame and a joint's name."""
    lines = ["Version0.1"]
    for frame in frames:
        groups = (
            f"({name},{'Inferred' if (frame, name) in inferred else 'Tracked'},{x},{y},{z},1,2)"
            for name, (x, y, z) in zip(JOINTS, points[frame].round(5), strict=True)
        )
        lines.append(f"{frame},3,{round(5000 + frame * 1000 / 30)}," + ",".join(groups))
    path.write_text("\n".join(lines) + "\n")
    return path


def write_table(path, rows, header=()):
    rows = rows.reshape(len(rows), -1)
    np.savetxt(path, rows, "%.5f", ",", header=",".join(header), comments="")
    return path
