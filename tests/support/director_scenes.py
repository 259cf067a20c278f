"""Characters and runs for the director's tests, with no Blender."""

from functools import cache

import numpy as np

from winded.core import rotation
from winded.core.demo.clips import demo_clips
from winded.core.director import units
from winded.core.director.directing import direct
from winded.core.director.instructions import read_instructions
from winded.core.director.scene import Place, Scene
from winded.core.director.unit import Character
from winded.core.graph.building import build
from winded.core.graph.generating import Placement
from winded.core.graph.model import LibraryClip
from winded.core.motion.recordings import RATE, Recording, pooled_takes
from winded.core.progress import finish
from winded.core.skeleton.collision import CollisionProxy
from winded.core.skeleton.humanoid import Humanoid


@cache
def demo_character():
    clips = demo_clips()
    recordings = [
        Recording.of(Humanoid.of(name, clip.skeleton()), clip.poses(), clip.rate, RATE)
        for name, clip in clips.items()
    ]
    takes = dict(zip(clips, pooled_takes(recordings), strict=True))
    figure = takes["Idle"].figure
    graph = finish(build(figure, [LibraryClip(name, take) for name, take in takes.items()]))
    return Character(figure, 30.0, graph, takes)


def run(scene, instructions, character=None, heading=0.0, **options):
    told = read_instructions(instructions, units.registered)
    start = Placement(np.zeros(2), heading)
    return finish(direct(character or demo_character(), scene, start, told, **options))


def step_of(rehearsal, name, kind):
    return next(event.step for event in rehearsal.events if event[:2] == (name, kind))


def at(x, y, z, turn=0.0):
    return Place(np.array([x, y, z], float), rotation.from_rotvec(np.array([0, 0, turn])))


def scene_of(*things):
    return Scene({thing.name: thing for thing in things})


def deepest(rehearsal, without=()):
    """The exact depth to which the limbs penetrate any obstacle's boxes."""
    spheres, depth = CollisionProxy.of(rehearsal.postures).spheres(), 0.0
    for thing in (t for t in rehearsal.scenes[0].values() if t.name not in without):
        for box in thing.surface().reshape(-1, 12, 3, 3):
            # A box's first two triangles are a face, and its fifth has the edge that leaves it.
            edges = np.array([box[0, 1] - box[0, 0], box[0, 2] - box[0, 1], box[4, 1] - box[4, 0]])
            halves = np.linalg.norm(edges, axis=1) / 2
            own = (spheres.centres - box[0, 0] - edges.sum(axis=0) / 2) @ (edges.T / halves / 2)
            gaps = np.linalg.norm(np.maximum(np.abs(own) - halves, 0), axis=-1) - spheres.radii
            depth = max(depth, -gaps.min())
    return depth
