import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option, echo

from beltsort.errors import ConfigError

if TYPE_CHECKING:
    from beltsort.daemon.bench.subject import Subject
    from beltsort.daemon.bench.trial import Trial
    from beltsort.daemon.bench.usage import Stage


def _of_load(help: str, **more: Any) -> Any:
    return Option(help=help, rich_help_panel="The load", **more)


def bench(
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="Measure this line. Its devices and state are left alone."),
    ] = None,
    camera: Annotated[
        str | None, Option(show_default="fx17", help="Without --config: fx17 or n17e.")
    ] = None,
    model: Annotated[
        Path | None,
        Option(metavar="DIR", show_default="the line's, or the demo's", help="The model to run."),
    ] = None,
    rate: Annotated[
        float | None,
        Option(
            min=10, max=30_000, show_default="a search", help="Try only this many lines a second."
        ),
    ] = None,
    first_rate: Annotated[
        float | None,
        Option(min=10, max=30_000, show_default="the line's", help="Where the search begins."),
    ] = None,
    seconds: Annotated[float, Option(min=3, help="How long each rate must be held.")] = 8,
    stages: Annotated[bool, Option(help="First time each stage by itself.")] = True,
    as_json: Annotated[bool, Option("--json", help="Print each trial as a line of JSON.")] = False,
    capture: Annotated[
        Path | None, _of_load("Play this over and over, in place of simulated kernels.")
    ] = None,
    bands: Annotated[
        int | None, _of_load("Send only so many, as a multi-ROI stream.", show_default="all")
    ] = None,
    product: Annotated[str | None, _of_load("almonds, coffee or herbs.")] = None,
    load: Annotated[
        float | None, _of_load("Objects in 1,000 lines; 0 is an empty belt.", show_default="150")
    ] = None,
    coverage: Annotated[
        float | None, _of_load("Or the share of the belt to cover.", min=0, max=0.6)
    ] = None,
    touching_rate: Annotated[
        float | None, _of_load("The share that lie in pairs and threes.", show_default="0.1")
    ] = None,
    defect_rate: Annotated[
        float | None, _of_load("The share with a defect, to be rejected.", show_default="0.04")
    ] = None,
) -> None:
    """Measure the line rate and latency that this machine holds, and where the time goes."""
    from beltsort.config import load_config
    from beltsort.daemon.bench.load import Load
    from beltsort.daemon.bench.own import own_line, require_idle
    from beltsort.daemon.bench.search import search
    from beltsort.daemon.bench.subject import Subject
    from beltsort.daemon.bench.trial import run_stages, run_trial
    from beltsort.daemon.signals import StopRequest

    if config and camera:
        raise ConfigError(f"{config} says which camera the line has; leave out --camera")
    feed = Load(
        capture=capture, bands=bands, product=product, load=load, coverage=coverage,
        touching_rate=touching_rate, defect_rate=defect_rate,
    )  # fmt: skip
    if line := config and load_config(config):
        subject = own_line(line, model, feed)
    else:
        subject = Subject.reference((camera or "fx17").lower(), model, feed)
    timed = run_stages(subject, rate or subject.usual_hz) if stages else {}
    stop = StopRequest()

    def check() -> None:
        if stop:
            raise KeyboardInterrupt
        if line:
            require_idle(line)

    def attempt(line_rate_hz: float) -> Trial:
        check()
        echo(f"Trying {line_rate_hz:,.0f} lines/s for {seconds:g} s...", err=True)
        return run_trial(subject, line_rate_hz, seconds, check)

    trials = map(attempt, [rate]) if rate else search(attempt, first_rate or subject.usual_hz)
    if not (_print_json if as_json else _print_words)(subject, timed, trials):
        raise Exit(1)


def _print_json(subject: Subject, stages: dict[str, Stage], trials: Iterator[Trial]) -> bool:
    """Each line stands alone, so the last one holds the result. Says whether any rate was held."""
    (bands, samples), held_hz = subject.shape, 0.0
    common = {
        "camera": {"samples": samples, "bands": bands, "line_rate_hz": subject.camera_hz},
        "model": subject.model_id,
        "simulated": subject.simulated,
        "stages": stages,
    }
    for trial in trials:
        held_hz = held_hz if trial.shortfalls else max(held_hz, trial.line_rate_hz)
        so_far = {"sustained_hz": held_hz, "headroom": round(held_hz / subject.camera_hz, 2)}
        print(json.dumps(asdict(trial) | so_far | common), flush=True)
    return held_hz > 0


def _print_words(subject: Subject, stages: dict[str, Stage], trials: Iterator[Trial]) -> bool:
    from beltsort.daemon.bench import wording

    print(wording.introduction(subject), *wording.stage_table(stages), sep="\n", flush=True)
    best, failed = None, False
    for trial in trials:
        print(wording.outcome(trial), flush=True)
        best, failed = (best, True) if trial.shortfalls else (trial, failed)
    if best:
        print(*wording.conclusion(subject, best, at_its_limit=failed), sep="\n")
    return best is not None
