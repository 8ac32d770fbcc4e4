"""Splits a multipart body, already on disk, into its files and fields."""

import shutil
from pathlib import Path, PureWindowsPath

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, create_form_parser

from beltsort.captures.archive import MAX_MEMBERS
from beltsort.errors import CaptureError

_CHUNK_BYTES = 1 << 20
_FIELD_LIMITS = {"MAX_FIELDS": 16, "MAX_FIELD_SIZE": 128 << 10}


def split_form(body: Path, content_type: str, folder: Path) -> dict[str, str]:
    """Puts the files side by side in an empty folder, and returns the other fields."""
    fields: dict[str, str] = {}

    def keep_field(field: Field) -> None:
        fields[_text(field.field_name)] = _text(field.value)

    config = _FIELD_LIMITS | {"UPLOAD_DIR": str(body.parent)}
    try:
        headers = {"Content-Type": content_type.encode("latin-1")}
        parser = create_form_parser(headers, keep_field, lambda file: _keep(file, folder), config)
        _feed(parser, body)
    except (FormParserError, OSError, ValueError) as error:
        raise CaptureError(
            f"{body}: the form cannot be read ({error}). "
            "Send multipart/form-data, with a different name for each file."
        ) from error
    return fields


def _feed(parser: FormParser, body: Path) -> None:
    ended: list[bool] = []
    parser.on_end = lambda: ended.append(True)
    with body.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            parser.write(chunk)
    if not ended:  # the parser would drop the last file without a word
        raise ValueError("it ends early")


def _keep(file: File, folder: Path) -> None:
    if len(list(folder.iterdir())) == MAX_MEMBERS:
        raise ValueError(f"it has more than {MAX_MEMBERS} files")
    name = PureWindowsPath(_text(file.file_name)).name  # without folders, by either slash
    with file.file_object as sent, (folder / name).open("xb") as kept:
        sent.seek(0)
        shutil.copyfileobj(sent, kept)


def _text(sent: bytes | None) -> str:
    return (sent or b"").decode(errors="replace")
