"""From an uploaded body to its verdicts. Only the child process imports this."""

import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from beltsort.api.work.tasks.cube import read_cube
from beltsort.api.work.tasks.form import split_form
from beltsort.api.work.tasks.loaded import shelved
from beltsort.captures.archive import unpack
from beltsort.captures.capture import open_capture
from beltsort.errors import CaptureError
from beltsort.model.session import Model
from beltsort.pipeline import offline
from beltsort.verdict import Verdict

MAX_VERDICTS = 50_000

_ZIP, _NPY = b"PK", b"\x93NUMPY"


def inspect_upload(
    body: Path, content_type: str, wavelengths_nm: str, model_dir: Path, threshold: float | None
) -> str:
    """The reply, as JSON. Files are unpacked beside `body`."""
    source = body
    if content_type.lower().startswith("multipart/"):
        folder = _new_folder(body.with_name("form"))
        wavelengths_nm = split_form(body, content_type, folder).get(
            "wavelengths_nm", wavelengths_nm
        )
        body.unlink()
        files = list(folder.iterdir())
        source = files[0] if len(files) == 1 else folder
    model = shelved(model_dir).at_threshold(threshold)
    verdicts = _judge(source, wavelengths_nm, model, body.with_name("zip"))
    items = [verdict.as_json() for verdict in islice(verdicts, MAX_VERDICTS + 1)]
    if len(items) > MAX_VERDICTS:
        raise CaptureError(f"{source}: over {MAX_VERDICTS:,} kernels. Send a shorter capture.")
    card = model.card
    about = {"method": card.method, "simulated": card.simulated, "provider": model.provider}
    return json.dumps({"items": items, "model": {"id": model.id} | about})


def _judge(source: Path, wavelengths_nm: str, model: Model, unpacked: Path) -> Iterable[Verdict]:
    """A file is known by its first bytes, since clients label bodies carelessly."""
    if source.is_dir():
        return offline.judge_capture(open_capture(source), model)
    with source.open("rb") as file:
        start = file.read(len(_NPY))
    if start.startswith(_ZIP):
        return offline.judge_capture(open_capture(unpack(source, _new_folder(unpacked))), model)
    if start == _NPY:
        return [offline.judge_cube(*read_cube(source, wavelengths_nm), model)]
    raise CaptureError(
        f"{source}: neither a zip nor a .npy file. Send a zip of the capture's folder, all the "
        "capture's files as one form, or one kernel's cube."
    )


def _new_folder(path: Path) -> Path:
    path.mkdir()
    return path
