"""Parse a bone's name into its side and its part of the body."""

from __future__ import annotations

import difflib
import re
import unicodedata
from functools import lru_cache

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
    " socket slot attach weapon prop corrective bck fwd jiggle 捩"
    " pv hint goal effector ctl",
    "twist": "twist",
}


def _fold(text: str) -> str:
    """Strip accents, and give each full-width or composed letter one spelling."""
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _lookup(table: dict[str, str]) -> dict[str, str]:
    return {_fold(word): key for key, words in table.items() for word in words.split()}


_SIDE_OF, _PART_OF = _lookup(_SIDES), _lookup(_PARTS)
_UNSPACED = sorted((w for w in _SIDE_OF | _PART_OF if not w.isascii()), key=len, reverse=True)
_WORD = re.compile("|".join([*_UNSPACED, r"[A-Z]+(?![a-z])", r"[A-Z]?[a-z]+"]))


def side_of(name: str) -> str:
    """Return the side in a bone's name: `L`, `R` or an empty string."""
    return next((_SIDE_OF[word] for word in reversed(_words(name)) if word in _SIDE_OF), "")


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """Split a name, without its namespace, into lower-case words."""
    bare = re.split(r"[:|]", name)[-1]
    return tuple(p for word in _WORD.findall(_fold(bare)) for p in _split_side(word.lower()))


def _split_side(word: str) -> tuple[str, ...]:
    """Split a side off a word such as `leftarm` or `lhand`."""
    if word not in _PART_OF:
        for side in ("left", "right", "l", "r"):
            for rest in (word.removeprefix(side), word.removesuffix(side)):
                if rest in _PART_OF:
                    return side, rest
    return (word,)


@lru_cache(maxsize=4096)
def part_of(name: str) -> str:
    """Return the body part in a bone's name, if any. Twist and IK bones give `helper`."""
    words = [word for word in _words(name) if word not in _SIDE_OF]
    parts: list[str] = []
    while words:
        size = 2 if len(words) > 1 and words[0] + words[1] in _PART_OF else 1
        parts.append(_PART_OF.get("".join(words[:size])) or _fuzzy_part(words[0]))
        words = words[size:]
    # Character Creator's only neck bones are called NeckTwist.
    if "helper" in parts or ("twist" in parts and "neck" not in parts):
        return "helper"
    # A prefix can be any word, so the last one counts: HandThumb is a thumb.
    return next((part for part in reversed(parts) if part not in ("", "twist")), "")


@lru_cache(maxsize=4096)
def _fuzzy_part(word: str) -> str:
    """Return the part that a long word names with one typo, if any."""
    if len(word) < 5:
        return ""
    known = [other for other in _PART_OF if len(other) >= 5 and abs(len(other) - len(word)) <= 1]
    close = difflib.get_close_matches(word, known, n=1, cutoff=0.8)
    return _PART_OF[close[0]] if close else ""
