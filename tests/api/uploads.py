"""Bodies to upload."""

import io
import shutil
from pathlib import Path

import numpy as np


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder)).read_bytes()
