"""A scenario for `in_window.py`: what the sidebar shows when the zip is for another Python."""

import bpy
from bl_ext.user_default.winded.panels import base

area = next(a for a in bpy.context.window_manager.windows[0].screen.areas if a.type == "VIEW_3D")
seen = {}


def steps():
    problems, draw = set(), base.draw_problem
    base.draw_problem = lambda layout, text: (draw(layout, text), problems.add(text))
    bpy.ops.object.armature_add()
    area.spaces.active.show_region_ui = True
    sidebar = next(region for region in area.regions if region.type == "UI")
    while sidebar.active_panel_category == "UNSUPPORTED" or not sidebar.active_panel_category:
        yield 0.2
    sidebar.active_panel_category = "Winded"
    for _ in range(100):
        if not problems:
            area.tag_redraw()
            yield 0.2
    seen["problems"] = sorted(problems)
