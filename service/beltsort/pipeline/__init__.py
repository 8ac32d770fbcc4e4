"""From raw lines to verdicts, with no sockets and no clock."""
