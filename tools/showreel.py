"""Make the README's animation: a walk, a fight and the end of the chase. It needs ffmpeg."""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from bpy.types import Action, Object

from winded import api
from winded.core.demo import chase
from winded.core.progress import finish
from winded.jobs.film import FilmSide, render_sides
from winded.scene.actions import keys
from winded.scene.actions.sources import Source, scene_rate
from winded.scene.actions.tracks import Track, bone_in, find_action
from winded.scene.io.importing import open_empty_file
from winded.scene.rigs import read_humanoid

PICTURE = Path(__file__).parents[1] / "docs/images/showreel.gif"
_RATE = 50 / 3  # a GIF counts in hundredths of a second
_GAITS = ["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"]
_FITTED = "scale=480:-2,pad=480:336:0:336-ih:0xf5f4f2,setsar=1"
_PALETTE = "split[a][b];[a]palettegen=24[p];[b][p]paletteuse=dither=none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recorded data")
    data = parser.parse_args().data
    open_empty_file()
    rig = api.import_motion(data / "rigs/AnimationLibrary_Godot_Standard.gltf")
    with TemporaryDirectory() as folder:
        films = [Path(folder, f"{name}.mp4") for name in ("walk", "boxing", "chase")]
        for film, start, seconds in zip(films, (0.1, 6.0), (2.6, 4.5), strict=False):
            fresh = api.retarget(data / f"mocap/clips/{film.stem}.bvh", rig).action
            _clench_fists(rig, fresh)
            tired = api.bake_fatigue(rig, fresh, fatigue=0.6, freedom="full")
            late = np.searchsorted(tired.time_map, 1 + start * scene_rate()) / scene_rate()
            _film(rig, {fresh: start, tired.action: float(late)}, seconds, film)
        graph = api.build_graph(rig, _GAITS)
        jog, spent = (
            api.follow_path(rig, graph, chase.path(), states="run", stamina=stamina, name=name)
            for name, stamina in (("Fresh", None), ("Chase", chase.STAMINA))
        )
        rest = [event.frame for event in spent.events if event.type == "rest"][-1] / scene_rate()
        _film(rig, {jog.action: 20.0, spent.action: rest - 3.5}, 7.0, films[-1])
        fitted = "".join(f"[{index}]{_FITTED}[v{index}];" for index in range(len(films)))
        inputs = [word for film in films for word in ("-i", str(film))]
        joined = f"{fitted}[v0][v1][v2]concat=3,{_PALETTE}"
        subprocess.run(
            ["ffmpeg", "-y", *inputs, "-filter_complex", joined, str(PICTURE)], check=True
        )


def _clench_fists(rig: Object, action: Action) -> None:
    """Give a recording, which has no fingers, those of the character's own punch."""
    roles, punch = api.map_rig(rig), Track.of(rig, find_action("Punch_Jab"))
    hands = (rig.data.bones[roles[f"hand.{side}"]] for side in "LR")
    fingers, track = (
        {b.name for hand in hands for b in hand.children_recursive},
        Track.of(rig, action),
    )
    assert punch
    assert track
    for curve in (own for own in punch.curves if bone_in(own.data_path) in fingers):
        first = keys.rows_of(keys.read(curve), np.array([0]))
        keys.write(track.curve(curve.data_path, curve.array_index), first)


def _film(rig: Object, starts: dict[Action, float], seconds: float, path: Path) -> None:
    """Film a fresh action and a tired one, each from its own start in seconds."""
    sides = []
    for is_tired, (action, start) in enumerate(starts.items()):
        source = Source.as_it_plays(rig, action)
        assert source
        frames = 1 + np.arange(start, start + seconds - 1e-3, 1 / _RATE) * scene_rate()
        sides.append(FilmSide(source, frames, bool(is_tired)))
    finish(render_sides(read_humanoid(rig), sides, _RATE, path))


if __name__ == "__main__":
    main()
