from beltsort.cli.options import USUAL_CONFIG, ConfigFile
from beltsort.errors import ConfigError


def check(config: ConfigFile = USUAL_CONFIG) -> None:
    """Verify a line's config, model, devices and timing. It fires no valve."""
    from beltsort.config import load_config
    from beltsort.daemon.checkup.checkup import Checkup
    from beltsort.daemon.checkup.result import Grade

    failures = []
    for grade, subject, words in Checkup(load_config(config)).results():
        print(f"{grade:<8} {subject:<9} {words}", flush=True)
        if grade is Grade.FAILED:
            failures.append(f"{subject}: {words}")
    if failures:
        raise ConfigError("\n  ".join([f"{config}: the line cannot sort like this", *failures]))
