from beltsort.cli.options import ConfigFile


def acquire(config: ConfigFile) -> None:
    """Send the source's lines to a daemon that runs elsewhere, until they end or Ctrl-C."""
    import gc

    from beltsort.acquisition.sender import Sender
    from beltsort.config import load_config
    from beltsort.daemon.parts import open_source
    from beltsort.daemon.rundir import RunDir
    from beltsort.daemon.signals import StopRequest

    settings, stop = load_config(config), StopRequest()
    source = open_source(settings)
    endpoint = settings.source.endpoint or RunDir(settings).lines_endpoint
    sender = Sender(source, endpoint, settings.source.keys, lambda: not stop)
    gc.freeze()
    sender.run()
    print(f"Stream {sender.stream}: {sender.lines_sent} lines sent, {sender.lines_dropped} dropped")
