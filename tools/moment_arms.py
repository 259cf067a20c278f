"""Compare the atlas with published moment arms: `python -m winded.tools.moment_arms FILE.csv`.

With `--tune`, first move the points of the lines that miss, as little as will do, in the atlas.
"""

from __future__ import annotations

import argparse
import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from winded.core.arrays import Array
from winded.core.body.model import Physique
from winded.core.motion.boxer import boxing_clip
from winded.core.muscles import atlas, parts, postures
from winded.core.muscles.model import Binding, MuscleSet
from winded.core.muscles.tracing import Tracer
from winded.core.skeleton.humanoid import Humanoid
from winded.core.skeleton.skeleton import Poses

_LINES = {
    "psoas_r": "Psoas major", "iliacus_r": "Iliacus", "recfem_r": "Rectus femoris",
    "sart_r": "Sartorius", "tfl_r": "Tensor fasciae latae", "glmax1_r": "Gluteus maximus upper",
    "glmax2_r": "Gluteus maximus middle", "glmax3_r": "Gluteus maximus lower",
    "bflh_r": "Biceps femoris long head", "bfsh_r": "Biceps femoris short head",
    "semimem_r": "Semimembranosus", "semiten_r": "Semitendinosus",
    "addmagIsch_r": "Adductor magnus ischial", "addmagMid_r": "Adductor magnus middle",
    "addlong_r": "Adductor longus", "addbrev_r": "Adductor brevis", "grac_r": "Gracilis",
    "glmed1_r": "Gluteus medius front", "glmed2_r": "Gluteus medius middle",
    "glmed3_r": "Gluteus medius back", "glmin2_r": "Gluteus minimus middle",
    "vasint_r": "Vastus intermedius", "vaslat_r": "Vastus lateralis", "vasmed_r": "Vastus medialis",
    "gasmed_r": "Gastrocnemius medial head", "gaslat_r": "Gastrocnemius lateral head",
    "soleus_r": "Soleus", "tibant_r": "Tibialis anterior", "tibpost_r": "Tibialis posterior",
    "perlong_r": "Peroneus longus", "edl_r": "Extensor digitorum longus",
    "BIClong": "Biceps long head", "BICshort": "Biceps short head", "BRA": "Brachialis",
    "TRIlong": "Triceps long head", "TRIlat": "Triceps lateral head",
    "TRImed": "Triceps medial head", "DeltoideusClavicle_A": "Deltoid anterior",
    "DeltoideusScapula_M": "Deltoid middle", "DeltoideusScapula_P": "Deltoid posterior",
    "Supraspinatus_A": "Supraspinatus", "PectoralisMajorClavicle_S": "Pectoralis major clavicular",
    "PectoralisMajorThorax_M": "Pectoralis major sternal", "TeresMajor": "Teres major",
    "LatissimusDorsi_M": "Latissimus dorsi lumbar", "Coracobrachialis": "Coracobrachialis",
    "Infraspinatus_I": "Infraspinatus lower", "Infraspinatus_S": "Infraspinatus upper",
    "TeresMinor": "Teres minor", "Subscapularis_M": "Subscapularis middle",
}  # fmt: skip
# For each of the file's coordinates: our angles at its zero, in degrees, and how fast each changes.
_SWEEPS: dict[str, dict[str, tuple[float, float]]] = {
    "hip_flexion_r": {"hip_flexion": (0, 1)},
    "hip_adduction_r": {"hip_adduction": (0, 1)},
    "knee_angle_r": {"knee_flexion": (0, 1)},
    "ankle_angle_r": {"ankle_dorsiflexion": (0, 1)},
    "r_elbow_flex": {"elbow_flexion": (0, 1), "pronation": (-90, 0)},
    "shoulder_elv@abduction": {"shoulder_abduction": (0, 1)},
    "shoulder_elv@flexion": {
        "shoulder_flexion": (0, np.sin(np.pi / 3)),
        "shoulder_abduction": (0, np.cos(np.pi / 3)),
        "shoulder_rotation": (-30, 0),
    },
    "axial_rot": {"shoulder_abduction": (30, 0), "shoulder_rotation": (0, 1)},
}
_STEP = 0.01  # degrees: the step of the central differences that give a moment arm
_GOOD_ENOUGH = 0.75  # of the tolerance, which leaves room for other proportions
_STIFFNESS = 1 / 40  # moving a point by 40 mm costs as much as missing by the whole tolerance
_POINT = re.compile(r"(?<=[a-z] )(-?\d+) (-?\d+) (-?\d+)")


@dataclass(frozen=True)
class Curve:
    """One muscle's published moment arms in metres, over one joint coordinate."""

    model: str
    line: str
    coordinate: str
    degrees: Array
    arms: Array

    @property
    def tolerance(self) -> float:
        return max(0.3 * float(np.abs(self.arms).max()), 0.005)

    def poses(self, binding: Binding) -> Poses:
        degrees = np.concatenate([self.degrees - _STEP, self.degrees + _STEP])
        sweep = _SWEEPS[self.coordinate].items()
        return postures.pose(binding, {k: np.radians(a + b * degrees) for k, (a, b) in sweep})

    def errors(self, tracer: Tracer, poses: Poses) -> Array:
        """The moment arms' errors in tolerances, scaled so that their norm is their RMS."""
        lengths = tracer.lengths(poses)[:, tracer.names.index(f"{self.line}.R")]
        before, after = lengths.reshape(2, -1) * tracer.muscles.binding.metres
        arms = (before - after) / np.radians(2 * _STEP)
        return (arms - self.arms) / self.tolerance / np.sqrt(len(arms))


def read_curves(file: Path) -> list[Curve]:
    rows: dict[tuple[str, str, str], list[tuple[float, float]]] = {}
    for row in csv.DictReader(file.read_text("utf-8").splitlines()):
        key = row["model"], _LINES[row["muscle"]], row["coordinate"]
        rows.setdefault(key, []).append((float(row["angle_deg"]), float(row["moment_arm_m"])))
    return [Curve(*key, *np.transpose(samples)) for key, samples in rows.items()]


def rms_errors(muscles: MuscleSet, curves: list[Curve]) -> list[float]:
    """Each curve's RMS error in tolerances, with the scapula held. Up to 1 is a match."""
    tracer = Tracer(muscles, hold_scapula=True)
    return [float(np.linalg.norm(c.errors(tracer, c.poses(muscles.binding)))) for c in curves]


def tune_line(text: str, line: str, curves: list[Curve], binding: Binding) -> str:
    """Move one line's points in the atlas's `text`, by least squares, to fit its curves."""
    from scipy.optimize import least_squares

    entry = re.findall(rf"^{line}:.*(?:\n    .*)*", text, re.MULTILINE)[0]
    preamble = text[: text.index("\n\n", text.index("[Cylinders]"))] + "\n[Tuned, trunk]\n"
    start = np.array(_POINT.findall(entry), float).ravel()
    poses = [curve.poses(binding) for curve in curves]

    def written(values: Array, digits: int) -> str:
        points = iter(values.reshape(-1, 3).round(digits) + 0.0)
        return _POINT.sub(lambda _: " ".join(f"{x:.{digits}f}" for x in next(points)), entry)

    def residuals(moves: Array) -> Array:
        muscles = atlas.read_atlas(binding, preamble + written(start + moves, 9))
        tracer = Tracer(muscles, hold_scapula=True)
        errors = [curve.errors(tracer, at) for curve, at in zip(curves, poses, strict=True)]
        return np.concatenate([*errors, _STIFFNESS * moves])

    first = np.ones(len(start))
    solution = least_squares(lambda x: residuals(x - 1), first, diff_step=1e-2, max_nfev=12)
    return text.replace(entry, written(start + solution.x - 1, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    curves = read_curves(options.file)
    humanoid, physique = Humanoid.of("Boxer", boxing_clip().skeleton()), Physique(parts.HEIGHT)
    muscles = atlas.fit_atlas(humanoid, physique=physique)
    if options.tune:
        text, errors = atlas.ATLAS.read_text("utf-8"), rms_errors(muscles, curves)
        for line in {c.line for c, e in zip(curves, errors, strict=True) if e > _GOOD_ENOUGH}:
            text = tune_line(text, line, [c for c in curves if c.line == line], muscles.binding)
        atlas.ATLAS.write_text(text, "utf-8")
        muscles = atlas.fit_atlas(humanoid, physique=physique)
    for curve, error in zip(curves, rms_errors(muscles, curves), strict=True):
        verdict = "" if error <= 1 else "missed"
        print(f"{curve.line:<30}{curve.coordinate:<24}{error:5.2f} {verdict}")


if __name__ == "__main__":
    main()
