"""Anatomical landmarks, and the labels that the usual marker sets give them."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from ..body.segments import SIDES

# Landmark, the rigid parts that it rides on, and its labels, the best first. `*` is the side, which
# may also come last in a label.
_TABLE = (
    ("pelvis_front.*", "pelvis", "*ASI *ASIS *_IAS *FWT Waist*Front"),
    ("pelvis_back.*", "pelvis", "*PSI *PSIS *_IPS *BWT Waist*Back"),
    ("hip.*", "", "*Hip *HJC *HJC_study"),
    ("sacrum", "pelvis", "SACR VSAC V.Sacral Sacrum Sacral SAC WaistBack"),
    ("neck_back", "chest", "C7 CV7 SpineTop BackTop SpineThoracic2 TV2 T1 T2"),
    ("neck_front", "chest", "CLAV SNJ SJN IJ Clavicle"),
    ("chest_back", "chest", "T10 TV10 T8 TV8 TV7 T12 TV12 SpineThoracic12"),
    ("chest_front", "chest", "STRN SXS PX XIPH Sternum Chest"),
    ("head_front.*", "head", "*FHD *_HDF *_HEAD_F *FrontHead"),
    ("head_back.*", "head", "*BHD *_HDB *_HEAD_B *BackHead"),
    ("head_side.*", "head", "*Head *Ear *Temple"),
    ("forehead", "head", "Front.Head HeadFront Forehead SGL"),
    ("head_rear", "head", "Rear.Head HeadBack"),
    ("head_top", "head", "Top.Head HeadTop"),
    ("nose", "", "Nose"),
    ("shoulder.*", "upper_arm.*", "*SHO *Shoulder *_SAJ *_SAE *ShoulderTop *Acromion *ACR *Should"),
    ("shoulder.*", "upper_arm.*", "*Acromium"),
    ("elbow.*", "upper_arm.*", "*ELB *Elbow *_HLE *ElbowOut *LEL *LateralEpicondyle *LElbow"),
    ("elbow_inner.*", "upper_arm.*", "*MELB *_HME *ElbowIn *MEL *MEP *Elbow.Medial *MElbow"),
    ("wrist.*", "forearm.*", "*WRI *Wrist *WR"),
    ("wrist_thumb.*", "forearm.*", "*WRA *_RSP *WristIn *Wrist.Medial *RadialStyloid"),
    ("wrist_thumb.*", "forearm.*", "*Wrist.Med *FAradius *LWrist"),
    ("wrist_little.*", "forearm.*", "*WRB *_USP *_UHE *WristOut *Wrist.Lateral *UlnarStyloid"),
    ("wrist_little.*", "forearm.*", "*Wrist.Lat *FAulna *MWrist"),
    ("hand.*", "", "*FIN *_HM2 *Hand2 *Hand *HandIn *HandOut *_HM5 *Finger"),
    ("knee.*", "thigh.*", "*KNE *Knee *_FLE *KneeOut *LFC *Knee.Lateral *KneeLat *LKN *Knee1"),
    ("knee_inner.*", "thigh.*", "*KNM *MKNE *Knee.Medial *_FME *KneeIn *MFC *KneeMed *MKN *MKnee"),
    (
        "ankle.*",
        "shin.* foot.*",
        "*ANK *Ankle *_FAL *AnkleOut *LMAL *Ankle.Lateral *AnkleLat *Mall",
    ),
    ("ankle_inner.*", "shin.*", "*MED *MANK *Ankle.Medial *_TAM *AnkleIn *MMAL *AnkleMed *MAnkle"),
    ("heel.*", "foot.*", "*HEE *Heel *_FCC *HeelBack *CAL *Calc"),
    ("toe.*", "foot.*", "*TOE *_FM2 *MT2 *Forefoot2 *Met"),
    ("foot_inner.*", "foot.*", "*_FM1 *MT1 *FMH *ForefootIn *ToeIn *Toe.Med *BigToe *FootIndex"),
    ("foot_outer.*", "foot.*", "*_FM5 *MT5 *VMH *ForefootOut *Forefoot5 *ToeOut"),
    ("foot_outer.*", "foot.*", "*Toe.Lat *5Meta *SmallToe"),
    ("on_pelvis", "pelvis", "*MWT Waist* *_ICT"),
    ("on_chest", "chest", "*BAK *BAC *_SCAP *OFF *Offset *Back"),
    ("on_upper_arm.*", "upper_arm.*", "*UPA *UPA1 *UPA2 *UPA3 *Arm *UArmHigh"),
    ("on_forearm.*", "forearm.*", "*FRM *FRA"),
    ("on_thigh.*", "thigh.*", "*THI *Thigh *TH1 *TH2 *TH3 *TH4 *_FTC *_WAND1 *ThighFrontLow *Bar1"),
    ("on_shin.*", "shin.*", "*TIB *SHN *SHA *Shank *Shin *_FAX *_TTC *_WAND2 *ShinFrontHigh *Bar2"),
    ("on_shin.*", "shin.*", "*TB1 *TB2 *TB3 *TB4 *SK1 *SK2 *SK3 *SK4"),
)
# The markers that OpenCap and Pose2Sim add to their keypoints, each with `_study` after it. They
# come before all other labels, as the keypoints in the same file are not on the skin.
_STUDY = "_study"
_AUGMENTED = {
    "pelvis_front.*": "*.ASIS",
    "pelvis_back.*": "*.PSIS",
    "neck_back": "C7",
    "shoulder.*": "*_shoulder",
    "elbow.*": "*_lelbow",
    "elbow_inner.*": "*_melbow",
    "wrist_thumb.*": "*_lwrist",
    "wrist_little.*": "*_mwrist",
    "knee.*": "*_knee",
    "knee_inner.*": "*_mknee",
    "ankle.*": "*_ankle",
    "ankle_inner.*": "*_mankle",
    "heel.*": "*_calc",
    "toe.*": "*_toe",
    "foot_outer.*": "*_5meta",
}


@dataclass(frozen=True)
class Landmark:
    """The rigid parts that a landmark rides on, and its labels, the best first."""

    parts: tuple[str, ...]
    labels: tuple[str, ...]


def label_key(label: str) -> str:
    """Normalise a label: no case, spaces or punctuation, and the side as one letter."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFC", label).casefold())
    return letters.replace("left", "l").replace("right", "r") or label.strip()


def is_helper(landmark: str) -> bool:
    """Whether a landmark's markers sit anywhere on a part, and only fill others' gaps."""
    return landmark.startswith("on_")


def _landmarks() -> dict[str, Landmark]:
    found: dict[str, Landmark] = {}
    for name, parts, labels in _TABLE:
        spellings = labels.split()
        spellings += [label[1:] + "*" for label in spellings if label[0] == "*" and label[5:]]
        if name in _AUGMENTED and name.replace("*", "L") not in found:
            spellings.insert(0, _AUGMENTED[name] + _STUDY)
        for side in SIDES:
            own = name.replace("*", side)
            earlier = found[own].labels if own in found else ()
            sided = (label.replace("*", side) for label in spellings)
            found[own] = Landmark(
                tuple(parts.replace("*", side).split()), tuple(dict.fromkeys([*earlier, *sided]))
            )
    return found


LANDMARKS = _landmarks()
KNOWN_LABELS = frozenset(label_key(label) for mark in LANDMARKS.values() for label in mark.labels)


def describe(landmark: str) -> str:
    """Name a landmark together with the labels by which users know it."""
    labels = [label for label in LANDMARKS[landmark].labels if not label.endswith(_STUDY)]
    return f"{landmark} ({' or '.join(labels[:2])})"
