"""Install a zip in a bpy that has none of its libraries, press two buttons, and tell what came."""

import json
import os
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path

import bpy


def main(archive):
    seen = {"version": list(bpy.app.version), "had SciPy": bool(find_spec("scipy"))}
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    try:
        bpy.ops.winded.add_demo_character()
        bpy.ops.winded.bake_fatigue(fatigue=0.4)
    except RuntimeError as error:
        return seen | {"error": str(error).strip()}
    from bl_ext.user_default.winded import api

    result = api.bake_fatigue(bpy.context.object, fatigue=0.2)
    return seen | {"actions": bpy.data.actions.keys(), "quality": result.quality}


try:
    Path(sys.argv[2]).write_text(json.dumps(main(sys.argv[1])))
except Exception:
    traceback.print_exc()
    os._exit(1)
os._exit(0)  # the bpy module of Blender 4 can crash or hang while it shuts down
