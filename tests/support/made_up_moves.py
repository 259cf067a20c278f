"""Synthetic accelerometer recordings of two moves."""

import numpy as np

MOVES = {"wave": 0, "kick": 3}


def performed(move, seed, rate=50):
    """Three seconds of one limb swinging, between two of rest."""
    times = np.arange(5 * rate) / rate
    recording = np.random.default_rng(seed).normal([0, 0, 9.8], 0.05, (len(times), 4, 3))
    swing = (8 + seed % 3) * np.sin(3 * np.pi * times) * (abs(times - 2.5) < 1.5)
    recording[:, MOVES[move], 1] += swing
    return recording
