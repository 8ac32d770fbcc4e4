import typer

from beltsort.cli.options import ConfigFile


def serve(config: ConfigFile) -> None:
    """Run the line until SIGTERM or Ctrl-C."""
    from beltsort.config import load_config
    from beltsort.daemon.logs import log_to_stderr
    from beltsort.daemon.signals import StopRequest
    from beltsort.daemon.supervisor import Daemon

    settings, stop = load_config(config), StopRequest()
    log_to_stderr("supervisor")
    with Daemon(settings) as daemon:
        typer.echo(f"Line {settings.line.name} is at {daemon.url}/v1/status", err=True)
        while not stop:
            daemon.watch(0.1)
