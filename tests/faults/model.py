"""A model that judges rightly, but gives NaN, raises or crawls for kernels with a mark."""

import time

import numpy as np

from beltsort.model.session import Model
from tests.model.graphs import graph, write_model

GIVES_NAN, RAISES, CRAWLS = 0.75, 0.85, 0.95
"""Reflectances at 1200 nm."""

_STEPS = """
    plain = MatMul(embedding, weights)
    one = Constant <value = int64 {1}> ()
    band = Gather <axis = 3> (cube, one)
    peak = ReduceMax <keepdims = 0> (band)
    bounds = Constant <value = float[3] {0.7, 0.8, 0.9}> ()
    above = Greater(peak, bounds)
    steps = Cast <to = 7> (above)
    mark = ReduceSum <keepdims = 0> (steps)

    sizes = Constant <value = int64[4, 2] {1, 1, 1, 1, 1, 1, SIZE, SIZE}> ()
    size = Gather(sizes, mark)
    square = ConstantOfShape(size)
    product = MatMul(square, square)
    zero = ReduceMax <keepdims = 0> (product)

    indices = Constant <value = int64[4] {0, 1, 99, 0}> ()
    index = Gather(indices, mark)
    radicands = Constant <value = float[2] {0, -1}> ()
    radicand = Gather(radicands, index)
    root = Sqrt(radicand)
    logits = Sum(plain, root, zero)
"""


def write_touchy_model(folder, crawl_s):
    """A kernel that makes it crawl takes at least so long on this machine."""
    trial = Model(_write(folder, 1000), "cpu")
    cube, mask = np.full((1, 2, 2, 3), CRAWLS, np.float32), np.ones((1, 2, 2), np.float32)
    times_s = []
    for _ in range(3):
        start_s = time.process_time()
        trial.run(cube, mask)
        times_s.append(time.process_time() - start_s)
    return _write(folder, round(1000 * (crawl_s / min(times_s)) ** (1 / 3)))


def _write(folder, size):
    steps = _STEPS.replace("SIZE", str(size))
    return write_model(folder, graph("logits = MatMul(embedding, weights)", steps))
