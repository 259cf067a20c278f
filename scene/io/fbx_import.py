"""Running Blender's FBX importer so that the bones move as they do in other readers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.formats.fbx_edits import hold_first_keys
from .. import compat
from ..actions.curves import CurveData, Place, read_all
from ..temporary import scratch_data, watch_new_data


def import_fbx(importer: Callable[..., set[str]], file: Path) -> set[str]:
    """Import a file, in which a curve that starts late holds its first key until then.

    Blender would play the node's default value, and then jump. The right curves come from an
    edited copy, and all else from the file itself, beside which its textures are found.
    """
    held: dict[str, dict[Place, CurveData]] = {}
    with TemporaryDirectory(prefix="winded-", ignore_cleanup_errors=True) as folder:
        if hold_first_keys(file, copy := Path(folder, file.name)):
            with scratch_data() as scratch:
                importer(filepath=str(copy))
                held = {each.name: read_all(compat.all_curves(each)) for each in scratch("actions")}
    new = watch_new_data()
    status = importer(filepath=str(file))
    for action in (action for action in new("actions") if action.name in held):
        for curve in compat.all_curves(action):
            if right := held[action.name].get((curve.data_path, curve.array_index)):
                right.put_into(curve)
    return status
