"""Aravis's fake GigE camera, and settings that fit it."""

import socket
import struct
import subprocess
import time

import psutil

from beltsort.config import GenicamSource

PROGRAM = "arv-fake-gv-camera-0.8"
ADDRESS = "127.0.0.1"
SHUTTER_REGISTERS = {"MotorShutter_PulseFwd": 0x1E0, "MotorShutter_PulseRev": 0x1E4}


def write_header(folder, samples=64, bands=16, more=""):
    wavelengths = ", ".join(str(940 + 3.5 * band) for band in range(bands))
    path = folder / "camera.hdr"
    path.write_text(
        f"ENVI\nsamples = {samples}\nbands = {bands}\nwavelength = {{{wavelengths}}}\n{more}"
    )
    return path


def settings_for(folder, samples=64, bands=16, **changes):
    usual = {
        "address": ADDRESS,
        "header": write_header(folder, samples, bands),
        "exposure_ms": 1.5,
        "line_rate_hz": 500,
        "pixel_format": "Mono16",
        "full_scale": 65535,
        "features": {"Width": samples, "Height": bands},
    }
    return GenicamSource(**usual | changes)


def require_loopback_only():
    """The fake camera listens on the broadcast address, so it must never meet a network."""
    up = {name for name, port in psutil.net_if_stats().items() if port.isup}
    assert up == {"lo"}, "run this inside `unshare -rn`, after `ip link set lo up`"


class FakeCamera:
    def __init__(self):
        require_loopback_only()
        self.process = None

    def start(self, *options):
        self.process = subprocess.Popen([PROGRAM, "-i", ADDRESS, *map(str, options)])
        while not any(c.laddr.port == 3956 for c in psutil.net_connections("udp")):
            assert self.process.poll() is None
            time.sleep(0.01)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


def write_specim_like_description(folder):
    """The fake camera's features, with a shutter and Mono12Packed added.

    It cannot draw packed pixels, so it sends 8-bit ones in rows half as long again.
    """
    from beltsort.acquisition.genicam.aravis import Aravis

    xml = Aravis.FakeCamera.new("1").get_genicam_xml()[0]
    xml = xml.replace('"Mono8"', '"Mono12Packed"').replace(">Width</pV", ">WidthRegister</pV")
    xml = xml.replace("<pValue>WidthRegister<", "<pValue>PackedWidth<")
    added = (
        '<IntConverter Name="PackedWidth"><FormulaTo>FROM * 3 / 2</FormulaTo>'
        "<FormulaFrom>TO * 2 / 3</FormulaFrom><pValue>WidthRegister</pValue></IntConverter>"
    ) + "".join(
        f'<IntReg Name="{name}"><Address>{address}</Address><Length>4</Length>'
        "<AccessMode>RW</AccessMode><pPort>Device</pPort><Endianess>BigEndian</Endianess></IntReg>"
        for name, address in SHUTTER_REGISTERS.items()
    )
    path = folder / "features.xml"
    path.write_text(xml.replace("</RegisterDescription>", added + "</RegisterDescription>"))
    return path


def shutter_pulses():
    """The last closing and opening pulse, read from the fake camera's registers."""
    pulses = []
    with socket.socket(type=socket.SOCK_DGRAM) as control:
        for address in SHUTTER_REGISTERS.values():
            control.sendto(struct.pack(">BBHHHI", 0x42, 1, 0x80, 4, 1, address), (ADDRESS, 3956))
            pulses.append(int.from_bytes(control.recv(12)[8:]))
    return pulses
