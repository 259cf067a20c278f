"""Recognition and segmentation, on made-up moves and on recorded ones."""

import io
import json
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import norm as gaussian

from winded import api
from winded.core.errors import WindedError
from winded.core.progress import finish
from winded.core.sensors import features, fused_hmm, pauses, recordings, storage, training
from winded.core.sensors.stream import Stream, moves_in
from winded.jobs.handles import inner
from winded.tools.bench import datasets
from winded.tools.bench import sensors as bench_sensors

RATE = 50
# Each limb's swing in m/s², its pace in Hz, and the axis that it swings along.
MOVES = {
    "walk": ((2, 2, 6, 6), 1.0, 0),
    "run": ((8, 8, 12, 12), 1.6, 0),
    "wave": ((0, 7, 0, 0), 2.2, 1),
    "stand": ((0, 0, 0, 0), 1.0, 0),
}


def perform(move, seconds=4.0, rate=RATE, seed=0, arms=1.0, legs=1.0):
    swing, pace, axis = MOVES[move]
    random = np.random.default_rng(seed)
    phase = 2 * np.pi * pace * random.uniform(0.95, 1.05) * np.arange(round(seconds * rate)) / rate
    samples = random.normal((0, 0, 9.81), 0.05, (len(phase), 4, 3))
    swing = np.multiply(swing, (arms, arms, legs, legs))
    samples[..., axis] += np.outer(np.sin(phase), swing * (1, -1, -1, 1))
    samples[..., 2] += np.outer(np.sin(2 * phase), swing / 3)
    return samples


def routine(*parts, rate=RATE):
    return np.concatenate(
        [perform(move, time, rate, 9 + n) for n, (move, time) in enumerate(parts)]
    )


def train(takes, labels, **options):
    return finish(training.train(takes, labels, rate=RATE, validate=False, **options))


@pytest.fixture(scope="module")
def recognizer():
    return inner(api.train_recognizer([perform(move) for move in MOVES], list(MOVES), rate=RATE))


@pytest.mark.parametrize("rate", [15, 31.7, 50, 400])
def test_one_take_of_each_move_is_enough_at_any_rate(recognizer, rate):
    for move in MOVES:
        take = perform(move, 2.5, rate, seed=1)
        assert recognizer.classify(take, rate) == move
        assert recognizer.probabilities(take, rate)[move] > 0.9


@pytest.mark.parametrize("lost", [0, 1, 2, 3, [0, 1], [0, 2, 3]])
def test_recognition_tolerates_lost_sensors(recognizer, lost):
    for move, blank, time in product(("walk", "run"), (np.nan, 0), (slice(None), slice(60, 150))):
        take = perform(move, seed=2)
        take[time, lost] = blank
        assert recognizer.classify(take) == move


def test_spikes_and_gains_change_nothing(recognizer):
    for move in MOVES:
        take = perform(move, seed=3) * np.array([0.9, 1.1, 1.05, 0.92])[:, None]
        take[20::40, 1] = 150
        assert recognizer.classify(take) == move


def test_training_tolerates_a_missing_sensor():
    takes = [perform("walk"), perform("run")]
    takes[0][:, :2] = takes[1][:, 0] = np.nan
    partial = train(takes, ["walk", "run"])
    assert [partial.classify(perform(move, seed=4)) for move in ("walk", "run")] == ["walk", "run"]


def test_a_move_that_was_never_shown_is_unknown(recognizer):
    crawl = perform("walk", arms=4, legs=0.2)[..., [2, 0, 1]]
    assert recognizer.classify(crawl) == "unknown"
    assert [move.label for move in moves_in(recognizer, crawl, RATE)] == ["unknown"]


def test_white_noise_has_the_texture_that_theory_gives():
    loudness, roughness = features.texture(features.describe(senseless()["noise"][None])[0])
    np.testing.assert_allclose(loudness, 3, rtol=0.2)
    np.testing.assert_allclose(roughness, np.log(2 / np.sqrt(np.pi)), atol=0.1)


def senseless(posture=((0, 0, 9.81),) * 4):
    random, still = np.random.default_rng(0), np.tile(posture, (125, 1, 1))
    shaking = np.sin(1.5 * np.arange(125))[:, None, None] * random.normal(0, 10, (4, 3))
    return {"constant": still, "noise": random.normal(still, 3), "shaking": still + shaking}


def test_a_constant_signal_is_unknown_unless_one_was_shown(recognizer):
    constant = senseless()["constant"]
    assert recognizer.classify(constant) == "unknown"
    assert train([constant, perform("walk")], ["rest", "walk"]).classify(constant) == "rest"


def test_physically_impossible_signals_are_unknown(data):
    takes = datasets.mhad(data / "imu")
    recognizer = bench_sensors.trained(takes[::5])
    for signal in senseless(takes[0].samples[:5].mean(axis=0)).values():
        assert recognizer.classify(signal) == "unknown"


def test_the_confusion_matrix_is_of_held_out_takes_where_it_can_be(recognizer):
    assert not recognizer.cross_validated
    takes = [perform(move, seed=n) for n, move in enumerate(("walk", "walk", "run", "wave"))]
    mixed = api.train_recognizer(takes, ["walk", "walk", "other", "other"], rate=RATE)
    assert mixed.cross_validated
    assert mixed.confusion[0].tolist() == [2, 0, 0]
    assert mixed.confusion[1].sum() == 2 and mixed.confusion[1, 1] == 0


def test_moves_are_segmented_at_pauses_and_decided_early(recognizer):
    parts = ("stand", 0.7), ("walk", 3), ("stand", 0.7), ("walk", 3), ("stand", 3), ("wave", 3)
    moves = moves_in(recognizer, routine(*parts), RATE)
    assert [move.label for move in moves] == ["walk", "walk", "stand", "wave"]
    spans = [(0.7, 3.7), (4.4, 7.4), (7.4, 10.4), (10.4, 13.4)]
    np.testing.assert_allclose([(move.start, move.end) for move in moves], spans, atol=0.2)
    assert all(move.decided - move.start < 1.6 for move in moves)


def test_moves_are_segmented_without_pauses_too(recognizer):
    moves = moves_in(recognizer, routine(("walk", 4), ("run", 5), ("wave", 4)), RATE)
    assert [move.label for move in moves] == ["walk", "run", "wave"]
    np.testing.assert_allclose([move.start for move in moves], [0, 4, 9], atol=0.4)


@pytest.mark.parametrize("rate", [12, 25, 31.7, 200])
def test_a_stream_is_the_same_however_it_arrives(recognizer, rate):
    signal = routine(("walk", 3), ("stand", 1), ("run", 2), rate=rate)
    stream = Stream(recognizer, rate)
    cuts = np.sort(np.random.default_rng(0).integers(len(signal), size=len(signal) // 2))
    news = [move for part in np.split(signal, cuts) for move in stream.push(part)]
    assert stream.guess[0] == "run" and news[-1].end is None
    ended = [(m.label, m.start, m.end) for m in news + stream.flush() if m.end is not None]
    assert ended == [(m.label, m.start, m.end) for m in moves_in(recognizer, signal, rate)]


def test_a_stream_outlives_the_loss_of_every_sensor(recognizer):
    signal = routine(("walk", 3), ("walk", 3), ("run", 3))
    signal[3 * RATE : 6 * RATE] = np.nan
    assert [move.label for move in moves_in(recognizer, signal, RATE)] == ["walk", "run"]


def test_the_prior_settles_what_the_signal_cannot():
    twins = train([perform("wave"), perform("walk"), perform("walk")], ["wave", "a", "b"])
    signal = routine(("wave", 2), ("stand", 1), ("walk", 2))
    for label, row in (("a", [0, 1, 0]), ("b", [0, 0, 1])):
        assert [move.label for move in moves_in(twins, signal, RATE, [row] * 3)] == ["wave", label]
    with pytest.raises(WindedError, match="3 by 3"):
        Stream(twins, RATE, np.ones((2, 2)))


def test_arms_and_legs_weigh_the_variants_separately():
    takes = [perform("walk", arms=size, legs=size) for size in (0.7, 1.5)] + [perform("wave")]
    walker = train(takes, ["walk", "walk", "wave"], variants=["small", "big", "hello"])
    (move,) = moves_in(walker, perform("walk", seed=5, arms=1.5, legs=0.7), RATE)
    assert move.arms["big"] > 0.7 and move.legs["small"] > 0.7
    assert sum(move.arms.values()) == pytest.approx(1) and set(move.legs) == {"small", "big"}


def test_a_twitch_begins_no_move():
    signal = perform("stand", 4, 25)
    signal[50, 0, 0] += 4
    assert not len(pauses.motion_spans(signal))


def test_a_fast_signal_does_not_alias():
    hum = np.sin(2 * np.pi * 50.5 * np.arange(800) / 400)[:, None, None] + np.full((4, 3), 5.0)
    assert abs(recordings.prepared(hum, 400)[1:-1] - 5).max() < 0.05


def test_each_feature_needs_just_the_sensors_that_it_names():
    for lost in np.eye(4, dtype=bool):
        described = features.describe(np.where(lost[:, None], np.nan, perform("run"))[None])
        assert (np.isfinite(described[0]) == features.within(~lost)).all()


def test_the_fused_model_sums_over_every_path_of_states(recognizer):
    model = recognizer.ensemble.fused
    observed = fused_hmm.observe(perform("run", 16 / 25, 25)[None])
    emitted = gaussian.logpdf(
        observed[0, :, None, None], model.means[1], np.sqrt(model.variances[1])
    ).sum(axis=-1)
    led = np.full(2, -np.inf)
    for a, b, c in product(range(fused_hmm.STATES), repeat=3):
        chance = model.starts[1, :, a] * model.steps[1, :, a, b] * model.steps[1, :, b, c]
        led = np.logaddexp(led, np.log(chance) + emitted[range(3), :, (a, b, c)].sum(axis=0))
    activity = np.exp(observed[0, :, 6::7] / 2).sum(axis=0).reshape(2, 2).sum(axis=1)
    expected = np.logaddexp(*(led + np.log(activity / activity.sum()))) / observed[0].size
    assert model.scores(observed, np.ones(4, bool))[0, 1] == pytest.approx(expected, abs=1e-3)


def test_training_is_repeatable_and_a_file_keeps_it(recognizer, tmp_path):
    storage.save(recognizer, tmp_path / "moves.wrec")
    again = finish(training.train([perform(move) for move in MOVES], MOVES, rate=RATE))
    assert storage.pack(again) == (tmp_path / "moves.wrec").read_bytes()
    loaded, signal = api.load_recognizer(tmp_path / "moves.wrec"), routine(("walk", 3), ("run", 3))
    assert loaded.probabilities(signal) == pytest.approx(recognizer.probabilities(signal), 1e-4)
    assert [move.label for move in moves_in(inner(loaded), signal, RATE)] == ["walk", "run"]


def test_labels_may_be_numbers(recognizer):
    read = storage.unpack(storage.pack(replace(recognizer, labels=(1, 2, 3, 4))), "It")
    assert (repr(read), read.classify(perform("run"))) == ("<Recognizer of 1, 2, 3, 4>", 2)


def rewritten(content, name, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream, "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return stream.getvalue()


def test_newer_and_damaged_files_are_refused(recognizer):
    content = storage.pack(recognizer)

    def header(**changes):
        return rewritten(content, "recognizer.json", lambda h: json.dumps(json.loads(h) | changes))

    with pytest.raises(WindedError, match="newer Winded"):
        storage.unpack(header(version=2), "It")
    for damaged in (
        content[: len(content) // 2],
        content[:5000] + b"\xff" * 8 + content[5008:],
        *(header(format="winded-motion-graph"), header(labels=["a"]), header(rate="fast")),
        rewritten(content, "forest.children", lambda old: b"\x07" * len(old)),
        rewritten(content, "scale", lambda old: bytes(len(old))),
    ):
        with pytest.raises(WindedError, match="damaged, or is not a recognizer"):
            storage.unpack(damaged, "It")


@pytest.mark.parametrize(
    ("takes", "labels", "rate", "message"),
    [
        ([], [], RATE, "no recordings"),
        ([perform("walk")], ["a", "b"], RATE, "1 recordings and 2 labels"),
        ([perform("walk")], "a", RATE, "not a list"),
        ([perform("walk")], ["unknown"], RATE, "cannot be a label"),
        ([perform("walk")], ["a"], float("nan"), "samples a second"),
        ([perform("walk")[:, :3]], ["a"], RATE, "Recording 1 has the shape"),
        ([perform("walk") / 9.81], ["a"], RATE, "in m/s²"),
        ([perform("walk") * np.nan], ["a"], RATE, "no signal"),
        (["walk.csv"], ["a"], RATE, "not numbers"),
    ],
)
def test_bad_training_data_is_refused(takes, labels, rate, message):
    with pytest.raises(WindedError, match=message):
        api.train_recognizer(takes, labels, rate=rate)


@pytest.mark.parametrize(("read", "goal"), [(datasets.mhad, 0.87), (datasets.dsads, 0.81)])
def test_an_unseen_recorded_subject_is_recognised(data, read, goal):
    takes = read(data / "imu")
    held = [take for take in takes if take.subject == 2][::2]
    recognizer = bench_sensors.trained([take for take in takes if take.subject != 2][::2])
    scores = bench_sensors.whole_takes(recognizer, held) | bench_sensors.early(recognizer, held)
    right, _, with_one_lost, at_first, delays = scores.values()
    assert np.mean(right) >= goal and np.mean(with_one_lost) >= np.mean(right) - 0.08
    assert np.mean(at_first) >= goal - 0.05 and np.median(delays) <= 1.6
