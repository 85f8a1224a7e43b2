"""The base of whatever must be given back to the runtime."""

from abc import ABC, abstractmethod
from typing import TypeVar

_Self = TypeVar("_Self", bound="Resource")


class Resource(ABC):
    """Released by `close` or at the end of a `with` block, never by the garbage collector."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
