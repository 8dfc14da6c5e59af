"""The token and user name, which come from the environment only."""

import os
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self

from audit.errors import AuditError


@dataclass(frozen=True)
class Credentials:
    token: str = field(repr=False)
    user: str

    @classmethod
    def from_environment(cls, token_kind: str) -> Self:
        token = os.environ.get("AUDIT_TOKEN", "").strip()
        if not token:
            raise AuditError(f"AUDIT_TOKEN is not set. Set it to {token_kind}.")
        # http.client would refuse such a header with an error that quotes it.
        if not (token.isascii() and token.isprintable()):
            raise AuditError(
                "AUDIT_TOKEN holds a line break or a character outside ASCII. Copy it again."
            )
        return cls(token, os.environ.get("AUDIT_USER", "").strip())

    def basic_or_bearer(self) -> dict[str, str]:
        return {"Authorization": f"Basic {self._pair()}" if self.user else f"Bearer {self.token}"}

    def redact(self, text: str) -> str:
        return text.replace(self._pair(), "***").replace(self.token, "***")

    def _pair(self) -> str:
        return b64encode(f"{self.user}:{self.token}".encode()).decode()
