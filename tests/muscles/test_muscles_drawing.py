"""Which lines show, in what colours, and how they render."""

import bpy
import gpu
import numpy as np
import pytest
from gpu.types import GPUOffScreen
from mathutils import Matrix
from muscle_scenes import colours, curves, lengths, still

from winded import api
from winded.scene.muscles import drawing, overlay
from winded.scene.temporary import silence


@pytest.fixture
def rig(addon, boxer):
    api.add_muscles(boxer)
    return boxer


def read_back(rig, scale):
    """The value behind each line's colour."""
    values = np.linspace(scale.lowest, scale.highest, 1001)
    gaps = np.linalg.norm(colours(rig)[:, None] - scale(values), axis=-1)
    return dict(zip(rig.winded_muscles.lines.keys(), values[gaps.argmin(axis=1)], strict=True))


def test_groups_and_search_choose_the_lines(rig):
    own = rig.winded_muscles
    own.groups["Calf"].is_shown = False
    assert len(curves(rig)) == sum(line.group != "Calf" for line in own.lines) < len(own.lines)
    for search, count in (("SARTORIUS", 2), (".l sartorius, gracilis,", 3), ("soleus", 0)):
        own.search = search
        assert len(curves(rig)) == count


def test_elongation_colours_a_bent_arm(rig):
    for reference, middle in (("standing", 0.0), ("range", 0.5)):
        rig.winded_muscles.reference = reference
        values = read_back(rig, drawing.elongation_scale(reference))
        assert (
            values["Brachialis.L"] < middle - 0.05 < middle + 0.05 < values["Triceps medial head.L"]
        )


def test_effort_follows_gravity_in_a_pose(rig):
    rig.winded_muscles.colour = "effort"
    still(rig)
    upright = read_back(rig, drawing.HOLDING)["Deltoid middle.L"]
    rig.rotation_mode, rig.rotation_euler.x = "XYZ", np.pi
    assert upright > 0.02 + read_back(rig, drawing.HOLDING)["Deltoid middle.L"]


def test_fatigue_builds_up_in_the_lines_that_work(rig, scene):
    rig.winded_muscles.colour = "fatigue"
    rig.winded.fatigue, rig.winded.build_up = 0.1, 20
    assert np.ptp(colours(rig), axis=0).max() == 0
    bpy.ops.winded.analyse_muscles()
    early = read_back(rig, drawing.FATIGUE)
    scene.frame_set(241)
    late = read_back(rig, drawing.FATIGUE)
    assert early["Deltoid anterior.L"] == pytest.approx(0.1, abs=0.01)
    assert late["Deltoid anterior.L"] > 0.15
    assert late["Soleus.L"] > 0.15  # a boxer is on the balls of the feet
    assert min(late.values()) == pytest.approx(0.1, abs=0.01)
    rig.animation_data.action = rig.animation_data.action.copy()
    assert np.ptp(colours(rig), axis=0).max() == 0


def test_the_lines_cost_nothing_while_they_are_off(rig, scene):
    before = np.concatenate(curves(rig))
    rig.winded_muscles.show_overlay = False
    scene.frame_set(40)
    assert np.array_equal(np.concatenate(curves(rig)), before)
    rig.winded_muscles.show_overlay = True
    assert not np.array_equal(np.concatenate(curves(rig)), before)


def test_renders_have_each_frames_lines_and_blur_them(rig, scene, tmp_path):
    rig.children[0].hide_render = True
    own, render = rig.winded_muscles, scene.render
    own.show_overlay, own.search, own.thickness = False, "forearm", 3
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.rotation_euler = (2, -0.3, 1.3), (np.pi / 2, 0, np.pi / 2)
    render.engine, render.film_transparent = "CYCLES", True
    render.resolution_x = render.resolution_y = 64
    scene.cycles.samples, scene.cycles.use_denoising = 8, False

    def cover(path):
        return np.array(bpy.data.images.load(str(path)).pixels)[3::4]

    def single(frame):
        scene.frame_set(frame)
        render.filepath = str(tmp_path / "still.png")
        with silence():
            bpy.ops.render.render(write_still=True)
        return cover(render.filepath)

    punch = 1 + int(np.abs(np.diff(lengths(rig), axis=0)).max(axis=1).argmax())
    scene.frame_start, scene.frame_end, scene.frame_step = punch, punch + 4, 4
    render.filepath = str(tmp_path / "###")
    with silence():
        bpy.ops.render.render(animation=True)
    first, second = (cover(tmp_path / f"{frame:03}.png") for frame in (punch, punch + 4))
    assert np.abs(first - second).sum() > 10
    assert np.array_equal(single(punch + 4), second)
    assert np.array_equal(single(punch), first)
    render.use_motion_blur, render.motion_blur_shutter = True, 2.0
    assert np.count_nonzero(single(punch)) > 1.15 * np.count_nonzero(first)
    own.use_render = False
    assert not single(punch).any()


def test_the_overlay_draws_the_lines_and_their_cylinders(rig):
    if not hasattr(gpu, "init"):
        pytest.skip("this Blender cannot draw without a window")
    gpu.init()
    front = Matrix(((1, 0, 0, 0), (0, 0, 1, -1), (0, 0.1, 0, 0), (0, 0, 0, 1)))

    def picture():
        drawn, screen = (
            drawing.of(rig, bpy.context.evaluated_depsgraph_get()),
            GPUOffScreen(200, 200),
        )
        with screen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
            buffer = gpu.state.active_framebuffer_get()
            buffer.clear(color=(0, 0, 0, 0))
            gpu.matrix.load_identity()
            gpu.matrix.load_projection_matrix(front)
            overlay.draw_rig(rig, drawn)
            return np.array(buffer.read_color(0, 0, 200, 200, 4, 0, "UBYTE").to_list())

    rig.winded_muscles.search = "calf"
    calves = picture()[..., 3]
    assert calves[:60].any()
    assert not calves[70:].any()
    rig.winded_muscles.show_cylinders = True
    assert picture()[110:, :, 1].max() > 100
