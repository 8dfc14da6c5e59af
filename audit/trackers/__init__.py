"""Files a report on a ticket, or in a model registry."""

from audit.trackers.addresses import destination_at
from audit.trackers.comment_text import Notice

__all__ = ["Notice", "destination_at"]
