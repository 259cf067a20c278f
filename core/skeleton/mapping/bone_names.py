"""What a bone's name says: its side, and the part of the body."""

from __future__ import annotations

import difflib
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# English first, then German, French, Spanish, Italian, Portuguese, Japanese and Chinese.
_SIDES = {
    "L": "l left lft lf links linke linker gauche izq izquierda izquierdo sx sinistra sinistro"
    " esq esquerda esquerdo 左",
    "R": "r right rgt rt rechts rechte rechter droit droite der derecha derecho dx destra destro"
    " direita direito 右",
}
# `arm`, `leg`, `shoulder` and `hip` mean different bones in different rigs: see `by_name`.
_PARTS = {
    "pelvis": "pelvis hips becken bassin bacino 骨盆 下半身",
    "spine": "spine chest torso abdomen waist lowerback ribcage thorax wirbel brust colonne columna"
    " pecho 上半身 脊椎 胸",
    "neck": "neck lowerneck hals nacken cou cuello collo pescoco 首 颈 脖子",
    "head": "head skull kopf tete cabeza testa cabeca 頭 头",
    "clavicle": "clavicle clav collar collarbone schlusselbein clavicule clavicula clavicola 锁骨",
    "shoulder": "shoulder shldr schulter epaule hombro spalla ombro 肩",
    "upper_arm": "upperarm uparm armupper humerus oberarm 上腕 上臂",
    "arm": "arm bras brazo braccio braco 腕",
    "forearm": "forearm lowerarm lowarm armlower elbow radius unterarm ellbogen avantbras coude"
    " antebrazo codo avambraccio antebraco ひじ 肘 前腕 前臂",
    "hand": "hand wrist handgelenk poignet mano muneca mao 手首 手",
    "hip": "hip hufte hanche cadera",
    "thigh": "thigh upleg upperleg legupper femur oberschenkel cuisse muslo coscia coxa"
    " 太もも 大腿",
    "leg": "leg bein jambe pierna gamba perna 足",
    "shin": "shin calf lowerleg lowleg leglower knee tibia shank unterschenkel knie mollet genou"
    " espinilla pantorrilla rodilla polpaccio canela ひざ 膝 小腿",
    "foot": "foot ankle fuss pied cheville pie tobillo piede pe 足首 脚",
    "toe": "toe toes toebase ball zeh zehen orteil orteils つま先 脚趾",
    "thumb": "thumb daumen pouce pulgar pollice polegar 親指 拇指",
    "finger": "finger fingers index middle mid ring pinky little palm metacarpal inhand",
    "helper": "ik pole target ctrl control mch tweak helper roll share end nub leaf tip top dummy"
    " socket slot attach weapon prop corrective bck fwd jiggle 捩",
    "twist": "twist",
}


class Meaning(NamedTuple):
    side: str
    part: str


def _fold(text: str) -> str:
    """Without accents, and with one spelling for each full-width or composed letter."""
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _lookup(table: dict[str, str]) -> dict[str, str]:
    return {_fold(word): key for key, words in table.items() for word in words.split()}


_SIDE_OF, _PART_OF = _lookup(_SIDES), _lookup(_PARTS)
_UNSPACED = sorted((w for w in _SIDE_OF | _PART_OF if not w.isascii()), key=len, reverse=True)
_WORD = re.compile("|".join([*_UNSPACED, r"[A-Z]+(?![a-z])", r"[A-Z]?[a-z]+"]))


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    """Either may be empty. Helpers, such as twist and IK bones, have the part `helper`."""
    bare = re.split(r"[:|]", name)[-1]
    words = [piece for word in _WORD.findall(_fold(bare)) for piece in _unglued(word.lower())]
    sides = [_SIDE_OF[word] for word in words if word in _SIDE_OF]
    return Meaning(sides[-1] if sides else "", _part([w for w in words if w not in _SIDE_OF]))


def _unglued(word: str) -> tuple[str, ...]:
    """Split a side off a word such as `leftarm` or `lhand`."""
    if word not in _PART_OF:
        for side in ("left", "right", "l", "r"):
            for rest in (word.removeprefix(side), word.removesuffix(side)):
                if rest in _PART_OF:
                    return side, rest
    return (word,)


def _part(words: list[str]) -> str:
    parts: list[str] = []
    while words:
        size = 2 if len(words) > 1 and words[0] + words[1] in _PART_OF else 1
        parts.append(_PART_OF.get("".join(words[:size])) or _misspelt(words[0]))
        words = words[size:]
    # Character Creator's only neck bones are called NeckTwist.
    if "helper" in parts or ("twist" in parts and "neck" not in parts):
        return "helper"
    # A prefix can be any word, so the last one counts: HandThumb is a thumb.
    return next((part for part in reversed(parts) if part not in ("", "twist")), "")


@lru_cache(maxsize=4096)
def _misspelt(word: str) -> str:
    """The part that a longer word is one slip away from."""
    if len(word) < 5:
        return ""
    known = [other for other in _PART_OF if len(other) >= 5 and abs(len(other) - len(word)) <= 1]
    close = difflib.get_close_matches(word, known, n=1, cutoff=0.8)
    return _PART_OF[close[0]] if close else ""
