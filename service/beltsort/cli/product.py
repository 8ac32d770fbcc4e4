from typing import Annotated, Any
from urllib.parse import quote

from typer import Option, Typer

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect

product = Typer(help="Named recipes, which a lot applies when it is opened.")

Setting = Annotated[float | None, Option(show_default="as in the config file")]


@product.command("list")
def list_products(config: ConfigFile = USUAL_CONFIG) -> None:
    """Every product, with its recipe."""
    for each in connect(config).get("/v1/products")["items"]:
        _show(each)


@product.command("set")
def set_product(
    name: str,
    model: Annotated[str, Option(metavar="ID", help="From `beltsort model list`.")],
    threshold: Annotated[float | None, Option(show_default="the model's own")] = None,
    exposure_ms: Setting = None,
    belt_speed_mm_s: Setting = None,
    margin_ms: Setting = None,
    min_pulse_ms: Setting = None,
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Make or replace a product."""
    recipe = {
        "model": model,
        "threshold": threshold,
        "exposure_ms": exposure_ms,
        "belt_speed_mm_s": belt_speed_mm_s,
        "margin_ms": margin_ms,
        "min_pulse_ms": min_pulse_ms,
    }
    _show(connect(config).call("PUT", f"/v1/products/{quote(name, safe='')}", recipe))


def _show(product: dict[str, Any]) -> None:
    name = product.pop("name")
    settings = (f"{key} {value}" for key, value in product.items() if value is not None)
    print(f"{name}: {', '.join(settings)}")
