"""Enabling and disabling the extension. Run as a script, this file does it in a fresh Blender."""

import gc
import json
import os
import socket
import subprocess
import sys
import threading

import pytest

HEAVY = ("scipy", "onnxruntime", "ezc3d")


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lifecycle")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    ran = subprocess.run(
        [sys.executable, __file__, str(port), str(folder / "seen.json")],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(folder)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ran.returncode == 0, ran.stderr
    assert "Traceback" not in ran.stderr
    return json.loads((folder / "seen.json").read_text())


def test_enabling_imports_nothing_heavy(seen):
    assert "winded.panels" in seen["modules"]
    assert not [name for name in seen["modules"] if name.partition(".")[0] in HEAVY]


def test_the_leak_check_finds_what_is_in_use(seen):
    for kind in ("handlers", "timers", "draws", "sockets", "menus", "properties", "classes"):
        assert seen["in use"][kind], kind
    assert len(seen["in use"]["timers"]) == 2


@pytest.mark.parametrize("moment", ["disabled", "disabled again"])
def test_disabling_leaves_nothing_behind(seen, moment):
    assert {kind: left for kind, left in seen[moment].items() if left} == {}


def test_enabling_again_works_as_the_first_time(seen):
    assert seen["in use again"] == seen["in use"]


class Traces:
    """All that an add-on can leave behind. What cannot be listed is noted as it is asked for."""

    def __init__(self):
        import bpy

        self.timers, self.draws, self.subscriptions = set(), {}, []
        view = bpy.types.SpaceView3D
        self._spy(bpy.app.timers, "register", lambda _, function: self.timers.add(function))
        self._spy(view, "draw_handler_add", lambda handle, f, *_: self.draws.update({handle: f}))
        self._spy(view, "draw_handler_remove", lambda _, handle, *__: self.draws.pop(handle))
        self._spy(bpy.msgbus, "subscribe_rna", lambda *_: self.subscriptions.append("one"))
        self._spy(bpy.msgbus, "clear_by_owner", lambda *_: self.subscriptions.clear())

    @staticmethod
    def _spy(owner, name, note):
        real = getattr(owner, name)

        def spy(*arguments, **keywords):
            note(result := real(*arguments, **keywords), *arguments)
            return result

        setattr(owner, name, spy)

    def now(self):
        import bpy

        def own(things):
            names = (f"{thing.__module__}.{thing.__name__}" for thing in things)
            return sorted(name for name in names if name.startswith("winded"))

        def family(cls):
            return [cls, *(each for child in cls.__subclasses__() for each in family(child))]

        types = [getattr(bpy.types, name) for name in dir(bpy.types)]
        draws = (getattr(cls, "draw", None) for cls in types)
        classes = set(family(bpy.types.bpy_struct))
        return {
            "handlers": own(h for each in bpy.app.handlers if isinstance(each, list) for h in each),
            "timers": own(filter(bpy.app.timers.is_registered, self.timers)),
            "draws": own(self.draws.values()),
            "subscriptions": list(self.subscriptions),
            "sockets": [
                each.getsockname()
                for each in gc.get_objects()
                if type(each) is socket.socket and each.fileno() >= 0
            ],
            "children": has_children(),
            "threads": threading.active_count() - 1,
            "menus": own(f for draw in draws for f in getattr(draw, "_draw_funcs", ())),
            "properties": [
                f"{cls.__name__}.{described.identifier}"
                for cls in types
                if hasattr(cls, "bl_rna")
                for described in cls.bl_rna.properties
                if described.identifier.startswith("winded")
            ],
            "classes": own(cls for cls in classes if getattr(cls, "is_registered", False)),
        }


def has_children():
    try:
        return os.name == "posix" and bool(os.waitpid(-1, os.WNOHANG))
    except ChildProcessError:
        return False


def use(port):
    """Start the preview, muscles and live input, and leave them running."""
    import bpy

    from winded import api
    from winded.core.progress import finish
    from winded.jobs import live_preview, live_sensors
    from winded.jobs.demo import add_demo_character
    from winded.scene.display import previews
    from winded.scene.live import session

    rig = bpy.data.objects.get("Boxer") or add_demo_character(with_clips=False)
    api.add_muscles(rig)
    rig.winded_display.show_preview = rig.winded_display.show_joints = True
    bpy.app.timers.register(live_preview.tick)  # as happens by itself where there is a window
    while live_preview.tick() and not (previews.of(rig).ghost or previews.of(rig).error):
        pass
    assert previews.of(rig).ghost, previews.of(rig).error
    rig.winded_sensors.port = port
    finish(live_sensors.start(rig))
    assert session.tick(), session.problem()
    bpy.context.scene.frame_set(5)


def main(port):
    import bpy

    import winded

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    traces, found = Traces(), {}
    for ending in ("", " again"):
        winded.register()
        found.setdefault("modules", list(sys.modules))
        use(port)
        found[f"in use{ending}"] = traces.now()
        winded.unregister()
        bpy.context.scene.frame_set(1)
        found[f"disabled{ending}"] = traces.now()
    return found


if __name__ == "__main__":
    import traceback
    from pathlib import Path

    try:
        Path(sys.argv[2]).write_text(json.dumps(main(int(sys.argv[1]))))
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # the bpy module of Blender 4 can crash or hang while it shuts down
