"""Seeing why: times to exhaustion, a result's history, its readouts and its files."""

import json

import bpy
import numpy as np
import pytest
from scenes import contents, gap, hands, joints, playing

import winded
from winded import api, cli
from winded.core.fatigue.model import compartments, endurance
from winded.core.progress import finish
from winded.scene.display import histories
from winded.scene.display.joints import joint_places

RATE = 30.0


@pytest.mark.parametrize(("load", "floor"), [(0.5, 0.0), (0.2, 0.0), (0.3, 0.4)])
def test_a_steady_load_has_the_textbook_endurance(load, floor):
    fatigue, recovery, _ = compartments.RATES["elbow"]
    expected = -np.log(1 - recovery * (1 - floor - load) / (fatigue * load)) / recovery
    found = endurance.time_to_exhaustion(
        np.full((45, 1), load), RATE, ["elbow"], floor, np.array([floor])
    )
    assert found == pytest.approx([expected], rel=0.003)


def test_endurance_is_infinite_in_light_work_and_zero_in_overload():
    effort = np.tile([0.0, 0.04, 0.08, 0.8], (30, 1))
    found = endurance.time_to_exhaustion(effort, RATE, ["elbow"] * 4, 0.0, np.full(4, 0.3))
    assert found.tolist() == [np.inf, np.inf, np.inf, 0]
    assert list(map(endurance.in_words, (np.inf, 42.2, 600, 9000))) == [
        *("never", "42 s", "10 min", "2.5 h")
    ]


def test_work_and_rest_agree_with_the_simulation():
    lap = np.repeat([[0.5, 0.6], [0.2, 0.0], [0.3, 0.4]], [60, 15, 45], axis=0)
    regions, floor, effort = ["shoulder", "knee"], 0.2, np.tile(lap, (40, 1))
    simulating = compartments.shares(
        effort, RATE, np.full(len(effort), floor), 0, 1, regions=regions
    )
    simulated = (effort > 1 - finish(simulating)[1]).argmax(axis=0) / RATE
    assert simulated.min() > 30
    found = endurance.time_to_exhaustion(lap, RATE, regions, floor, np.full(2, floor))
    assert found == pytest.approx(simulated, abs=len(lap) / RATE)


def test_a_result_reports_the_fatigue_of_each_joint(boxer):
    result = api.bake_fatigue(boxer, fatigue=0.2, lambdas={"neck": 0}, quality="draft")
    assert result.capacity.shape == result.load.shape == (len(result.times), len(result.joints))
    assert result.times[-1] == pytest.approx(np.ptp(playing(boxer).span()) / 30, abs=0.04)
    first = dict(zip(result.joints, result.capacity[0], strict=True))
    assert (first["neck"], first["elbow.L"]) == pytest.approx((1, 0.8), abs=0.005)
    later = api.bake_fatigue(boxer, fatigue=0.2, prior_seconds=40, quality="draft")
    left = [each.time_to_exhaustion["shoulder.L"] for each in (result, later)]
    assert left[0] - left[1] == pytest.approx(40, abs=9)  # within a lap
    assert result.time_to_exhaustion["wrist.R"] == np.inf


def test_a_result_keeps_its_history_in_the_file(addon, boxer, tmp_path):
    result = api.bake_fatigue(boxer, build_up=10, quality="draft")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    rig = bpy.data.objects["Boxer"]
    kept = histories.read(rig)
    assert kept.capacity_at(101) == pytest.approx(result.capacity[100], abs=0.003)
    assert kept.time_to_exhaustion.tolist() == list(result.time_to_exhaustion.values())
    knee = joints(rig, ["shin.R"], [30])[0, 0]
    bpy.context.scene.frame_set(30)
    assert joint_places(rig, kept.bones)[result.joints.index("knee.R")] == pytest.approx(
        knee, abs=1e-5
    )

    action = playing(rig).action
    stored = json.loads(action["winded_history"])
    for damage in ({"version": 2}, {"shares": "AAAA"}, {"rows": []}, {"bones": 3}):
        action["winded_history"] = json.dumps(stored | damage)
        assert histories.read(rig) is None


def driven_sweat(rig):
    skin = next(child for child in rig.children if child.type == "MESH")
    skin.shape_key_add()
    driver = skin.shape_key_add(name="Sweat").driver_add("value").driver
    driver.type = "AVERAGE"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = rig, '["winded_fatigue_shoulder.L"]'

    def at(frame):
        bpy.context.scene.frame_set(frame)
        return skin.data.shape_keys.key_blocks["Sweat"].value

    return at


@pytest.mark.parametrize("output", ["action", "layer"])
def test_readouts_drive_a_shape_key_without_winded(addon, boxer, output):
    source = playing(boxer).action
    before = contents(source)
    result = api.bake_fatigue(boxer, build_up=10, readouts="joints", output=output, quality="draft")
    sweat, shoulder = driven_sweat(boxer), result.fatigue[:, result.joints.index("shoulder.L")]
    assert sweat(200) > 0.4
    bpy.ops.winded.switch_result(tired=False)
    assert sweat(199) == 0
    bpy.ops.winded.switch_result(tired=True)
    winded.unregister()
    assert [sweat(1), sweat(201)] == pytest.approx(shoulder[[0, 200]], abs=0.003)
    assert boxer["winded_fatigue"] == pytest.approx(result.fatigue[200].mean(), abs=0.003)
    assert contents(source) == before


def test_readouts_are_made_only_when_asked_for(boxer):
    for readouts, count in (("none", 0), ("body", 3), ("joints", 17)):
        api.bake_fatigue(boxer, readouts=readouts, quality="draft")
        assert sum(c.data_path.startswith('["') for c in playing(boxer).curves) == count
    breath = next(c for c in playing(boxer).curves if "breath" in c.data_path)
    assert np.ptp([breath.evaluate(frame) for frame in range(90)]) > 0.95


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_readouts_do_not_harm_an_export(boxer, tmp_path, suffix):
    api.bake_fatigue(boxer, quality="draft")
    api.export_motion(boxer, tmp_path / f"plain{suffix}")
    api.bake_fatigue(boxer, readouts="joints", quality="draft")
    driven_sweat(boxer)
    api.export_motion(boxer, tmp_path / f"driven{suffix}")
    assert gap(*(hands(api.import_motion(file)) for file in tmp_path.glob(f"*{suffix}"))) < 1e-5


def test_the_panel_exports_what_the_result_has(addon, boxer, tmp_path):
    result = api.bake_fatigue(boxer, fatigue=0.6, quality="draft")
    (own,) = result.export(tmp_path / "script.csv")
    actions = bpy.data.actions.keys()
    bpy.ops.winded.export_analysis(path=str(tmp_path / "panel.csv"))
    assert (tmp_path / "panel.csv").read_text() == own.read_text()
    assert bpy.data.actions.keys() == actions
    assert ">Wrist R: never<" in result.export(tmp_path / "a.svg")[0].read_text("utf-8")
    with pytest.raises(api.WindedError, match=r"\.csv, \.mot, \.sto, \.png, \.svg"):
        result.export(tmp_path / "a.txt")
    bpy.ops.winded.switch_result(tired=False)
    bpy.ops.winded.show_curves()
    assert bpy.data.images["Boxer Fatigue"].size[0] > 0


def test_the_command_writes_an_analysis_and_spares_other_files(boxer, tmp_path):
    api.export_motion(boxer, tmp_path / "in.bvh")
    (tmp_path / "b_analysis.csv").write_text("mine")
    call = ["bake", str(tmp_path / "in.bvh"), "--quality", "draft", "--analysis", "CSV", "-o"]
    assert [cli.main([*call, str(tmp_path / name)]) for name in ("a.bvh", "b.bvh")] == [0, 1]
    assert (tmp_path / "a_analysis.csv").read_text().startswith("frame,time,")
    assert (tmp_path / "b_analysis.csv").read_text() == "mine"
