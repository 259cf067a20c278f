"""Edits to binary FBX files, that make up for what Blender's importer and exporter add."""

from __future__ import annotations

import struct
from collections import defaultdict
from pathlib import Path

import numpy as np

from .fbx_records import DAMAGE, FbxTree, Record

_AT_REST = {b"Lcl Translation": 0.0, b"Lcl Rotation": 0.0, b"Lcl Scaling": 1.0}
_NEAR = 1e-4


def hold_first_keys(file: Path, copy: Path) -> bool:
    """Write a copy in which all of a node's curves start together, if any starts late.

    Other readers hold a curve's first key until then. The copy is for Blender's importer alone,
    which does not read the keys' tangents.
    """
    try:
        tree = FbxTree(file)
        is_edited = [_start_together(curves) for curves in _curves_by_node(tree.top)]
    except DAMAGE:  # a text file, or one that the importer will refuse
        return False
    if any(is_edited):
        tree.write(copy)
    return any(is_edited)


def _curves_by_node(top: Record) -> list[list[Record]]:
    """Group the curves that transform one node in one layer."""
    (objects,), (connections,) = top.all(b"Objects"), top.all(b"Connections")
    links = [link.values for link in connections.all(b"C")]
    layers = {record.values[0] for record in objects.all(b"AnimationLayer")}
    curves = {record.values[0]: record for record in objects.all(b"AnimationCurve")}
    layer_of = {link[1]: link[2] for link in links if link[2] in layers}
    node_of = {link[1]: link[2] for link in links if link[3:] and link[3] in _AT_REST}
    groups = defaultdict(list)
    for _, curve, channel, *_ in links:
        if curve in curves and channel in node_of:
            groups[layer_of.get(channel), node_of[channel]].append(curves[curve])
    return list(groups.values())


def _start_together(curves: list[Record]) -> bool:
    times = {curve: curve.array(b"KeyTime", "<i8") for curve in curves}
    firsts = {curve: own[0] for curve, own in times.items() if len(own)}
    start = min(firsts.values(), default=0)
    late = [curve for curve, first in firsts.items() if first > start]
    for curve in late:
        values = curve.array(b"KeyValueFloat", "<f4")
        curve.set_array(b"KeyTime", np.insert(times[curve], 0, start))
        curve.set_array(b"KeyValueFloat", np.insert(values, 0, values[0]))
    return bool(late)


def remove_idle_node(file: Path, name: str) -> bool:
    """Remove a node from between its parent and its children, unless it transforms them."""
    tree = FbxTree(file)
    if is_removed := _remove(tree.top, name.encode() + b"\0\1Model"):
        tree.write(file)
    return is_removed


def _remove(top: Record, full_name: bytes) -> bool:
    (objects,), (connections,) = top.all(b"Objects"), top.all(b"Connections")
    by_id = {record.values[0]: record for record in objects.children or ()}
    links = {link: link.values for link in connections.all(b"C")}
    named = (each for each in objects.all(b"Model") if each.values[1:] == [full_name, b"Null"])
    if (node := next(named, None)) is None:
        return False
    own = node.values[0]
    parts = {v[1]: v[3:] for v in links.values() if v[2] == own and by_id[v[1]].name != b"Model"}
    curves = {v[1]: parts[v[2]][0] for v in links.values() if parts.get(v[2])}
    held = [(name, each.values[4:]) for name, each in node.properties().items()] + [
        (channel, np.frombuffer(keys.values[0], "<f4"))
        for curve, channel in curves.items()
        for keys in by_id[curve].all(b"KeyValueFloat")
    ]
    if not all(np.allclose(v, _AT_REST[n], atol=_NEAR) for n, v in held if n in _AT_REST):
        return False

    parent = next(v[2] for v in links.values() if v[:2] == [b"OO", own])
    gone = {own, *parts, *curves}
    objects.drop([by_id[each] for each in gone])
    connections.drop([link for link, values in links.items() if values[1] in gone])
    for link in (link for link, values in links.items() if values[2] == own):
        link.data = link.data[:-8] + struct.pack("<q", parent)
    for pose in objects.all(b"Pose"):
        pose.drop([each for each in pose.all(b"PoseNode") if each.all(b"Node")[0].values == [own]])
        pose.all(b"NbPoseNodes")[0].data = struct.pack("<ci", b"I", len(pose.all(b"PoseNode")))
    return True
