"""One motion on many rigs, files that pass through a bake, and skeletons fitted to markers."""

from __future__ import annotations

from .recorded import recorded
from .tables import BenchRun, BenchTable, Measure, Rows, by_case, listing


def any_rig(run: BenchRun) -> Rows:
    found = recorded(
        run, "fatigue/test_any_rig.py", "fatigue/test_control_rigs.py", "skeleton/test_mapping.py"
    )
    mapped = found.all("maps without names")
    thinned = [
        Measure(f"CMU boxing thinned to {120 // int(every)} fps", " mm", ".1f", most=10).row(
            worst, f"The clip at 120 fps, {rms:.1f} mm RMS away"
        )
        for every, (rms, worst) in found.cases("thinned mm")
    ]
    return listing(
        Measure("Another scale, heading, roll, rest pose or rotation mode", " mm", most=5).row(
            found.all("other rig mm").max(), "The demo boxer"
        ),
        Measure("At 24, 29.97, 60 or 120 fps", " mm", ".1f", most=10).row(
            found.all("other rate mm").max(), "The same, at 30 fps"
        ),
        *thinned,
        Measure("Rigify in IK, in FK, and blending between them", " mm", most=10).row(
            found.all("Rigify mm").max(), "The same motion on a plain skeleton"
        ),
        Measure("Rigs that map alike with scrambled names", " %", ".0f", least=90).row(
            100 * mapped.mean(), f"The {len(mapped)} sample rigs with their names"
        ),
    )


def round_trips(run: BenchRun) -> Rows:
    found = recorded(run, "scene/test_export_survey.py").cases("round trip")
    measures = [
        Measure("Nodes", form=".0f"),
        Measure("Takes", form=".0f"),
        Measure("Largest gap at a joint", " mm", most=1),
    ]
    return by_case("Sample", measures, dict(found))


def markers(run: BenchRun) -> Rows:
    joints = ("Left knee", "Left elbow", "Right knee", "Right elbow")
    trials: dict[str, list[float]] = {}
    for trial, degrees in recorded(run, "formats/test_c3d_import.py").cases("bend degrees"):
        trials.setdefault(trial, []).append(degrees)
    return by_case("CMU trial", [Measure(joint, "°", ".1f", most=10) for joint in joints], trials)


TABLES = [
    BenchTable("Any rig", any_rig, minutes=1.5),
    BenchTable("Round trips", round_trips, minutes=2.5),
    BenchTable("C3D", markers),
]
