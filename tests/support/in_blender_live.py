"""A scenario for `in_window.py`: live sensors over loopback, and what they did.

The folder holds `moves.wrec` and `walk.npy`.
"""

import shutil
import socket
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from bl_ext.user_default.winded.panels.sensors import WINDED_PT_sensors_takes
from bl_ext.user_default.winded.scene.live import session
from sensor_senders import DsuServer, OscSender, dsu_report, zig_sim

FOLDER = Path(sys.argv[-1])
window = bpy.context.window_manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
CONTEXT = {"window": window, "area": area}
ops, recording, seen = bpy.ops.winded, np.load(FOLDER / "walk.npy"), {}
drawn = []
HEADERS = 18, 130  # pixels down the sidebar


def rig():
    return bpy.data.objects["Boxer"]


def pose():
    return np.array([bone.matrix for bone in rig().pose.bones])


def start(protocol, port):
    """Start live input, and return a list that collects each tick's processor time."""
    panel, ticks = rig().winded_sensors, []
    panel.protocol, panel.port = protocol, port
    ops.start_sensors()
    feed = session.feed()
    step = feed.step

    def timed(*arguments):
        began = time.thread_time()
        step(*arguments)
        ticks.append(time.thread_time() - began)

    feed.step = timed
    return ticks


def note_drawing():
    """Record how far the viewport shows the character to have walked."""
    if "Boxer" in bpy.data.objects:
        shown = rig().evaluated_get(bpy.context.view_layer.depsgraph)
        drawn.append(-shown.pose.bones["pelvis"].head.y)


def after(ticks, count):
    wanted = len(ticks) + count
    while len(ticks) < wanted and session.feed():
        yield 0.05


def replay(name, sender, ticks, malformed, late):
    feed, states = session.feed(), set()
    sender.replay(recording, 30)
    while sender.is_playing:
        states.add(feed.driver.follower.state)
        yield 0.1
    if shutil.which("scrot"):
        subprocess.run(["scrot", "-o", str(FOLDER / f"{name}.png")], check=False)
    walked = drawn[-1]
    for packet in (malformed, *late):
        sender.send(packet)
    yield from after(ticks, 2)
    for _ in range(2000):
        sender.send(late[0])
    yield from after(ticks, 4)
    seen[name] = vars(feed.receiver.counts) | {
        "states": sorted(states),
        "walked": walked,
        "ticks": np.percentile(ticks, [50, 95, 100]).tolist(),
    }


def steps():
    sys.excepthook = lambda *error: seen.update(error=traceback.format_exception(*error))
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    ops.add_demo_character()
    ops.load_recognizer(path=str(FOLDER / "moves.wrec"))
    space = area.spaces.active
    space.show_region_ui = True
    space.region_3d.view_location, space.region_3d.view_distance = (0, -2.5, 0.8), 5
    # Drawing is slow with no GPU.
    bpy.context.preferences.system.viewport_aa, space.overlay.show_overlays = "OFF", False
    bpy.utils.unregister_class(WINDED_PT_sensors_takes)
    WINDED_PT_sensors_takes.bl_options = set()  # open, so that it is drawn
    bpy.utils.register_class(WINDED_PT_sensors_takes)
    yield from open_panel()
    bpy.types.SpaceView3D.draw_handler_add(note_drawing, (), "WINDOW", "POST_PIXEL")
    bpy.ops.ed.undo_push()
    before = pose()

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    ticks = start("osc", port)
    with OscSender(port) as sender:
        now = time.time()
        late = [zig_sim("left_arm", (0, 0, 9.8), at) for at in (now, now - 5)]
        yield from replay("osc", sender, ticks, b"/winded/all\0,fff", late)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    yield from after(ticks, 2)
    seen["posed after undo"] = bool(abs(pose() - before).max() > 1)
    ops.stop_live()
    yield 0.3
    seen["put back"] = [bool(abs(pose() - before).max() < 1e-5), rig().animation_data.action.name]

    with DsuServer() as server:
        ticks = start("dsu", server.port)
        ops.record_sensors()
        yield from replay("dsu", server, ticks, b"DSUS junk", [dsu_report(0, 1, 0, (0, 0, 9.8))])
        ops.key_sensors()
    action = rig().animation_data.action
    seen["keyed"] = [action.name, "walk" in action.pose_markers, session.feed() is None]

    start("osc", port)
    with OscSender(port) as sender:
        sender.replay(recording, 30)
        rig().winded_sensors.label, rig().winded_sensors.seconds = "walk", 1
        ops.record_sensor_take("INVOKE_DEFAULT")
        while window.modal_operators:
            yield 0.2
    seen["takes"] = [take.label for take in rig().winded_sensors.takes]
    render = bpy.context.scene.render
    render.engine, render.resolution_percentage, bpy.context.scene.cycles.samples = "CYCLES", 5, 1
    bpy.context.scene.cycles.use_denoising = False
    bpy.context.preferences.view.render_display_type = "NONE"
    bpy.ops.render.render("INVOKE_DEFAULT")
    yield 0.3
    while bpy.app.is_job_running("RENDER"):
        yield 0.1
    seen["live after a render"] = session.feed() is not None
    bpy.data.objects.remove(rig())
    yield 0.5
    seen["left running"] = [session.feed() is not None, bpy.app.timers.is_registered(session.tick)]


def open_panel():
    """Click Fatigue's header to close it, and then that of Sensors."""
    yield 1.0
    window.event_simulate("ESC", "PRESS")  # the splash
    sidebar = next(region for region in area.regions if region.type == "UI")
    sidebar.active_panel_category = "Winded"
    area.tag_redraw()
    for down in HEADERS:
        yield 0.6
        place = {"x": sidebar.x + 100, "y": sidebar.y + sidebar.height - down}
        for _ in range(2):
            window.event_simulate("MOUSEMOVE", "NOTHING", **place)
            yield 0.1
        for value in ("PRESS", "RELEASE"):
            window.event_simulate("LEFTMOUSE", value, **place)
    yield 0.3
