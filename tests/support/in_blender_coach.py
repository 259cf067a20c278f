"""A scenario for `in_window.py`: an exercise over VMC, and the colours on the screen."""

import shutil
import socket
import subprocess
import sys
import traceback
from pathlib import Path

import bpy
import gpu
import numpy as np
from bl_ext.user_default.winded.core.coach.joints import JOINTS
from bl_ext.user_default.winded.core.progress import finish
from bl_ext.user_default.winded.jobs.demo import add_demo_character
from bl_ext.user_default.winded.scene.coach import feedback, live, overlay
from bl_ext.user_default.winded.scene.sampling.figures import read_take
from bpy_extras.view3d_utils import location_3d_to_region_2d
from coach_scenes import key_exercise
from mathutils import Euler
from vmc_sender import VmcSender, unity_poses

FOLDER = Path(sys.argv[-1])
window = bpy.context.window_manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
CONTEXT = {"window": window, "area": area}
space, ops, seen = area.spaces.active, bpy.ops.winded, {}


def rig():
    return bpy.data.objects["Boxer"]


def colours(name):
    """The colour of the pixel that is drawn at each joint."""
    found = {}

    def read():
        found.clear()
        for joint, place in zip(JOINTS, overlay.joint_places(rig()), strict=True):
            x, y = map(round, location_3d_to_region_2d(bpy.context.region, space.region_3d, place))
            pixel = gpu.state.active_framebuffer_get().read_color(x, y, 1, 1, 4, 0, "FLOAT")
            red, green, blue, _ = pixel.to_list()[0][0]
            is_red, is_green = red > 2 * max(green, blue), green > 1.3 * max(red, blue)
            colour = "red" if is_red else "green" if is_green else "other"
            found.setdefault(colour, []).append(joint)

    handle = bpy.types.SpaceView3D.draw_handler_add(read, (), "WINDOW", "POST_PIXEL")
    area.tag_redraw()
    while not found:
        yield 0.1
    bpy.types.SpaceView3D.draw_handler_remove(handle, "WINDOW")
    seen[name] = found
    if shutil.which("scrot"):
        yield 0.5
        subprocess.run(["scrot", "-o", str(FOLDER / f"{name}.png")], check=False)


def show_sidebar():
    """Show the coach's panels in a tab of their own, all open."""
    panels = [p for p in family(bpy.types.Panel) if p.__name__.startswith("WINDED_PT_coach")]
    order = "coach", "postures", "live", "assess", "bake"
    panels.sort(key=lambda panel: order.index(panel.__name__.rpartition("_")[2]))
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:
        panel.bl_options, panel.bl_category = set(), "Coach"
        bpy.utils.register_class(panel)
    space.show_region_ui = True
    yield 0.3
    window.event_simulate("ESC", "PRESS")  # the splash
    next(r for r in area.regions if r.type == "UI").active_panel_category = "Coach"


def family(cls):
    return [each for child in cls.__subclasses__() for each in (child, *family(child))]


def steps():
    sys.excepthook = lambda *error: seen.update(error=traceback.format_exception(*error))
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.context.scene.render.fps = 30
    bpy.context.preferences.system.use_region_overlap = False
    bpy.context.preferences.system.viewport_aa = "OFF"  # drawing is slow with no GPU
    add_demo_character(with_clips=False)
    view, space.overlay.show_bones = space.region_3d, False
    view.view_location, view.view_distance = (0.85, 0, 0.65), 3.3
    view.view_rotation = Euler(np.radians([64, 0, 0])).to_quaternion()
    key_exercise(rig(), "Lateral raise")
    ops.script_exercise()
    yield from show_sidebar()
    key_exercise(rig(), "First try", elbow=30, repetitions=2)
    ops.assess_exercise()
    rig().winded_coach.posture_index = 1
    bpy.context.scene.frame_set(26)
    yield from colours("played")

    take = finish(read_take(rig(), None, 30)).take
    key_exercise(rig(), "Something else")
    bpy.ops.ed.undo_push()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        rig().winded_coach.port = port = probe.getsockname()[1]
    ops.start_skeleton()
    # The arms rise, and stay up.
    names, poses = unity_poses(take[np.r_[[0] * 30, range(28), [28] * 1500]])
    space.overlay.show_overlays = space.show_region_ui = False
    yield 0.2
    with VmcSender(port, names) as sender:
        sender.replay(poses, 30)
        while live.required().receiver.counts.received < 120:
            yield 0.1
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        # On a busy machine the rise is missed, and the hint about that stays up to be read.
        while "elbow" not in feedback.cue_for(rig()).hint and sender.is_playing:
            yield 0.1
        space.overlay.show_overlays = space.show_region_ui = True
        yield from colours("live")
        seen["hint"] = feedback.cue_for(rig()).hint
        bpy.data.objects.remove(rig())
        yield 0.5
        yield 0.1
    seen["left running"] = live.running() is not None
