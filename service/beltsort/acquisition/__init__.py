"""Sources of lines, and both ends of the stream that carries them."""
