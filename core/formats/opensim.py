"""OpenSim's storage files and external loads. Its X is forward, Y up and Z to the right."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from .. import euler, rotation
from ..arrays import Array
from ..body.motion import Motion

AXES = np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])
"""Each row is one of OpenSim's axes, in the world."""

# From between the hips to the origin of the pelvis, in statures, as in Rajagopal's model.
_PELVIS_ORIGIN = np.array([0.0, -0.033, 0.046])


def write_storage(
    file: Path, title: str, times: Array, columns: dict[str, Array], *, in_degrees: bool = False
) -> None:
    """Write a .mot or an .sto file; the two differ only in name."""
    header = [
        title,
        "version=1",
        f"nRows={len(times)}",
        f"nColumns={len(columns) + 1}",
        f"inDegrees={'yes' if in_degrees else 'no'}",
        "endheader",
        "\t".join(["time", *columns]),
    ]
    rows = np.column_stack([times, *columns.values()])
    np.savetxt(file, rows, "%.8f", "\t", header="\n".join(header), comments="")


def pelvis_coordinates(motion: Motion, height: float) -> dict[str, Array]:
    """Compute the pelvis's six coordinates in metres and degrees: tilt, list, then rotation."""
    pelvis = motion.rotations[:, 0]
    tilt, list_, heading = np.degrees(euler.of_rotations(pelvis, "XYZ")).T
    origin = motion.root + rotation.rotate(pelvis, height * _PELVIS_ORIGIN)
    angles = {"pelvis_tilt": -tilt, "pelvis_list": -list_, "pelvis_rotation": heading}
    return angles | _components("pelvis_t", origin)


def write_ground(file: Path, times: Array, forces: Array, centres: Array) -> None:
    """Write each foot's force and centre of pressure, and the .xml that applies them."""
    document = ElementTree.Element("OpenSimDocument", Version="40000")
    loads = ElementTree.SubElement(document, "ExternalLoads", name="ground")
    objects = ElementTree.SubElement(loads, "objects")
    columns: dict[str, Array] = {}
    for foot, side in enumerate("lr"):
        names = f"ground_force_{side}_v", f"ground_force_{side}_p", f"ground_torque_{side}_"
        vectors = forces[:, foot], centres[:, foot], np.zeros((len(times), 3))
        force = ElementTree.SubElement(objects, "ExternalForce", name=f"ground_{side}")
        ElementTree.SubElement(force, "applied_to_body").text = f"calcn_{side}"
        for kind in ("force", "point"):
            ElementTree.SubElement(force, f"{kind}_expressed_in_body").text = "ground"
        for kind, name, values in zip(("force", "point", "torque"), names, vectors, strict=True):
            ElementTree.SubElement(force, f"{kind}_identifier").text = name
            columns |= _components(name, values)
    ElementTree.SubElement(loads, "datafile").text = file.name
    ElementTree.indent(document)
    ElementTree.ElementTree(document).write(file.with_suffix(".xml"), "UTF-8", True)
    write_storage(file, "Ground forces", times, columns)


def _components(name: str, vectors: Array) -> dict[str, Array]:
    return {name + letter: vectors @ axis for letter, axis in zip("xyz", AXES, strict=True)}
