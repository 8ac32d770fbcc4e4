from beltsort.cli.options import ConfigFile


def acquire(config: ConfigFile) -> None:
    """Send the source's lines to a daemon that runs elsewhere, until they end or Ctrl-C."""
    import gc

    from beltsort.acquisition.feed import Feed
    from beltsort.config import load_config
    from beltsort.daemon.logs import log_to_stderr
    from beltsort.daemon.parts import open_source
    from beltsort.daemon.rundir import RunDir
    from beltsort.daemon.signals import StopRequest

    settings, stop = load_config(config), StopRequest()
    log_to_stderr(settings.line.name, "acquisition")
    source = open_source(settings)
    endpoint = settings.source.endpoint or RunDir(settings).lines_endpoint
    feed = Feed(source, endpoint, settings.source.keys)
    gc.freeze()
    feed.run(lambda: not stop)
    print(f"{feed.lines_sent} lines sent, {feed.lines_dropped} dropped")
