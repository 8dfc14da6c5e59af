"""The interface of anywhere that a report can be filed: a ticket, or a model registry."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

from audit.trackers.comment_text import Notice


@dataclass(frozen=True)
class Address:
    origin: str
    path: str  # still percent-encoded, with no slash at the end
    query: str
    fragment: str


@dataclass(frozen=True)
class TrackerDestination(ABC):
    site: str  # the origin, and the path that the tracker is installed under

    tracker: ClassVar[str]
    address_shape: ClassVar[str]

    @classmethod
    @abstractmethod
    def at(cls, address: Address) -> Self | None:
        """The destination, if the address has one of this tracker's shapes."""

    def sends_credentials(self) -> bool:
        return True

    @abstractmethod
    def preview(self, pdf: bytes, notice: Notice) -> list[str]:
        """Lines that say what `attach` would do. Makes no request and needs no credentials."""

    @abstractmethod
    def attach(self, pdf: bytes, notice: Notice, confirm: Callable[[str], bool]) -> list[str]:
        """Leaves one copy of the report however often it runs. Returns lines to print."""
