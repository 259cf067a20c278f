"""Recordings and their index, as people and their apps write them."""

import tarfile
import zipfile

import numpy as np
import pytest

from winded.core import limits
from winded.core.errors import WindedError
from winded.core.sensors.placement import LIMBS, ONE_G, limb_named, limbs_named
from winded.core.sensors.reading import accelerations
from winded.core.sensors.reading.index import read_index, recordings_of

RATE = 50
TIMES = np.arange(100) / RATE
NAMES = [f"{limb}_{axis}" for limb in LIMBS for axis in "xyz"]


def waves(times=TIMES):
    return 2 * np.sin(4 * times[:, None, None] + np.arange(12).reshape(4, 3)) + [0, 0, 9.8]


FLAT = waves().reshape(-1, 12)


def text(header, *columns, mark=",", decimal=".", style="{:.17g}"):
    rows = (mark.join(map(style.format, row)) for row in np.column_stack(columns))
    body = "\n".join(rows).replace("nan", "").replace(".", decimal)
    return (mark.join(header) + "\n" if header else "") + body + "\n"


def phyphox(limb, times=TIMES, **dialect):
    header = ['"Time (s)"', *(f'"Acceleration {axis} (m/s^2)"' for axis in "xyz")]
    values = waves(times)[:, limb]
    columns = times - times[0], values, np.linalg.norm(values, axis=1)
    return text([*header, '"Absolute acceleration (m/s^2)"'], *columns, style="{:.9E}", **dialect)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def save(tmp_path):
    def saved(content, name="take.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return saved


def test_limbs_are_guessed_from_names():
    names = ["LeftWrist", "wrist_r", "take3-L-ankle", "RIGHTFOOT", "lw", "RL acc", "forearm.L"]
    assert list(map(limb_named, names)) == [0, 1, 2, 3, 0, 3, 0]
    assert {limb_named(name) for name in ("left", "alarm", "left_arm_right", "label")} == {None}
    assert limbs_named(["kick_left_wrist_right", "kick_left_ankle_left"]) == [1, 2]


PLAIN = {
    "bare": text([], FLAT),
    "bare in g": text([], FLAT / ONE_G, mark=" "),
    "time first": text([], TIMES, FLAT, mark=";", decimal=","),
    "time last": text([], FLAT, 1.3e9 + TIMES, mark="\t"),
    "counter and time": text([], np.arange(100), 1000 * TIMES, FLAT),
    "counter": text(["t", *NAMES], np.arange(100), FLAT),
    "pandas": text(["", *map(str, range(12))], np.arange(100), FLAT),
    "nameless": text(["frame", *(f"ch{i}" for i in range(12))], np.arange(100), FLAT),
    "numbered": text([f"a{axis}{i}" for i in range(4) for axis in "xyz"], FLAT),
    "repeated titles": text(["ms", *"xyz" * 4], 1000 * TIMES, FLAT),
    "reversed": text([*NAMES[::-1], "Timestamp"], FLAT[:, ::-1], 1.7e12 + 1e3 * TIMES),
    "microseconds": text(["time", *NAMES], 1e6 * TIMES, FLAT),
    "nanoseconds": text(["time", *NAMES], 1.7e18 + 1e9 * TIMES, FLAT),
    "milli-g": text([f"{name} [mg]" for name in NAMES], 1000 * FLAT / ONE_G),
    "row of units": text(["time", *NAMES], TIMES / 60, FLAT / ONE_G).replace(
        "\n", "\nmin" + ",g" * 12 + "\n", 1
    ),
    "gyroscopes by unit": text(["time", *"xyz" * 5], TIMES, FLAT[:, :3], FLAT).replace(
        "\n", "\ns" + ",deg/s" * 3 + ",m/s^2" * 12 + "\n", 1
    ),
    "summaries": text(["time", *NAMES], TIMES, FLAT)
    + f"Mean,{text([], [FLAT.mean(0)], style='{:.2f}')}Std,{text([], [FLAT.std(0)])}",
    "a performer called Max": text(["time", *NAMES], TIMES, FLAT).replace("\n", ",Max\n"),
    "gyroscopes": text([*(f"gyro_{name}" for name in NAMES), *NAMES], 0 * FLAT, FLAT),
    "initials": text([f"{s}{axis}" for s in ("LA", "RA", "LL", "RL") for axis in "xyz"], FLAT),
    "newest first": text(["time", *NAMES], TIMES[::-1], FLAT[::-1]),
    "rows twice": text(["time", *NAMES], TIMES.repeat(2), FLAT.repeat(2, axis=0)),
    "rounded times": text(["time", *NAMES], np.floor(TIMES * 10 + 1e-6) / 10, FLAT),
    "dates": f"date,{','.join(NAMES)}\n"
    + "".join(
        f"2025-03-01T12:00:{t:06.3f}Z,{text([], [row])}" for t, row in zip(TIMES, FLAT, strict=True)
    ),
    "a row a sensor": "sensor,time,x,y,z\n"
    + "".join(
        f"{LIMBS[limb]},{text([], [t], [sample[limb]])}"
        for t, sample in zip(TIMES, waves(), strict=True)
        for limb in (3, 1, 0, 2)
    ),
}


@pytest.mark.parametrize("kind", PLAIN)
def test_plain_tables_are_read(save, kind):
    is_timed = "time" in PLAIN[kind][:30] or "time" in kind or kind in ("reversed", "dates")
    recording, rate, warnings = accelerations.read(save(PLAIN[kind]), 7 if is_timed else RATE)
    assert (rate, warnings) == (RATE, [])
    assert recording == pytest.approx(waves(), abs=1e-4)


def test_what_is_written_is_read_with_its_losses(tmp_path):
    recording = waves()
    recording[:, 3] = recording[20:70, 0] = np.nan
    accelerations.write(tmp_path / "a.csv", recording, 29.97)
    again, rate, (warning,) = accelerations.read(tmp_path / "a.csv")
    assert again == pytest.approx(recording, abs=1e-3, nan_ok=True)
    assert rate == pytest.approx(29.97, 1e-5)
    assert "left arm for 50% of the time, the right leg." in warning


@pytest.mark.parametrize("limb", range(4))
@pytest.mark.parametrize("header", [[], ["time", *NAMES]])
@pytest.mark.parametrize("filling", [np.nan, 0])
def test_an_empty_sensor_is_lost(save, limb, header, filling):
    recording = waves()
    recording[:, limb] = filling
    read, _, _ = accelerations.read(save(text(header, TIMES, recording.reshape(-1, 12))))
    recording[:, limb] = np.nan
    assert read == pytest.approx(recording, nan_ok=True)


@pytest.mark.parametrize("with_time", [True, False])
def test_sensors_that_start_late_cost_neither_rows_nor_the_header(save, with_time):
    recording = waves()
    recording[:30, 1:] = recording[:3] = np.nan
    columns = [TIMES] * with_time + [recording.reshape(-1, 12)[:, ::-1]]
    content = text(["time"] * with_time + NAMES[::-1], *columns, style="{:F}")
    read, _, _ = accelerations.read(save(content), RATE)
    assert read[30:] == pytest.approx(recording[30:], abs=1e-5)
    assert read[3:, 0] == pytest.approx(recording[3:, 0], abs=1e-5)


def test_sensors_may_take_turns_in_the_rows(save):
    times = np.arange(400) / 200
    values = np.where(np.eye(4)[np.arange(400) % 4, :, None], waves(times), np.nan)
    read, rate, _ = accelerations.read(save(text(["time", *NAMES], times, values.reshape(-1, 12))))
    assert rate == RATE and read[1:100] == pytest.approx(waves()[1:], abs=0.01)


def test_uneven_times_are_resampled_and_only_short_gaps_filled(save):
    times = np.arange(300) / RATE + np.r_[0, np.random.default_rng(0).uniform(-0.008, 0.008, 299)]
    times = np.delete(times, [*range(50, 53), *range(150, 200)])
    recording, rate, _ = accelerations.read(save(text([], times, waves(times).reshape(-1, 12))))
    expected = waves(np.arange(len(recording)) / rate)
    lost = np.isnan(recording[:, 0, 0])
    assert rate == RATE and lost[151:199].all() and lost.sum() <= 52
    assert recording[~lost] == pytest.approx(expected[~lost], abs=0.1)


@pytest.mark.parametrize(("mark", "decimal"), [",.", "\t.", ";.", "\t,", ";,"])
def test_phyphox_exports_are_read_in_every_dialect(save, tmp_path, mark, decimal):
    for limb, name in enumerate(["LeftWrist", "right wrist", "ankle_L"]):
        save(phyphox(limb, mark=mark, decimal=decimal), f"take/{name}.csv")
    members = {"Raw Data.csv": phyphox(3, mark=mark, decimal=decimal), "meta/device.csv": "a,b"}
    zipped(tmp_path / "take/right_ankle 2025-01-01.zip", members)
    for given in (tmp_path / "take", sorted((tmp_path / "take").iterdir())):
        recording, rate, warnings = accelerations.read(given)
        assert (rate, warnings) == (RATE, []) and recording == pytest.approx(waves())


def test_phones_are_aligned_by_when_they_started(tmp_path):
    members = {}
    for limb, late in [(0, 0), (2, 40)]:
        members[f"take/{LIMBS[limb]}/Raw Data.csv"] = phyphox(limb, TIMES[late:])
        members[f"take/{LIMBS[limb]}/meta/time.csv"] = (
            f'"event","experiment time","system time"\n"START",0.0E0,{1.7e9 + late / RATE}\n'
        )
    recording, _, _ = accelerations.read(zipped(tmp_path / "take.zip", members))
    assert recording[40:, ::2] == pytest.approx(waves()[40:, ::2], abs=1e-4)
    assert np.isnan(recording[:20, 2]).all()


def test_files_on_different_clocks_start_together(save):
    paths = [save(text([], TIMES + 500 * i, waves()[:, i]), f"{i}.csv") for i in range(4)]
    recording, _, (warning,) = accelerations.read(paths)
    assert recording == pytest.approx(waves()) and "clocks" in warning


@pytest.mark.parametrize(
    ("platform", "standard", "sign"), [("ios", "false", -1), ("ios", "true", 1), ("android", "", 1)]
)
def test_sensor_logger_exports_are_read(tmp_path, platform, standard, sign):
    gravity = np.tile([1.0, 2.0, 9.5], (100, 1))
    clocks = np.full(100, 1.76639e18), TIMES - 0.1  # a spreadsheet has rounded the first
    members = {
        "Metadata.csv": f"version,platform,standardisation\n3,{platform},{standard}",
        "Gravity.csv": text(["time", "seconds_elapsed", *"zyx"], *clocks, sign * gravity[:, ::-1]),
        "Accelerometer.csv": text(
            ["time", "seconds_elapsed", *"yzx"],
            *clocks,
            sign * (waves()[:, 1] - gravity)[:, [1, 2, 0]],
        ),
        "TotalAcceleration.csv": "",
    }
    recording, _, _ = accelerations.read(zipped(tmp_path / "right_wrist.zip", members))
    assert recording[:, 1] == pytest.approx(waves()[:, 1])
    del members["Gravity.csv"]
    assert "Gravity is missing" in accelerations.read(zipped(tmp_path / "lw.zip", members))[2][0]


def test_missing_gravity_is_reported_and_not_taken_for_g(save):
    walking = np.sin(12 * TIMES[:, None] + np.arange(12))
    recording, _, (warning,) = accelerations.read(save(text([], TIMES, walking)))
    assert "Gravity is missing" in warning and recording.reshape(-1, 12) == pytest.approx(walking)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text([], FLAT), "no times"),
        (text(["time (frames)", *NAMES], 2 * np.arange(100), FLAT), "no times"),
        ("t,x,y,z\ns,volts,volts,volts\n" + text([], TIMES, FLAT[:, :3]), "volts.* unit"),
        ("t,x,y,z\ns,g,g,mg\n" + text([], TIMES, FLAT[:, :3]), "unit does not fit"),
        ("t,x,y,z\ndays,g,g,g\n" + text([], TIMES, FLAT[:, :3]), "days.* unit"),
        (text([], TIMES, FLAT[:, :7]), "columns of readings"),
        (text([], TIMES, FLAT * 1670), "neither g nor"),
        (text([], TIMES[:1], FLAT[:1]), "columns of readings|only one"),
        (text(["time", *NAMES], np.r_[TIMES[:80], TIMES[:20]], FLAT), "backwards at line 82"),
        (text(["time (s)", *NAMES], np.r_[TIMES[:99], 1e9], FLAT), "limit"),
        (text(["time", *NAMES[:11]], TIMES, FLAT[:, :11]), "lack z"),
        (text(["time", "gyro x", "gyro y", "gyro z"], TIMES, FLAT[:, :3]), "no acceleration"),
        (text(["time", *NAMES[:3] * 2], TIMES, FLAT[:, :6]), "not one for each limb"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tables_are_explained(save, content, cause):
    with pytest.raises(WindedError, match=cause):
        accelerations.read(save(content))


def test_bad_zips_are_refused(save, tmp_path, monkeypatch):
    with pytest.raises(WindedError, match="damaged"):
        accelerations.read(save("not a zip", "a.zip"))
    with pytest.raises(WindedError, match="no recording"):
        accelerations.read(zipped(tmp_path / "b.zip", {"a.png": "x"}))
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 2**16)
    with pytest.raises(WindedError, match="unpacks to"):
        accelerations.read(zipped(tmp_path / "c.zip", {"Raw Data.csv": "0" * 2**20}))


def test_real_app_exports_are_read(data):
    logs = data / "phone/sensorlogger"
    android = accelerations.read(logs / "android")[0][:, 0]
    total = np.loadtxt(logs / "android/TotalAcceleration.csv", delimiter=",", skiprows=1)
    assert android.mean(axis=0) == pytest.approx(total[total[:, 1] < 10.1, :1:-1].mean(0), abs=0.1)
    assert accelerations.read(logs / "ios/Accelerometer.csv")[0][0, 0] == pytest.approx(
        [0.199, 6.903, 5.811], abs=1e-3
    )
    _, rate, warnings = accelerations.read(data / "phone/phyphox/kwh_data.csv")
    assert rate == 100 and any("Gravity is missing" in warning for warning in warnings)


def test_an_arm_whose_swing_cancels_gravity_is_still_in_g(data, tmp_path):
    with tarfile.open(data / "imu/mhad/s01.tar.xz") as archive:
        for sensor in "1256":
            name = f"acc_h0{sensor}_s01_a06_r02.txt"
            (tmp_path / name).write_bytes(archive.extractfile(f"Shimmer0{sensor}/{name}").read())
    recording, rate, warnings = accelerations.read(sorted(tmp_path.iterdir()))
    assert 30 <= rate <= 36 and not warnings
    assert np.linalg.norm(recording, axis=2).mean(axis=0) == pytest.approx([10] * 4, abs=4)


@pytest.mark.parametrize(
    "index",
    [
        "takes/a 1.csv,left jab\n",
        "left jab\ttakes\\a 1.csv\n",
        "My takes\n\nClass;Notes;File Name\nleft jab;fast, low;takes/a 1.csv\n",
        "# file,label\nid,label_id,recording,label\n1,0,takes/a 1.csv,left jab\n",
        "file,label,start\n-,-,-\ntakes/a 1.csv,left jab,0\n",
        "file,label\ntakes/a 1.csv,left jab\nTotal,1\n",
        "Takes, May\nlabel;file\nleft jab;takes/a 1.csv\nTotal;1\n",
        'path label\n"takes/a 1.csv" "left jab"\n',
    ],
)
def test_indexes_are_read_as_people_write_them(save, tmp_path, index):
    (entry,) = read_index(save(index, "index.csv"))
    assert (entry.paths, entry.label) == ((tmp_path / "takes/a 1.csv",), "left jab")


def test_a_label_is_one_move_however_it_is_typed(save):
    entries = read_index(save("file,label\na.csv,Jab\nb.csv,jab.\nc.csv,ｊａｂ\nd.csv,jab 2\n"))
    assert [entry.label for entry in entries] == ["Jab", "Jab", "Jab", "jab 2"]


def test_a_move_may_be_called_total(save):
    entries = read_index(save("file,label\na.csv,jab\nb.csv,Total\n"))
    assert [entry.label for entry in entries] == ["jab", "Total"]


@pytest.mark.parametrize("header", ["file,label,start,end\n,,ms,s", "file,label,start_ms,end (s)"])
def test_the_units_of_an_index_are_honoured(save, header):
    (entry,) = read_index(save(f"{header}\na.csv,jab,500,2\n"))
    assert (entry.start, entry.end) == (0.5, 2)


def test_accents_are_the_same_composed_or_not(save):
    forms = "fouett\u00e9", "fouette\u0301"
    takes = [save("1", f"{form}{i}/{form}.csv") for i, form in enumerate(forms)]
    rows = [f"{form}{i}/{form}.csv,{form}" for i in range(2) for form in forms]
    entries = read_index(save("\n".join(rows)))
    assert {entry.label for entry in entries} == {forms[0]}
    assert all(entry.paths[0].samefile(takes[i // 2]) for i, entry in enumerate(entries))


def test_an_index_may_give_a_file_for_each_limb_and_time_ranges(save):
    for limb in (0, 3):
        save(text([], waves()[:, limb]), f"{limb}.txt")
    header = "move;right ankle;left wrist;Subject ID;Rate (Hz);start_s;end_s\n"
    entries = read_index(save(f"{header}jab;3.txt;0.txt;Ann;50;0,5;1\njab;3.txt;;Bo;50;3;4"))
    stretches = recordings_of(entries)
    assert next(stretches)[0][:, ::3] == pytest.approx(waves()[25:50, ::3])
    assert [entry.subject for entry in entries] == ["ann", "bo"]
    with pytest.raises(WindedError, match=r"Line 3 .* lasts 2\.0 s"):
        next(stretches)


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        ("file,label\n", "no recordings"),
        ("file,label\na.csv,\n", "Line 2 .* lacks"),
        ("file,label,start\n,,frames\na.csv,jab,3\n", "frames.* unit"),
        ("file,label,rate\na.csv,jab,fast\n", "'fast' as its rate"),
        ('file,label,start\na.csv,"left\njab",2\n', "quote open"),
        (PLAIN["bare"], "not clear"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_indexes_are_explained(save, index, cause):
    with pytest.raises(WindedError, match=cause):
        read_index(save(index))
