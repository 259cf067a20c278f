"""Reading files as people save them, and writing them whole or not at all."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from . import ledger
from .errors import WindedError
from .limits import MAX_FILE_BYTES

StrPath = str | os.PathLike[str]
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp932", "latin_1", "utf_16_le"]  # commonest first


def expanded(path: StrPath) -> Path:
    """Expand `~` to the home folder.

    Unlike `Path.expanduser`, this accepts a file called `~walk.bvh`.
    """
    return Path(os.path.expanduser(path))  # noqa: PTH111


def readable(path: StrPath, limit: int = MAX_FILE_BYTES) -> Path:
    """Check that a file can be read, is not empty and fits `limit` bytes; note it as an input."""
    file = expanded(path)
    try:
        if not file.is_file():
            problem = "is a folder" if file.is_dir() else "does not exist"
            raise WindedError(f"'{file}' {problem}; give the path of a file.")
        size = file.stat().st_size
        file.open("rb").close()
    except OSError as error:
        raise WindedError(
            f"'{file}' cannot be read ({error.strerror}); check its path and permissions."
        ) from error
    if size == 0:
        raise WindedError(f"'{file.name}' is empty; export or copy it again.")
    if size > limit:
        raise WindedError(
            f"'{file.name}' is {size / 2**20:,.0f} MB, and the limit is {limit / 2**20:,.0f} MB;"
            " check that it is the right file, or split a long recording."
        )
    ledger.note_read([file])
    return file


def digest(file: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def decode(data: bytes) -> str:
    """Decode text in any common encoding, with `\\n` for each line end.

    The result is empty if no encoding fits.
    """
    # Numbers and a few names are too little prose for the library's ranking, which takes `tête`
    # for Japanese. So it only rules encodings out, and the commonest that remains is taken.
    # The threshold rules out little but the zero bytes of UTF-16 that is read as anything else.
    matches = from_bytes(
        data,
        steps=1,
        chunk_size=16,
        threshold=2.5,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    fitting = [name for match in matches for name in match.could_be_from_charset]
    text = data.decode(min(fitting, key=_ENCODINGS.index)) if fitting else ""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a\0")


@contextmanager
def replacing(path: StrPath, among: ExitStack | None = None) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it into place on success.

    Files that are written beside the scratch path move too. Those `among` others are moved only
    once that stack closes with no error.
    """
    target = expanded(path).absolute()
    # None is renamed until all have arrived. The named file goes last, so that it never lacks the
    # ones that it refers to.
    with (
        ExitStack() as own,
        tempfile.TemporaryDirectory(prefix="winded-", ignore_cleanup_errors=True) as folder,
    ):
        others = among or own
        partial = others.enter_context(arriving(target))
        yield (scratch := Path(folder, target.name))
        # Copied, since a file that is moved keeps the permissions of its private folder.
        shutil.copyfile(scratch, partial)
        for other in set(scratch.parent.iterdir()) - {scratch}:
            shutil.copyfile(other, others.enter_context(arriving(target.with_name(other.name))))


@contextmanager
def arriving(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`, and rename it to `target` on success.

    Unlike a copy, a rename cannot be cut short. An input of the running command is refused.
    """
    try:
        if target.is_dir():
            raise WindedError(f"'{target}' is a folder; give the path of a file.")
        ledger.check_no_input(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.partial")
        try:
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise WindedError(
            f"'{target}' cannot be written ({error.strerror or error});"
            " check the free space, or choose another place."
        ) from error
    ledger.note_written(target)
