"""Writes parts of an ONNX graph in ONNX's text syntax, and joins them by their ports' names."""

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import compose, numpy_helper
from onnx.utils import Extractor

# `onnx` would stamp versions newer than the runtime reads, and parts must agree to be joined.
IR_VERSION, OPSET = 9, 18


def part(text: str, **weights: ArrayLike) -> onnx.ModelProto:
    """A graph whose `weights` are stored by name: integers as int64, all others as float32."""
    model = onnx.parser.parse_model(
        f'<ir_version: {IR_VERSION}, opset_import: ["" : {OPSET}]> {text}'
    )
    for name, values in weights.items():
        array = np.asarray(values)
        stored = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        model.graph.initializer.append(numpy_helper.from_array(stored, name))
    return model


def leading_to(port: str, whole: onnx.ModelProto, after: onnx.ModelProto) -> onnx.ModelProto:
    """The part of a joined graph that makes `port` of the inputs and outputs of its first part."""
    known = onnx.ModelProto()
    known.CopyFrom(whole)
    given = [*after.graph.input, *after.graph.output]
    known.graph.value_info.extend(after.graph.output)
    cut = Extractor(known).extract_model([each.name for each in given], [port])
    cut.graph.name = "kept"
    del cut.graph.value_info[:]
    return cut


def join(*parts: onnx.ModelProto, outputs: list[str]) -> onnx.ModelProto:
    """One graph with the first part's inputs. Each later part's inputs are fed by the earlier
    inputs and outputs of the same names."""
    whole = onnx.ModelProto()
    whole.CopyFrom(parts[0])
    whole.graph.output.extend(whole.graph.input)
    for number, later in enumerate(parts[1:], 1):
        # Names inside a part are its own; only its ports are shared.
        own = compose.add_prefix(later, f"{number}/", rename_inputs=False, rename_outputs=False)
        whole = compose.merge_models(
            whole,
            own,
            io_map=[(port.name, port.name) for port in own.graph.input],
            outputs=[port.name for port in (*whole.graph.output, *own.graph.output)],
            name="beltsort",
            doc_string="",
        )
    ports = {port.name: port for port in whole.graph.output}
    del whole.graph.output[:]
    whole.graph.output.extend(ports[name] for name in outputs)
    return whole
