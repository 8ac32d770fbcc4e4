"""What `beltsort check` finds out about a line, without disturbing it if it is running."""
