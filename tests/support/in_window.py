"""Run inside a real Blender with a window: play a scenario, write what it saw, and quit.

blender --enable-event-simulate -P in_window.py -- SCENARIO FOLDER

A scenario is a module beside this one. Its `steps()` yields seconds to wait and fills its `seen`,
with its `CONTEXT`, if it has one, overriding Blender's.
"""

import json
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
try:
    scenario = import_module(sys.argv[-2])
except Exception:  # or the window would stay open until the test times out
    traceback.print_exc()
    os._exit(1)
steps = scenario.steps()


def advance():
    try:
        if not hasattr(scenario, "CONTEXT"):
            return next(steps)
        with bpy.context.temp_override(**scenario.CONTEXT):
            return next(steps)
    except StopIteration:
        pass
    except Exception:
        scenario.seen["error"] = traceback.format_exc()
    Path(sys.argv[-1], "seen.json").write_text(json.dumps(scenario.seen))
    bpy.ops.wm.quit_blender()
    return None


bpy.app.timers.register(advance, first_interval=1.0, persistent=True)
