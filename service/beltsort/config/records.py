"""`[records]` and `[forward]`: what is kept, and where a copy goes."""

from typing import Literal

from pydantic import Field

from beltsort.config.section import ConfigPath, Section, is_loopback


class RecordsSettings(Section):
    evidence_mb: float = Field(2000, ge=0, le=1e6)
    evidence_rejected: float = Field(1, ge=0, le=1)
    evidence_accepted: float = Field(0.01, ge=0, le=1)
    keep_accepted_days: float | None = Field(None, gt=0, le=100_000)
    disk_alarm_days: float = Field(14, ge=0)
    trays_mb: float = Field(8000, ge=0, le=1e6)


class ForwardSettings(Section):
    """No password is a setting: settings are copied to the records, and from there to the plant."""

    host: str = Field(pattern=r"^([\w.:%-]+|/[^,]+)$")
    """Or the folder of the server's socket."""
    port: int = Field(5432, ge=1, le=65535)
    database: str = Field(pattern=r"^[^=:]+$")
    user: str = Field(pattern=r"^[^=:]+$")
    password_file: ConfigPath | None = None
    sslmode: Literal["disable", "prefer", "require", "verify-ca", "verify-full"] | None = None
    ca_file: ConfigPath | None = None
    timeout_s: float = Field(30, ge=1, le=3600)
    alarm_s: float = Field(60, ge=0)

    @property
    def encryption(self) -> str:
        local = self.host.startswith("/") or is_loopback(self.host)
        return self.sslmode or ("prefer" if local else "require")

    @property
    def server(self) -> str:
        return f"PostgreSQL at {self.host}:{self.port}"
