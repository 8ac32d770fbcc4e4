"""What every section of the settings is made of."""

import ipaddress
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return (Path(info.context or ".") / path.expanduser()).absolute()


ConfigPath = Annotated[Path, AfterValidator(_beside_the_file)]
"""Absolute once it is read: a relative one starts at the config file."""


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )
