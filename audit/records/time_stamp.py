"""A time-stamp service's word on when a signature was made."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class TimeStamp:
    service: str
    time: datetime
    trusted: bool
