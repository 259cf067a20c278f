"""A motion graph of the demo's clips, for characters that have none of their own."""

from __future__ import annotations

from functools import cache

from ..graph.building import build
from ..graph.model import Graph, LibraryClip
from ..motion.recordings import RATE, Recording, pooled_takes
from ..progress import finish
from ..skeleton.humanoid import Humanoid
from .clips import demo_clips


@cache
def demo_graph() -> Graph:
    """Build the graph, once for each run of the program."""
    clips = demo_clips()
    recordings = [
        Recording.of(Humanoid.of(name, clip.skeleton()), clip.poses(), clip.rate, RATE)
        for name, clip in clips.items()
    ]
    entries = [LibraryClip(*named) for named in zip(clips, pooled_takes(recordings), strict=True)]
    return finish(build(entries[0].take.figure, entries))
