"""A scenario for `in_window.py`: a new user's first hour, and what came of each step.

FOLDER holds `hero.fbx` and `clips/`. Operators are invoked as their buttons
invoke them, and the curve, undo and redo come from the mouse and the keyboard.
"""

import sys
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import walk_measures as measures
from bpy_extras.view3d_utils import location_3d_to_region_2d

FOLDER, EXTENSION = Path(sys.argv[-1]), "bl_ext.user_default.winded"
seen = {}


def viewport():
    """Find the viewport anew each time, since opening a file replaces it."""
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "WINDOW")
    return SimpleNamespace(window=window, area=area, region=region)


def until_idle():
    yield 0.1
    for _ in range(1000):
        if not (viewport().window.modal_operators or bpy.app.is_job_running("RENDER")):
            return
        send("MOUSEMOVE", "NOTHING")  # a render's operator ends at the next event
        yield 0.1
    raise TimeoutError([operator.bl_idname for operator in viewport().window.modal_operators])


def press(operator, **keywords):
    """Call an operator. A path stands for the answer to its file browser."""
    has_path = {"filepath", "directory"} & keywords.keys()
    with bpy.context.temp_override(**vars(viewport())):
        operator("EXEC_DEFAULT" if has_path else "INVOKE_DEFAULT", True, **keywords)
    yield from until_idle()


def send(kind, value, place=(0, 0, 0), **modifiers):
    """Send an event, with the pointer over a position in the world."""
    view = viewport()
    x, y = location_3d_to_region_2d(view.region, view.region.data, place, default=(99, 99))
    at = {"x": view.region.x + round(x), "y": view.region.y + round(y)}
    view.window.event_simulate(kind, value, **at, **modifiers)


def undo(is_redo=False):
    for value in ("PRESS", "RELEASE"):
        send("Z", value, ctrl=True, shift=is_redo)
    yield from until_idle()


def draw(points):
    send("MOUSEMOVE", "NOTHING", points[0])
    yield 0.2
    send("LEFTMOUSE", "PRESS", points[0])
    for point in points[1:]:
        send("MOUSEMOVE", "NOTHING", point)
    send("LEFTMOUSE", "RELEASE", points[-1])
    yield from until_idle()


def steps():
    winded, preferences = bpy.ops.winded, bpy.context.preferences
    preferences.view.render_display_type, preferences.view.smooth_view = "NONE", 0
    viewport().area.spaces.active.show_region_ui = True
    yield from press(bpy.ops.object.delete, confirm=False)  # the default cube
    yield from press(winded.import_motion, filepath=str(FOLDER / "hero.fbx"))
    yield from press(winded.add_clips, directory=str(FOLDER / "clips"))
    yield from press(winded.build_graph)
    yield from press(winded.add_graph_path, by_hand=True)
    yield 0.3
    turn = np.linspace(0, np.pi / 2, 20)
    seen["stroke"] = np.column_stack([3 - 3 * np.cos(turn), -3 * np.sin(turn)]).tolist()
    yield from draw([(x, y, 0) for x, y in seen["stroke"]])

    history = seen["history"] = [measures.contents()]
    yield from press(winded.follow_path)
    history.append(measures.contents())
    seen["fresh"] = measures.motion()
    measures.the_rig().winded.fatigue = 0.6
    yield from press(winded.bake_fatigue)
    history.append(measures.contents())
    seen["tired"] = measures.motion()
    yield from press(winded.add_muscles)
    history.append(measures.contents())

    seen["undone"], seen["redone"] = [], []
    for name in 3 * ["undone"] + 3 * ["redone"]:
        yield from undo(is_redo=name == "redone")
        seen[name].append(measures.contents())

    measures.prepare_render(seen["tired"], FOLDER)
    yield from press(bpy.ops.render.render, animation=True)
    seen["render"] = measures.rendered()
    seen["saved"] = measures.contents()
    file = str(FOLDER / "walk.blend")
    yield from press(bpy.ops.wm.save_as_mainfile, filepath=file)

    bpy.ops.preferences.addon_disable(module=EXTENSION)
    bpy.ops.wm.open_mainfile(filepath=file)
    yield 0.3
    seen["without Winded"] = measures.motion()
    bpy.ops.preferences.addon_enable(module=EXTENSION)
    bpy.ops.wm.open_mainfile(filepath=file)
    yield 0.3
    seen["reopened"] = measures.contents()
    yield from press(bpy.ops.render.render, animation=True)
    seen["render again"] = measures.rendered()
    yield from press(winded.export_motion, filepath=str(FOLDER / "walk.glb"))
    yield from press(winded.switch_result, tired=False)
    seen["source"] = measures.motion()
    yield from press(winded.follow_path)
    seen["generated again"] = measures.motion()
