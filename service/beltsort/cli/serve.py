from beltsort.cli.options import ConfigFile


def serve(config: ConfigFile) -> None:
    """Run the line until SIGTERM or Ctrl-C."""
    from beltsort.config import load_config
    from beltsort.daemon.logs import log_to_stderr
    from beltsort.daemon.service import run_line

    settings = load_config(config)
    log_to_stderr(settings.line.name, "supervisor")
    run_line(settings)
