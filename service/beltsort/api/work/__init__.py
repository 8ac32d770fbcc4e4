"""Heavy work, which child processes do in the time that the line leaves over."""
