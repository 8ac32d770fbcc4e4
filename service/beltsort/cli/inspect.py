def inspect() -> None:
    """Find and judge the kernels in a capture."""
