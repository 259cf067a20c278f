"""What scripts hold in place of `core`'s objects: only the members that every release keeps."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from ..core.coach import assessing, report, script
from ..core.coach import storage as exercise_files
from ..core.sensors import recognizer
from ..core.sensors import storage as recognizer_files

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from numpy.typing import ArrayLike

    from ..core.arrays import Array
    from ..core.files import StrPath

_Inner = TypeVar("_Inner")
_Plain = TypeVar("_Plain", bound="DataclassInstance")


class Handle(Generic[_Inner]):
    """A public wrapper that hides one of `core`'s objects."""

    def __init__(self, inner: _Inner) -> None:
        self._inner = inner


@overload
def inner(given: Handle[_Inner]) -> _Inner: ...
@overload
def inner(given: object) -> Any: ...
def inner(given: object) -> Any:
    """Unwrap a handle. Anything else, such as a path, is passed on."""
    return given._inner if isinstance(given, Handle) else given


def plain(kind: type[_Plain], source: object) -> _Plain:
    """Make a dataclass of `kind` from the members of `source` that have the same names."""
    return kind(*(getattr(source, field.name) for field in fields(kind)))


@dataclass(frozen=True)
class RecognisedMove:
    """A move that was found in a recording."""

    label: str
    probability: float
    start: float
    """Seconds from the recording's start, like `end`."""
    end: float


class Recognizer(Handle[recognizer.MoveClassifier]):
    """A classifier that names the move in a recording of four accelerometers."""

    def __repr__(self) -> str:
        return f"<Recognizer of {', '.join(map(str, self.labels))}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return self._inner.labels

    @property
    def rate(self) -> float:
        """The sample rate of the training recordings, which others are taken to share."""
        return self._inner.rate

    @property
    def confusion(self) -> Array:
        """Counts of takes: a row for each label, and a column for each and then "unknown"."""
        return self._inner.confusion.copy()

    @property
    def cross_validated(self) -> bool:
        """Whether the takes in `confusion` were held out."""
        return self._inner.cross_validated

    def classify(self, recording: ArrayLike, rate: float | None = None) -> str:
        """Name one whole move, or return "unknown"."""
        return self._inner.classify(recording, rate)

    def probabilities(self, recording: ArrayLike, rate: float | None = None) -> dict[str, float]:
        """Give each label's probability, assuming that the move is one of them."""
        return self._inner.probabilities(recording, rate)

    def save(self, path: StrPath) -> None:
        recognizer_files.save(self._inner, path)


@dataclass(frozen=True)
class KeyPosture:
    name: str
    time: float
    """Seconds from the start of the repetition."""
    important: tuple[str, ...]
    """The joints that are judged here."""


class Exercise(Handle[script.Script]):
    """One repetition as key postures. To change it, edit its file or use the panel."""

    def __repr__(self) -> str:
        return f"<Exercise '{self.name}' of {len(self.postures)} postures>"

    @property
    def name(self) -> str:
        return self._inner.name

    @property
    def postures(self) -> list[KeyPosture]:
        postures = self._inner.postures
        return [KeyPosture(each.name, each.time, tuple(each.important)) for each in postures]

    def save(self, path: StrPath) -> None:
        exercise_files.save(self._inner, path)


@dataclass(frozen=True)
class Repetition:
    """One repetition of an exercise, as it was graded."""

    start: float
    """Seconds from the start of the performance, like `end`."""
    end: float
    score: float
    tempo: float
    joints: dict[str, float]
    hints: list[str]
    is_whole: bool
    is_mirrored: bool


class Assessment(Handle[assessing.Scorecard]):
    """How a performance compares with an exercise. Scores and grades run from 0 to 1."""

    def __repr__(self) -> str:
        return f"<Assessment: {self.score:.2f} over {self.count} repetitions>"

    @property
    def score(self) -> float:
        return self._inner.score

    @property
    def count(self) -> int:
        """The number of whole repetitions."""
        return self._inner.count

    @property
    def repetitions(self) -> list[Repetition]:
        """The repetitions, both whole and partial."""
        return [plain(Repetition, each) for each in self._inner.repetitions]

    @property
    def tempo(self) -> float:
        """The speed against the coach's."""
        return self._inner.tempo

    @property
    def is_mirrored(self) -> bool:
        """Whether left and right were swapped, in most repetitions."""
        return self._inner.is_mirrored

    @property
    def joints(self) -> dict[str, float]:
        """The grade of each joint that is judged."""
        return self._inner.joints

    @property
    def hints(self) -> list[str]:
        """Advice for the performer, the most important first."""
        return self._inner.hints

    @property
    def endurance(self) -> dict[str, float]:
        """How many repetitions each joint could sustain; `math.inf` where there is no limit."""
        return self._inner.endurance

    @property
    def warnings(self) -> list[str]:
        return self._inner.warnings

    def save(self, path: StrPath) -> None:
        """Write the report, as .html or .json."""
        report.save(self._inner, path)
