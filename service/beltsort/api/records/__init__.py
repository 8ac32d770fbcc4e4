"""What the line has stored: verdicts, events, kernels, lots and products."""
