"""Train all three models, on two cores, and score them on the test subjects."""

from __future__ import annotations

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import count, repeat
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from winded.core.fatigue.model.networks import MODELS

from . import compartments, corpus, scores, sequence
from .examples import Example, examples

_VARIANTS = 4  # of each recorded clip, which bounds the time
_GAME_VARIANTS = 6  # times as many, since game clips are few and short, and the hardest
_SEQUENCE_MODELS = {"inverse": (96, 12_000), "forward": (96, 9_000)}  # width, steps
_COMPARTMENT_STEPS = 20_000  # until the residuals stop falling
_NAMES = ("inverse", "forward", "compartments")

# Forked workers read these in place, which spares copying gigabytes to them.
_data: dict[str, tuple[Example, list[Example]]] = {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="the folder that holds cmu, accad and reactidle")
    parser.add_argument("-o", "--output", type=Path, default=MODELS)
    parser.add_argument("--effort", type=float, default=1.0, help="scales the data and the steps")
    parser.add_argument("--only", nargs="+", choices=_NAMES, default=_NAMES, help="these models")
    options = parser.parse_args()
    if not any(options.mocap.glob("cmu/*.tar.xz")):
        parser.error(f"{options.mocap} holds no cmu/subject-*.tar.xz; see models/README.md")

    torch.set_num_threads(1)
    training = _examples(options.mocap, "train", max(round(_VARIANTS * options.effort), 1))
    validation = _examples(options.mocap, "validation", 0)
    for index, name in enumerate(_SEQUENCE_MODELS):
        _data[name] = (
            _joined([pair[index] for pair in training]),
            [pair[index] for pair in validation],
        )
    del training
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        list(pool.map(_train, options.only, repeat(options.effort), repeat(options.output)))
    scores.report(options.mocap, options.output)


def _examples(mocap: Path, split: str, variants: int) -> list[tuple[Example, Example]]:
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        by_take = pool.map(examples, corpus.takes(mocap, split), repeat(variants), count())
        pairs = [pair for take in by_take for pair in take]
        games = pool.submit(corpus.game_takes, mocap.parent / "rigs", split).result()
        by_take = pool.map(examples, games, repeat(variants * _GAME_VARIANTS), count())
        pairs += [pair for take in by_take for pair in take]
    print(f"{split}: {sum(len(pair[0]['target']) for pair in pairs):,} frames", flush=True)
    return pairs


def _joined(clips: list[Example]) -> Example:
    clip_of = np.repeat(np.arange(len(clips)), [len(clip["target"]) for clip in clips])
    return {key: np.concatenate([clip[key] for clip in clips]) for key in clips[0]} | {
        "clip": clip_of
    }


def _train(name: str, effort: float, folder: Path) -> None:
    model = folder / f"{name}.onnx"
    if name == "compartments":
        compartments.train(round(_COMPARTMENT_STEPS * effort), model)
    else:
        width, steps = _SEQUENCE_MODELS[name]
        sequence.train(*_data[name], width, round(steps * effort), model)


if __name__ == "__main__":
    main()
