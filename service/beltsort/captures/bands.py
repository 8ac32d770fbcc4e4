"""What a header says of its bands: their wavelengths, which are bad, and their exposure."""

import re

import numpy as np

from beltsort.arrays import Doubles, Ints
from beltsort.captures.header import Header

SHORTEST_NM, LONGEST_NM = 100.0, 25_000.0

_WAVENUMBERS = re.compile(r"wave ?number|cm\^?-1|cm⁻¹|1/cm", re.IGNORECASE)
_KNOWN_UNITS = re.compile(r"|nm|nano.*|[uµμ]m|micro.*|unknown|<unspecified>", re.IGNORECASE)
_BAND_NAME = re.compile(r"\s*([0-9]{3,5}(?:\.[0-9]+)?)(?:\s*(?:nm|nano\w*|\(.*\)))?\s*", re.I)
_HYSPEX_EXPOSURE_US = re.compile(r"^Integration time = ([0-9]{1,9})$", re.MULTILINE)


def listed_wavelengths_nm(header: Header) -> Doubles | None:
    """(bands,) in the file's order, bad bands included; None where the header gives none."""
    bands = header.count("bands")
    key = "wavelength" if header.text("wavelength") else "wavelengths"
    values = np.array(header.numbers(key, bands) or _from_band_names(header))
    if not values.size:
        return None
    _check_units(header)
    if values.size != bands:
        raise header.refusal(
            f"it lists {values.size} wavelengths but `bands = {bands}`. "
            "Give one wavelength for each band, or export the scan again."
        )
    if values[0] in (0, 1) and bands > 2 and (np.diff(values) == 1).all():
        raise header.refusal("`wavelength` only numbers its bands. Give each band's nanometres.")
    # No optical band is 100 µm or 1 nm long, so the size tells the unit. Stated units can be wrong.
    return (values * 1000).round(6) if np.abs(values).max() < SHORTEST_NM else values


def usable_bands(header: Header) -> tuple[Ints, tuple[float, ...]]:
    """The bands that are not marked bad, by rising wavelength: their indices, and those in nm."""
    listed_nm = listed_wavelengths_nm(header)
    if listed_nm is None:
        raise header.refusal(
            "it gives no wavelengths. Add `wavelength = {...}`, one for each band."
        )
    good = header.numbers("bbl") or [1.0] * listed_nm.size
    if len(good) != listed_nm.size or not any(good):
        raise header.refusal(
            f"`bbl` must mark each of the {listed_nm.size} bands, and not all as bad. Correct it."
        )
    order = np.argsort(listed_nm, kind="stable")
    order = order[np.array(good)[order] != 0]
    usable_nm = listed_nm[order]
    if usable_nm[0] < SHORTEST_NM or usable_nm[-1] > LONGEST_NM:
        raise header.refusal(
            f"its wavelengths run from {usable_nm[0]:g} to {usable_nm[-1]:g}, which is light in "
            "neither nanometres nor micrometres. Correct them, or mark stray bands 0 in `bbl`."
        )
    if (repeated := usable_nm[1:][np.diff(usable_nm) == 0]).size:
        raise header.refusal(
            f"two bands have the wavelength {repeated[0]:g} nm. Mark one of them 0 in `bbl`."
        )
    return order, tuple(usable_nm.tolist())


def exposure_ms(header: Header) -> float | None:
    """The exposure of all bands, as Specim, Resonon or HySpex state it."""
    if stated := header.positive("tint") or header.positive("shutter"):
        return stated
    found = _HYSPEX_EXPOSURE_US.search("\n".join(header.entries.get("description", [])))
    return (int(found[1]) / 1000 or None) if found else None


def band_exposures_ms(header: Header) -> Doubles:
    """(bands,) in the file's order, NaN where unstated. A Fenix has two sensors, timed apart."""
    exposures = np.full(header.count("bands"), exposure_ms(header) or np.nan)
    band = np.arange(1, exposures.size + 1)
    for sensor in "12":
        tint, span = header.positive(f"tint{sensor}"), header.numbers(f"vimg{sensor}")
        if tint and len(span) == 2:
            exposures[(span[0] <= band) & (band <= span[1])] = tint
    return exposures


def _from_band_names(header: Header) -> list[float]:
    """Names such as `935.61 nm` or `422.16 (423.84)`, but not `1` or `Band 120`."""
    names = header.text("band names").removesuffix(",").split(",")
    found = [match for name in names if (match := _BAND_NAME.fullmatch(name.strip()))]
    return [float(match[1]) for match in found] if len(found) == len(names) else []


def _check_units(header: Header) -> None:
    units = header.text("wavelength units")
    if _WAVENUMBERS.search(f"{units} {header.text('z plot titles')}"):
        raise header.refusal(
            "its bands are wavenumbers (cm-1), not wavelengths. Export it in nanometres."
        )
    if not _KNOWN_UNITS.fullmatch(units):
        raise header.refusal(
            f"`wavelength units = {units[:40]}` is not supported. Give nanometres or micrometres."
        )
