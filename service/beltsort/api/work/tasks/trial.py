"""Unpacks an uploaded model and tries it. Only the child process imports this."""

import re
import shutil
import zipfile
from pathlib import Path, PureWindowsPath

from beltsort.api.work import job
from beltsort.api.work.tasks.form import split_form
from beltsort.captures.archive import ZIP_ERRORS, check_compression, open_zip
from beltsort.errors import ModelError
from beltsort.model.folder import CARD, MAX_MEGABYTES
from beltsort.model.session import Model
from beltsort.pipeline.judge import require_reflectance


def try_model(body: Path, content_type: str) -> str:
    """Leaves the model's folder beside `body`."""
    folder = body.with_name(job.MODEL)
    folder.mkdir()
    if content_type.lower().startswith("multipart/"):
        split_form(body, content_type, folder)
        if len(files := list(folder.iterdir())) == 1:
            _unzip(files[0].replace(body), folder)
    else:
        _unzip(body, folder)
    model = Model(folder, "cpu")  # a GPU, if there is one, is the line's
    require_reflectance(model)
    if not re.fullmatch(r"[\w.:=,-]{1,200}", model.id):
        raise ModelError(f"{folder / CARD}: `method` becomes part of a URL; give it a plain name")
    return model.id


def _unzip(path: Path, folder: Path) -> None:
    """Takes a model's files from wherever they lie in the zip, and nothing else."""
    try:
        with open_zip(path) as archive:
            check_compression(archive.infolist())
            for member in archive.infolist():
                if (name := PureWindowsPath(member.filename).name) in MAX_MEGABYTES:
                    if member.file_size > MAX_MEGABYTES[name] << 20:
                        raise zipfile.BadZipFile(f"{name} is over {MAX_MEGABYTES[name]} MB")
                    with archive.open(member) as packed, (folder / name).open("xb") as file:
                        shutil.copyfileobj(packed, file)
    except ZIP_ERRORS as error:
        raise ModelError(
            f"{path} cannot be unpacked ({error}): send a zip of one folder that "
            "`beltsort train` wrote, or its files as one form"
        ) from error
