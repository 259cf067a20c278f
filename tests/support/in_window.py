"""Run inside a real Blender with a window: play a scenario, write what it saw, and quit.

blender --enable-event-simulate -P in_window.py -- SCENARIO FOLDER

A scenario is a module beside this one. Its `steps()` yields seconds to wait and fills its `seen`,
with its `CONTEXT`, if it has one, overriding Blender's.
"""

import json
import sys
import traceback
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
scenario = import_module(sys.argv[-2])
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
