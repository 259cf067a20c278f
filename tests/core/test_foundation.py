"""The small mechanisms that every feature leans on."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from winded.core import files, rotation, signals
from winded.core.arrays import X, Y, Z
from winded.core.batch.plan import BakeTask, find_inputs
from winded.core.batch.workers import run_in_workers
from winded.core.errors import WindedError, unknown
from winded.core.fatigue.settings.values import checked_number


def test_a_name_that_starts_with_a_tilde_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(WindedError, match="does not exist"):
        files.readable("~walk.bvh")
    with files.replacing("~walk.bvh") as scratch:
        scratch.write_text("HIERARCHY")
    (found,) = find_inputs(["~walk.bvh"], [".bvh"], tmp_path / "out")
    assert files.readable(found.path).samefile(tmp_path / "~walk.bvh")


def test_a_tilde_alone_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert files.expanded("~/walk.bvh") == tmp_path / "walk.bvh"


def test_a_negative_limit_is_itself_within_the_range():
    assert checked_number("x", -5, -5, 5) == -5
    assert checked_number("x", float(np.float32(-0.1)), -0.1, 0.1) == -0.1
    with pytest.raises(WindedError, match="from -5 to 5"):
        checked_number("x", -5.001, -5, 5)


def test_an_unknown_name_offers_no_empty_choice():
    assert "choose from a, b." in str(unknown("cylinder", "c", "ab"))
    assert "no other" in str(unknown("cylinder", "c", []))


@pytest.mark.parametrize("code", [0, 3])
def test_a_worker_that_takes_no_task_is_not_started_again(code):
    command = [sys.executable, "-c", f"raise SystemExit({code})"]
    with pytest.raises(WindedError, match=f"could not start .exit code {code}"):
        list(run_in_workers([BakeTask("a", []), BakeTask("b", [])], command, 1))


def test_easing_works_on_rising_and_falling_spans():
    values = np.array([0, 1, 2, 3, 4.0])
    assert_allclose(signals.eased(values, (1, 3)), [0, 0, 0.5, 1, 1])
    assert_allclose(signals.eased(values, (3, 1)), [1, 1, 0.5, 0, 0])


def test_runs_are_kept_by_length_and_by_mark():
    is_so = np.array([1, 0, 1, 1, 1, 0, 1, 1], bool)
    assert np.flatnonzero(signals.lasting(is_so, 3)).tolist() == [2, 3, 4]
    assert np.flatnonzero(signals.throughout(is_so, np.arange(8) % 6 == 1)).tolist() == [6, 7]


def test_banded_squares_are_the_normal_equations():
    weights, bands = np.arange(1.0, 5), np.zeros((3, 6))
    signals.add_squares(bands, weights, (1, -2, 1))
    differences = np.diff(np.eye(6), 2, axis=0)
    whole = differences.T * weights @ differences
    assert_allclose(bands, [np.pad(whole.diagonal(-band), (0, band)) for band in range(3)])


def test_an_aimed_frame_swings_and_does_not_twist():
    frame = rotation.aimed(rotation.IDENTITY, Z, 3 * Y)
    assert_allclose(rotation.rotate(frame, np.array([Z, X])), [Y, X], atol=1e-9)
