"""Aravis, which is optional. Importing this says what to install if it is missing."""

from beltsort.errors import CameraError

try:
    import gi

    gi.require_version("Aravis", "0.8")
    from gi.repository import Aravis, Gio, GLib
except (ImportError, ValueError) as error:
    raise CameraError(
        f"the `genicam` source needs Aravis 0.8 and PyGObject ({error}); on Debian, run "
        "`apt-get install gir1.2-aravis-0.8 libgirepository1.0-dev libcairo2-dev`, "
        "then, in beltsort's clone, `pip install '.[genicam]'`"
    ) from None

__all__ = ["Aravis", "GLib", "Gio"]
