"""Reads the TOML file and the variables, and says what is wrong with them."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from beltsort.config.whole import Config
from beltsort.errors import ConfigError

MAX_FILE_BYTES = 1 << 20


def load_config(path: Path, environment: Mapping[str, str] = os.environ) -> Config:
    settings = _read(path)
    overridden = _override(settings, environment)
    try:
        return Config.model_validate(settings, context=path.parent)
    except ValidationError as error:
        complaints = "; ".join(_complaint(found, overridden) for found in error.errors()[:5])
        raise ConfigError(f"{path}: {complaints}") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ConfigError(f"{path} is larger than 1 MB, so it is no config; name the TOML file")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{path} cannot be read ({error.strerror}); check the path") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML ({error}); mend that line") from None


def _override(settings: dict[str, Any], environment: Mapping[str, str]) -> dict[str, str]:
    """Applies the variables that name a section, and says which one set each key."""
    overridden = {}
    for variable, value in environment.items():
        parts = re.fullmatch(r"beltsort_([a-z]+)__?(.+)", variable.lower())
        if parts and parts[1] in Config.model_fields:
            section = settings.setdefault(parts[1], {})
            if isinstance(section, dict):
                section[parts[2]] = value
                overridden[f"{parts[1]}.{parts[2]}"] = variable
    return overridden


def _complaint(found: Mapping[str, Any], overridden: dict[str, str]) -> str:
    where = [str(part) for part in found["loc"]]
    if where and where[0] in ("source", "actuator"):
        del where[1:2]  # Pydantic puts the section's kind here.
    key = ".".join(where)
    subject = f"`{key}` (set by {overridden[key]})" if key in overridden else f"`{key}`"
    match found["type"]:
        case "extra_forbidden":
            return f"{subject} is not a setting: remove it, or mend its spelling"
        case "missing":
            return f"{subject} is missing: add it"
        case "union_tag_not_found":
            return f"`{key}.kind` is missing: add it"
        case "union_tag_invalid":
            tag, kinds = found["ctx"]["tag"], found["ctx"]["expected_tags"]
            return f"`{key}.kind` is {tag!r}: choose from {kinds}"
    message: str = found["msg"].removeprefix("Value error, ")
    return f"{subject}: {message}" if key else message
