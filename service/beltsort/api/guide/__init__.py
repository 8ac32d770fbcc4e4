"""The guided set-up: from first light to a line that sorts."""
