"""A model folder: its card and its ONNX graph."""
