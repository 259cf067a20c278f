"""What planning needs to know about a graph's frames and states."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from .. import rotation, signals
from ..arrays import TINY, Array, norm
from ..motion.root_motion import STRIDE_SECONDS, RootMotion
from ..skeleton.take import Take
from .features import bearing, features
from .model import RATE, Graph
from .states import IDLE, OTHER, is_act, is_gait, is_held, kind

SLOWEST_GAIT = 0.15
"""In metres a second, for a grown person. A state of any other name needs twice that."""

_ODD_BEARING, _GLITCH = 1.0, 0.3
_HARMLESS_JOLT = 20 / RATE**2
_SWAY, _GLANCE = 0.12, 0.4  # m/s of the hips and rad/s of the head, in someone who stands still
_known: WeakKeyDictionary[Take, Survey] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Survey:
    """By frame, unless it says by state. None of it depends on the transitions."""

    travel: RootMotion
    steps: Array
    """To the next frame, as `RootMotion` gives them."""
    turns: Array
    velocity: Array
    """As the figure sees it, and without the surge of each stride."""
    features: Array
    oddness: Array
    """A cost for what is unlike the rest of its state, such as a stoop in a walk, or a glitch."""
    is_still: Array
    """Whether it stands on both feet, and is neither coming to a halt nor setting off."""
    pace: Array
    """By state: the usual velocity."""
    is_travelling: Array
    """By state: whether it can follow a path."""
    is_lasting: Array
    """By state: whether it goes on for as long as it is wanted. The others play through."""

    @classmethod
    def of(cls, graph: Graph) -> Survey:
        if graph.take not in _known:
            _known[graph.take] = cls._measure(graph)
        return _known[graph.take]

    def off_pace(self, speed: Array | float) -> Array:
        """A cost for going at another speed. It is bounded, as every start is from standing."""
        return np.log(np.clip(abs(self.velocity) / np.maximum(speed, TINY), 0.6, 2)) ** 2

    @classmethod
    def _measure(cls, graph: Graph) -> Survey:
        by_variant, travels = [], []
        for variant in graph.variants:
            frames = slice(variant.start, variant.stop)
            take, contacts = graph.take[frames], graph.contacts[frames]
            travels.append(travel := RootMotion.of(take, contacts))
            steps, turns = (np.r_[x, x[-1]] for x in (travel.steps, travel.turns))
            vectors = features(take, travel, contacts)
            velocity = signals.trend(steps, STRIDE_SECONDS * RATE) * RATE
            posture = signals.moving_average(bearing(vectors), round(RATE / 2))
            jolt = np.pad(norm(np.diff(bearing(vectors), 2, axis=0)), 1, mode="edge")
            is_still = _is_still(take, contacts)
            by_variant.append((steps, turns, velocity, vectors, posture, jolt, is_still))
        steps, turns, velocity, vectors, posture, jolt, is_still = map(
            np.concatenate, zip(*by_variant, strict=True)
        )

        oddness, pace = np.zeros(len(steps)), np.zeros(len(graph.states), complex)
        for label in range(len(graph.states)):
            own = graph.labels == label
            pace[label] = np.median(velocity[own].real) + 1j * np.median(velocity[own].imag)
            unusual = norm(posture[own] - np.median(posture[own], axis=0))
            glitch = jolt[own] / (2 * np.percentile(jolt[own], 90) + _HARMLESS_JOLT)
            oddness[own] = _ODD_BEARING * unusual**2 + _GLITCH * np.clip(glitch - 1, 0, 5) ** 2

        slowest = np.array([_slowest(state) for state in graph.states]) * graph.take.figure.size
        is_travelling = abs(pace) > slowest
        is_lasting = is_travelling | [is_held(state) for state in graph.states]
        travel = RootMotion.joined(travels)
        return cls(
            travel,
            steps,
            turns,
            velocity,
            vectors,
            oddness,
            is_still,
            pace,
            is_travelling,
            is_lasting,
        )


def _is_still(take: Take, contacts: Array) -> Array:
    sway = norm(np.gradient(take.root[:, :2], axis=0)) * RATE / take.figure.size
    head = take.world[:, take.figure.roles.get("head", 0)]
    glance = np.pad(rotation.angle(rotation.relative(head[:-1], head[1:])), (0, 1), "edge") * RATE
    is_astir = (sway > _SWAY) | (glance > _GLANCE) | ~contacts.any(axis=2).all(axis=1)
    return ~signals.widened(is_astir, round(RATE / 6))


def _slowest(state: str) -> float:
    """The pace from which it counts as travelling."""
    if is_act(state) or kind(state) in (IDLE, OTHER):
        return np.inf
    return SLOWEST_GAIT if is_gait(state) else 2 * SLOWEST_GAIT
