"""A store of simulated kernels with their pixels, as a line would have left it."""

from dataclasses import replace

from sqlalchemy import insert

from beltsort.captures.capture import open_capture
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.exhibit import write_kernel, write_references
from beltsort.pipeline.offline import inspect_capture
from beltsort.records.evidence import kernel_file, references_file
from beltsort.records.tables import evidence
from beltsort.records.writer import Writer
from beltsort.simulator.capture import write_trays
from beltsort.simulator.scene import Scene


def fill_store(state_dir, model_dir, camera="n17e", seed=3, **counts):
    """The verdicts' ids, by true label."""
    trays = write_trays(state_dir / ".trays", Scene(camera=camera, seed=seed, glint_rate=0), counts)
    model, ids, id = Model(model_dir, "cpu"), {label: [] for label in counts}, 0
    with Writer(state_dir) as writer:
        for header in trays:
            capture = open_capture(header)
            _write_references(state_dir, capture)
            for kernel, verdict in inspect_capture(capture, model):
                writer.add(replace(verdict, stream="tray"))
                writer.commit()
                ids[header.parents[2].name].append(id := id + 1)
                with kernel_file(state_dir, id).open("wb") as file:
                    write_kernel(file, kernel)
                with writer.store.writing() as connection:
                    connection.execute(insert(evidence), {"verdict": id, "bytes": 1})
    return ids


def _write_references(state_dir, capture):
    calibration = Calibration.of(capture)
    calibration.simulated = True
    path = references_file(state_dir, calibration.id)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_references(file, calibration)
