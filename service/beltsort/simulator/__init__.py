"""A simulated belt and camera, with the truth about every object."""
