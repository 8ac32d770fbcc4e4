from typing import Annotated, Literal
from urllib.parse import quote

from typer import Option, Typer

from beltsort.cli.options import USUAL_CONFIG, ConfigFile, connect

token = Typer(help="Named tokens. Commands use the one in BELTSORT_TOKEN, or else the first.")


@token.command("list")
def list_tokens(config: ConfigFile = USUAL_CONFIG) -> None:
    """Who has one."""
    for each in connect(config).get("/v1/tokens")["items"]:
        print(f"{each['name']}: {each['role']}")


@token.command()
def add(
    name: str,
    role: Annotated[Literal["operator", "quality"], Option()] = "operator",
    config: ConfigFile = USUAL_CONFIG,
) -> None:
    """Print a new token for this person. It cannot be shown again."""
    print(connect(config).call("POST", "/v1/tokens", {"name": name, "role": role})["token"])


@token.command()
def revoke(name: str, config: ConfigFile = USUAL_CONFIG) -> None:
    """It stops working at once. What was done with it stays on record."""
    connect(config).call("DELETE", f"/v1/tokens/{quote(name, safe='')}")
