"""What the readers of the declarations share."""

from collections.abc import Collection, Iterable


def require_among(what: str, values: Iterable[str], choices: Collection[str]) -> None:
    for value in values:
        if value not in choices:
            raise ValueError(f"{value!r} is no {what}; use {', '.join(choices)}")
