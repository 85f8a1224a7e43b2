"""Facts, their files, and the comparison of the two."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

_SEPARATOR = " = "


@dataclass
class Facts:
    """What a tree has. A fact is a subject with a value, which may be empty."""

    stated: dict[str, str] = field(default_factory=dict)
    implied: Callable[[str], str | None] = lambda _subject: None
    """The value of a subject that holds without being stated, such as through an `#include`."""
    left_out: Callable[[str], bool] = lambda _subject: False
    """Whether a subject belongs to an optional part that this build or machine lacks."""

    def add(self, subject: str, value: object = "") -> None:
        self.stated[subject] = str(value)


@dataclass(frozen=True)
class Difference:
    broken: list[str]
    """A sentence for each recorded fact that is gone or has changed."""
    added: dict[str, str]


def as_line(subject: str, value: str) -> str:
    return subject + _SEPARATOR + value if value else subject


def read(path: Path) -> dict[str, str]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {subject: value for subject, _, value in (line.partition(_SEPARATOR) for line in lines)}


def write(path: Path, facts: dict[str, str]) -> None:
    lines = [as_line(subject, facts[subject]) + "\n" for subject in sorted(facts)]
    path.write_text("".join(lines), encoding="utf-8")


def compare(recorded: dict[str, str], facts: Facts) -> Difference:
    broken = []
    for subject, value in recorded.items():
        now = facts.stated[subject] if subject in facts.stated else facts.implied(subject)
        if now == value or facts.left_out(subject):
            continue
        if now is None:
            broken.append(f"gone: {subject}")
        else:
            broken.append(f"changed: {subject}\n    was {value}\n    is  {now}")
    new = [subject for subject in facts.stated if subject not in recorded]
    return Difference(broken, {s: facts.stated[s] for s in new if not facts.left_out(s)})
