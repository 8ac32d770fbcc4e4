import json
from importlib.resources import files

from beltsort.cli.options import USUAL_CONFIG, ConfigFile
from beltsort.errors import ConfigError


def init(config: ConfigFile = USUAL_CONFIG) -> None:
    """Write a commented config. As it stands, it runs the simulator."""
    from beltsort_models import bundled

    template = (files("beltsort.cli") / "init.toml").read_text("utf-8")
    model = json.dumps(str(bundled("fx17")), ensure_ascii=False)
    try:
        with config.open("x", encoding="utf-8") as file:
            file.write(template.replace('"DEMO_MODEL"', model))
    except OSError as error:
        raise ConfigError(
            f"{config} cannot be made ({error.strerror}); name another file with --config"
        ) from None
    print(f"Wrote {config}. Edit it, then run `beltsort check --config {config}`.")
