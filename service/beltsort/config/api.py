"""`[api]`: where REST, the console and the metrics are served."""

from typing import Self

from pydantic import Field, model_validator

from beltsort.config.section import ConfigPath, Section


class ApiSettings(Section):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    certificate: ConfigPath | None = None
    """With it, the API speaks only TLS."""
    key: ConfigPath | None = None

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.key and not self.certificate:
            raise ValueError("`key` alone turns no TLS on; add `certificate`")
        return self
