"""Opens a camera and sets it up. Any call here takes seconds if the camera does not answer."""

import logging
import math
import socket
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from beltsort.acquisition.genicam.aravis import Aravis, Gio, GLib
from beltsort.acquisition.genicam.layout import Layout
from beltsort.config import GenicamSource
from beltsort.errors import CameraError
from beltsort.wire import Camera

log = logging.getLogger(__name__)

SOCKET_BUFFER_BYTES = 8 << 20
BUFFERS = 128
"""A quarter of a second of FX17 frames: older ones would be too late for a valve anyway."""
_CONTROL_PORT = 3956
_TOLERANCE = 0.01
"""A camera rounds times to ticks of its clock. More than this, and it has hit a limit."""


@contextmanager
def failing_as(failure: str, mend: str) -> Iterator[None]:
    try:
        yield
    except (GLib.Error, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.message
        raise CameraError(f"{failure} ({cause}); {mend}") from None


def open_camera(address: str) -> Aravis.Camera:
    """Speaks only to that address. `Aravis.Camera.new` would broadcast when it gets no answer."""
    with failing_as(
        "does not answer",
        "check its power, its cable, `source.address`, and that this machine is on its subnet",
    ):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect((address, _CONTROL_PORT))  # Sends nothing: it only picks the route.
            ends = probe.getsockname()[0], address
        device = Aravis.GvDevice.new(*map(Gio.InetAddress.new_from_string, ends))
        if not device.is_controller():
            raise CameraError(
                "is held by another program; close Lumo or any viewer "
                "(one that crashed is forgotten within seconds)"
            )
        if not device.get_timestamp_tick_frequency():
            raise CameraError("does not timestamp its frames; feed it in as an `external` source")
        return Aravis.Camera.new_with_device(device)


def configure(camera: Aravis.Camera, settings: GenicamSource, layout: Layout) -> Camera:
    """Applies the settings, and describes the camera by what it then says of itself."""
    camera.stop_acquisition()  # A program that was killed leaves it running, its format locked.
    for name, value in settings.features.items():
        _set_feature(camera, name, value)
    _set_format(camera, settings, layout)
    _set_timing(camera, settings)
    return Camera(
        camera=_name(camera, settings),
        samples=layout.samples,
        wavelengths_nm=layout.wavelengths_nm,
        full_scale=settings.full_scale or 4095,
        line_rate_hz=settings.line_rate_hz if settings.trigger else camera.get_frame_rate(),
        exposure_ms=camera.get_exposure_time() / 1000,
    )


def start_stream(camera: Aravis.Camera, packet_bytes: int | None) -> Aravis.Stream:
    with failing_as("refuses the packet size", "change `source.packet_bytes`"):
        camera.gv_set_packet_size(packet_bytes or camera.gv_auto_packet_size())
    # Root would get a packet socket, which holds frames back for up to 5 ms.
    camera.gv_set_stream_options(Aravis.GvStreamOption.PACKET_SOCKET_DISABLED)
    stream = camera.create_stream(None, None)
    stream.props.socket_buffer = Aravis.GvStreamSocketBuffer.FIXED
    stream.props.socket_buffer_size = SOCKET_BUFFER_BYTES
    # Waiting for a packet to be sent again would hold up every line behind it.
    stream.props.packet_resend = Aravis.GvStreamPacketResend.NEVER
    frame_bytes = camera.get_payload()
    for _ in range(BUFFERS):
        stream.push_buffer(Aravis.Buffer.new_allocate(frame_bytes))
    camera.set_acquisition_mode(Aravis.AcquisitionMode.CONTINUOUS)
    camera.start_acquisition()
    return stream


def warn_of_a_small_socket_buffer() -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SOCKET_BUFFER_BYTES)
        granted_bytes = probe.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF)
    if granted_bytes < SOCKET_BUFFER_BYTES:
        log.warning(
            "the system caps socket buffers at %d bytes, so lines will be lost; "
            "run `sysctl -w net.core.rmem_max=%d`",
            granted_bytes,
            SOCKET_BUFFER_BYTES,
        )


def _set_feature(camera: Aravis.Camera, name: str, value: bool | int | float | str) -> None:
    if (feature := camera.get_device().get_feature(name)) is None:
        raise CameraError(f"has no feature `{name}`; mend its spelling in `source.features`")
    with failing_as(f"refuses `{name} = {value}`", "change it in `source.features`"):
        feature.set_value_from_string(str(value).lower() if isinstance(value, bool) else str(value))


def _set_format(camera: Aravis.Camera, settings: GenicamSource, layout: Layout) -> None:
    offered = camera.dup_available_pixel_formats_as_strings()
    _require_offered("pixel_format", settings.pixel_format, offered)
    camera.set_pixel_format_from_string(settings.pixel_format)
    # The region is never set from the header: cropping would put bands at the wrong wavelengths.
    region = camera.get_region()
    if (region.width, region.height) != (layout.samples, layout.rows):
        raise CameraError(
            f"gives {region.width} samples of {region.height} bands, but {settings.header} has "
            f"{layout.samples} of {layout.rows}; name a header from this camera as "
            "`source.header`, or set its region and binning in `source.features`"
        )


def _set_timing(camera: Aravis.Camera, settings: GenicamSource) -> None:
    if camera.is_feature_available("ExposureMode"):
        camera.set_string("ExposureMode", "Timed")
    if camera.is_feature_available("EnAcquisitionFrameRate"):  # Specim's name for the switch.
        camera.set_boolean("EnAcquisitionFrameRate", not settings.trigger)
    if settings.trigger:
        _require_offered("trigger", settings.trigger, camera.dup_available_trigger_sources())
        camera.set_trigger(settings.trigger)
    else:
        camera.clear_triggers()
        camera.set_frame_rate(settings.line_rate_hz)
    with failing_as("refuses the exposure", "change `source.exposure_ms`"):
        camera.set_exposure_time(settings.exposure_ms * 1000)
    if not settings.trigger:
        camera.set_frame_rate(settings.line_rate_hz)  # The old exposure may have capped it.
        _require_taken("line_rate_hz", settings.line_rate_hz, camera.get_frame_rate())
    _require_taken("exposure_ms", settings.exposure_ms, camera.get_exposure_time() / 1000)


def _require_offered(key: str, wanted: str, offered: list[str]) -> None:
    if wanted not in offered:
        raise CameraError(f"offers {', '.join(offered)} but not {wanted}; change `source.{key}`")


def _require_taken(key: str, wanted: float, taken: float) -> None:
    if not math.isclose(wanted, taken, rel_tol=_TOLERANCE):
        raise CameraError(f"took {taken:g} when asked for {wanted:g}; change `source.{key}`")


def _name(camera: Aravis.Camera, settings: GenicamSource) -> str:
    """Stored references go by this, so they do not outlive a swap of camera or a change of gain."""
    checksum = zlib.crc32(settings.model_dump_json(include={"pixel_format", "features"}).encode())
    maker, model = camera.get_vendor_name(), camera.get_model_name()
    return f"{maker} {model} {camera.get_device_serial_number()} ({checksum:08x})"
