"""`sensors train` and `sensors recognize`."""

import json

import numpy as np
import pytest
from made_up_moves import MOVES, performed

from winded import cli
from winded.core.sensors import storage
from winded.core.sensors.placement import LIMBS
from winded.core.sensors.reading import accelerations


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    lines = ["file,label,subject"]
    for seed, move in enumerate([*MOVES] * 4):
        rate = 100 if seed == 3 else 50
        accelerations.write(folder / f"{seed}.csv", performed(move, seed, rate), rate)
        lines.append(f"{seed}.csv,{move},{'AB'[seed // 4]}")
    (folder / "index.csv").write_text("\n".join(lines))
    assert sensors("train", folder / "index.csv", "-o", folder / "moves.wrec") == 0
    return folder


def sensors(*arguments):
    return cli.main(["sensors", *map(str, arguments)])


def test_training_leaves_each_subject_out(folder, capsys):
    assert storage.load(folder / "moves.wrec").confusion.tolist() == [[4, 0, 0], [0, 4, 0]]
    lines = [f"{n}.csv,{[*MOVES][(n + n // 4) % 2]},{'AB'[n // 4]}" for n in range(8)]
    (folder / "crossed.csv").write_text("\n".join(lines))  # the two call each move by the other
    assert sensors("train", folder / "crossed.csv", "-o", folder / "crossed.wrec") == 0
    assert "0 of 8 right (0.0%), leaving out one subject" in capsys.readouterr().out


def test_recognizing_goes_on_past_a_failure(folder, tmp_path, capsys):
    np.savetxt(tmp_path / "bare.csv", performed("kick", 20).reshape(-1, 12), delimiter=",")
    given = tmp_path / "missing.csv", tmp_path / "b*.csv"
    assert sensors("recognize", folder / "moves.wrec", *given, "--json") == 1
    missing, bare = json.loads(capsys.readouterr().out)["recordings"]
    assert "does not exist" in missing["error"]
    assert bare["label"] == "kick" and bare["probability"] > 0.5
    (move,) = bare["moves"]
    assert (move["start"], move["end"]) == pytest.approx((1, 4), abs=0.4)


def test_a_file_for_each_limb_is_one_recording(folder, tmp_path, capsys):
    for limb, name in enumerate(LIMBS):
        np.savetxt(tmp_path / f"{name}.txt", performed("wave", 21)[:, limb])
    assert sensors("recognize", folder / "moves.wrec", *tmp_path.iterdir()) == 0
    heading, move = capsys.readouterr().out.splitlines()
    assert ".txt: wave (" in heading and " s  wave (" in move


def test_wrong_calls_and_inputs_write_nothing(folder, tmp_path, capsys):
    index, model = folder / "index.csv", tmp_path / "new.wrec"
    assert sensors("train", index, "-o", folder / "0.csv", "--overwrite") == 2
    assert sensors("train", index, "-o", model, "--rate", 1) == 2
    assert sensors("train", index, "-o", folder / "moves.wrec") == 1
    assert sensors("recognize", index, folder / "0.csv") == 1
    (tmp_path / "index.csv").write_text("file,label\ngone.csv,wave\n")
    assert sensors("train", tmp_path / "index.csv", "-o", model) == 1
    assert "Line 2 of the index" in capsys.readouterr().err and not model.exists()
