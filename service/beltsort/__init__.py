"""Inline hyperspectral sorting: camera lines in; verdicts, valves and metrics out."""

import os

# ONNX Runtime reads this once, when it is first imported; its API switch can come too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
