"""Model folders written by hand."""

import hashlib
import json

import onnx

SIGNATURE = """
<ir_version: 9, opset_import: ["" : 18, "com.microsoft" : 1]>
judge (float[k, l, s, 3] cube, float[k, l, s] mask)
    => (float[k, ?] probabilities, float[k, 3] embedding, float[k] novelty)
<int64[2] bins = {1, 2}, float[3, 2] weights = {9, 0, 0, 0, 0, 9}>
"""
BODY = """{
    embedding = ReduceMean <keepdims = 0> (cube, bins)
    logits = MatMul(embedding, weights)
    probabilities = Softmax(logits)
    novelty = ReduceSum <keepdims = 0> (mask, bins)
}"""
CARD = {
    "method": "by-hand",
    "wavelengths_nm": [1000, 1200, 1400],
    "input_units": "reflectance",
    "classes": ["good", "bad"],
    "accept": ["good"],
    "simulated": False,
}


def graph(old="", new=""):
    """A graph that calls a kernel `good` if its first band is brighter than its last."""
    return onnx.parser.parse_model((SIGNATURE + BODY).replace(old, new))


def write_model(folder, model=None, **card):
    encoded = model if isinstance(model, bytes) else (model or graph()).SerializeToString()
    folder.mkdir(exist_ok=True)
    (folder / "model.onnx").write_bytes(encoded)
    digest = hashlib.sha256(encoded).hexdigest()
    (folder / "card.json").write_text(json.dumps(CARD | {"graph_sha256": digest} | card))
    return folder
