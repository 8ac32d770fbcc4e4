"""Steps of the set-up that lapse, in front of a line that only holds a status."""

from beltsort.api.access.first_token import load_token
from beltsort.api.guide.order import Haul
from beltsort.api.guide.trays import TRAINED, NewTray, Trays
from beltsort.records import notes
from beltsort.records.setup import stored_setup
from tests.api.served import SeeingLine, configured, eventually, problem, serve

HAUL = Haul(kernels=5, megabytes=1, lines_lost=0, cut_short=None, samples=8, line_rate_hz=100)


def test_training_is_done_only_while_the_trays_are_those_it_used(quality, writer, tmp_path):
    def add(label):
        (capture := tmp_path / "capture").mkdir()
        return Trays(configured(tmp_path)).add(NewTray(label=label, accept=False), capture, HAUL).id

    def trained():
        return quality.get("/v1/checklist").json()["done"]["train"]

    model, used = quality.get("/v1/setup").json()["recipe"]["model"], [add("stale")]
    with writer.store.writing() as connection:
        notes.put(connection, TRAINED, {"model": model, "trays": used})
    assert trained()
    later = add("damp")
    assert not trained()
    quality.delete(f"/v1/trays/{later}").raise_for_status()
    assert trained()
    quality.delete(f"/v1/trays/{used[0]}").raise_for_status()
    assert not trained()


def test_an_exposure_is_kept_and_another_voids_the_signature_for_the_picture(tmp_path):
    camera = {"kind": "genicam", "address": "127.0.0.1", "header": "camera.hdr"}
    source = camera | {"exposure_ms": 1, "line_rate_hz": 100}
    with serve(SeeingLine(), tmp_path, source=source) as http:
        http.headers["Authorization"] = f"Bearer {load_token(tmp_path)}"
        assert http.put("/v1/checklist/focus").json()["signed"]["focus"]["person"] == "admin"
        too_long = http.put("/v1/camera", json={"exposure_ms": 11})
        assert "longer than a line" in problem(too_long, 409)
        http.put("/v1/camera", json={"exposure_ms": 2.5}).raise_for_status()
        eventually(lambda: http.get("/v1/camera").json()["exposure_ms"] == 2.5)
        assert not http.get("/v1/checklist").json()["done"]["focus"]
    config = configured(tmp_path, source=source)
    assert stored_setup(config).recipe.applied_to(config).source.exposure_ms == 2.5
