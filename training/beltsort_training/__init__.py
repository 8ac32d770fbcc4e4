"""Fits models and exports them to ONNX. Needs the `train` extra."""
