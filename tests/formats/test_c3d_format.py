"""Reading C3D files: labels, frames, force plates and damage."""

import struct

import ezc3d
import numpy as np
import pytest
from synthetic_markers import joint_error, walker, write_c3d

from winded.core.errors import WindedError
from winded.core.formats.c3d import read_points
from winded.core.formats.c3d_layout import read_layout
from winded.core.formats.c3d_plates import read_plates
from winded.core.formats.c3d_trial import read_trial

MARKERS, JOINTS = walker(20)
# 600 N up and 50 N along X, at (100, -50) mm in the plate's axes, with sensors 40 mm down.
FORCE, MOMENT = [50, 0, -600], [30_000, 58_000, 2_500]
PLATES = {
    1: ([0, 0, 0], [*FORCE, 100, -50, 0]),
    2: ([0, 0, -40], FORCE + MOMENT),
    3: ([100, 200, -40], [18.75, 31.25, 0, 0, -257.5, 32.5, -42.5, -332.5]),
    4: ([0, 0, 40], np.roll(FORCE + MOMENT, -1) / 2),
}


@pytest.fixture
def file(tmp_path):
    return write_c3d(tmp_path / "a.c3d", MARKERS, plate=(2, *PLATES[2]))


def patch(file, at, data):
    content = bytearray(file.read_bytes())
    content[at : at + len(data)] = data
    file.write_bytes(content)


def test_labels_go_on_past_255_points(tmp_path):
    crowd = {f"*{n}": MARKERS["C7"] + n for n in range(300)} | MARKERS
    assert joint_error(read_trial(write_c3d(tmp_path / "a.c3d", crowd)), JOINTS) < 0.02


@pytest.mark.parametrize("kind", ["ANGLES", "FORCES", "MOMENTS"])
def test_points_that_are_not_markers_are_left_out(tmp_path, kind):
    markers = {k: v for k, v in MARKERS.items() if k != "LKNE"} | {"LKnee": MARKERS["C7"] / 50}
    file = write_c3d(tmp_path / "a.c3d", markers, point={kind: "LKnee"})
    assert "shin.L" not in read_trial(file).clip.names


def test_a_negative_residual_is_a_gap(file):
    layout = read_layout(file)
    patch(file, layout.start + 12, struct.pack("<f", -1))
    assert np.isnan(read_points(layout, [0])[:2, 0, 0]).tolist() == [True, False]


@pytest.mark.parametrize("has_count", [False, True])
def test_more_than_65535_frames_are_all_read(tmp_path, has_count):
    count = {"LONG_FRAMES": 70_000.0} if has_count else {}
    file = write_c3d(tmp_path / "a.c3d", {"C7": MARKERS["C7"]}, point=count)
    frames = np.arange(1, 70_001)[:, None] * [1, 1, 1, 0]
    patch(file, read_layout(file).start, frames.astype("<f4").tobytes())
    patch(file, 8, struct.pack("<H", 70_000 % 2**16 if has_count else 0xFFFF))
    assert np.array_equal(read_points(read_layout(file), [0])[:, 0], frames[:, :3])


def test_frames_beyond_those_declared_are_reported(file):
    patch(file, 8, struct.pack("<H", 10))
    assert "only the 10" in read_trial(file).clip.warnings[0]


def test_ezc3d_sees_no_accented_path_and_no_foreign_text(tmp_path, monkeypatch):
    file = write_c3d(tmp_path / "a.c3d", {f"Zo#:{k}": v for k, v in MARKERS.items()})
    accented = tmp_path / "Müller é.c3d"
    accented.write_bytes(file.read_bytes().replace(b"Zo#:", b"Zo\xeb:"))
    opened, native = [], ezc3d.c3d.__init__
    monkeypatch.setattr(ezc3d.c3d, "__init__", lambda c, p: opened.append(p) or native(c, p))
    assert joint_error(read_trial(accented), JOINTS) < 0.02
    assert read_layout(accented).marker_labels()[0] == "Zoë:C7"
    assert opened and all(path.isascii() for path in opened)


@pytest.mark.parametrize("kind", PLATES)
def test_each_type_of_plate_gives_the_same_load(tmp_path, kind):
    file = write_c3d(tmp_path / "a.c3d", MARKERS, plate=(kind, *PLATES[kind]))
    (plate,) = read_trial(file).plates
    assert (plate.rate, len(plate.force)) == (200, 40)
    assert np.allclose(plate.force, [50, 0, 600])
    assert np.allclose(plate.centre_of_pressure(), [1.1, 2.05, 0])
    assert np.allclose(plate.moment, np.cross([0.1, 0.05, 0], [50, 0, 600]))


def test_a_plate_that_cannot_be_read_costs_only_itself(tmp_path):
    trial = read_trial(write_c3d(tmp_path / "a.c3d", MARKERS, plate=(6, *PLATES[2])))
    assert not trial.plates
    assert "type 6" in trial.clip.warnings[0]


@pytest.mark.parametrize("name", ["Gait", "Eb015pi", "sub_labels", "Qualisys", "walking2"])
def test_points_and_plates_match_a_direct_reading(data, name):
    layout = read_layout(data / "c3d" / f"{name}.c3d")
    direct = ezc3d.c3d(str(layout.file), extract_forceplat_data=True)["data"]
    points = read_points(layout, range(layout.points))
    assert np.allclose(np.nan_to_num(points), np.nan_to_num(direct["points"][:3].T))
    for plate, theirs in zip(read_plates(layout, 0.001)[0], direct["platform"], strict=True):
        assert np.allclose(plate.force, theirs["force"].T, atol=0.01)
        assert np.allclose(plate.moment, theirs["moment"].T / 1000, atol=0.01)


@pytest.mark.parametrize(
    ("at", "data", "message"),
    [
        (0, b"HIERARCHY", "not a C3D file"),
        (515, b"\x56", "MIPS"),
        (2, b"\xff\xff", "65,535"),
        (8, b"\x00\xf0", "holds 20 of its 61,440 frames"),
    ],
)
def test_a_damaged_header_is_named(file, at, data, message):
    patch(file, at, data)
    with pytest.raises(WindedError, match=message):
        read_trial(file)


def test_no_cut_off_file_is_read_in_part(file):
    content, layout = file.read_bytes(), read_layout(file)
    end = layout.start + layout.frames * 4 * (4 * layout.points + 12)
    for size in [*range(2, end, 97), end - 1]:
        file.write_bytes(content[:size])
        with pytest.raises(WindedError, match="cut off"):
            read_trial(file)
