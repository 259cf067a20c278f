"""How much Winded takes on. Anything larger is refused before any work is done on it."""

from __future__ import annotations

from .errors import WindedError

MAX_FRAMES = 1_000_000
MAX_BONES = 5_000
MAX_FILE_BYTES = 2 * 1024**3
MAX_SECONDS = 12 * 3600


def check_frames(what: str, frames: float) -> None:
    if frames > MAX_FRAMES:
        raise WindedError(
            f"{what} has {frames:,.0f} frames, and the limit is {MAX_FRAMES:,}; split it into"
            " shorter clips."
        )


def check_duration(what: str, seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise WindedError(
            f"{what} lasts {seconds / 3600:,.0f} hours, and the limit is {MAX_SECONDS // 3600};"
            " check its frame rate, or split it into shorter clips."
        )


def check_bones(what: str, bones: int) -> None:
    if bones > MAX_BONES:
        raise WindedError(
            f"{what} has more than the limit of {MAX_BONES:,} bones; export the character alone."
        )
