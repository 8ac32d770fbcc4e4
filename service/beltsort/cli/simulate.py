import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from beltsort.errors import ConfigError

_LINES = 1000


def simulate(
    out: Annotated[Path, Argument(help="The folder to write.")],
    camera: Annotated[str, Option(help="fx17 or n17e.")] = "fx17",
    bands: Annotated[
        int | None, Option(show_default="all", help="Only so many, as a multi-ROI stream has.")
    ] = None,
    product: Annotated[str, Option(help="almonds, coffee or herbs.")] = "almonds",
    belt: Annotated[str, Option(help="dark or bright.")] = "dark",
    lines: Annotated[
        int | None, Option(min=1, show_default=str(_LINES), help="An FX17 line takes 287 kB.")
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same capture.")] = 0,
    load: Annotated[
        float | None, Option(show_default="150", help="Objects in 1,000 lines.")
    ] = None,
    touching_rate: Annotated[
        float | None, Option(show_default="0.1", help="The share that lie in pairs and threes.")
    ] = None,
    defect_rate: Annotated[
        float | None, Option(show_default="0.04", help="The share of kernels with a defect.")
    ] = None,
    foreign_rate: Annotated[
        float | None, Option(show_default="0.01", help="The share that are foreign.")
    ] = None,
    empty_lines: Annotated[
        int | None, Option(show_default="128", help="Bare belt first; 0 starts on a covered belt.")
    ] = None,
    only: Annotated[
        str | None, Option(metavar="LABEL", help="One class: good, patch, stale, foreign or damp.")
    ] = None,
    trays: Annotated[
        str | None,
        Option(
            metavar="LABEL=N,...",
            help="Write class folders to train on, such as good=300,patch=20,stale=20.",
        ),
    ] = None,
) -> None:
    """Write a simulated capture with its truth, or trays to train on."""
    from beltsort.simulator.capture import write_scene, write_trays
    from beltsort.simulator.scene import Scene

    mix = _given(
        only=only, touching_rate=touching_rate, defect_rate=defect_rate, foreign_rate=foreign_rate
    )
    feed = _given(load=load, empty_lines=empty_lines)
    scene = Scene(camera=camera, product=product, belt=belt, seed=seed, **feed, **mix)
    if bands is not None:
        scene = replace(scene, wavelengths_nm=scene.profile.multi_roi_nm(bands))
    if trays is None:
        print(write_scene(out, scene, lines or _LINES))
    elif clashes := [*mix, *_given(lines=lines)]:
        option = "--" + clashes[0].replace("_", "-")
        raise ConfigError(f"--trays decides what lies on the belt; leave out {option}")
    else:
        print(*write_trays(out, scene, _counts(trays)), sep="\n")


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _counts(trays: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for part in trays.split(","):
        found = re.fullmatch(r" *(\w+) *= *([1-9][0-9]{0,8}) *", part)
        if not found or found[1] in counts:
            raise ConfigError(
                f"--trays cannot use {part!r}; give each label once, with a count of 1 or more, "
                "as in good=300,patch=20"
            )
        counts[found[1]] = int(found[2])
    return counts
