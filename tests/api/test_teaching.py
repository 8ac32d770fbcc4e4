import io
import json
import shutil
import zipfile
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

from beltsort.api.access.first_token import load_token
from beltsort.api.work.tasks import explaining
from beltsort.cli import app
from beltsort.model.folder import read_card
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.overlay import FalseColour
from beltsort.records.evidence import kernel_file, references_file
from beltsort_models import bundled
from tests.api.served import StillLine, eventually, problem, serve
from tests.api.stored import fill_store
from tests.model.graphs import graph, write_model


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The demo model's card is made to say that it is real, so only the kernels are simulated."""
    state = tmp_path_factory.mktemp("state")
    model = shutil.copytree(bundled("n17e"), state / ".model")
    card = read_card(model).model_copy(update={"simulated": False})
    (model / "card.json").write_text(card.model_dump_json())
    ids = fill_store(state, model, good=8, patch=4, damp=9)
    with serve(StillLine(), state, model) as http:
        http.headers["Authorization"] = f"Bearer {load_token(state)}"
        yield SimpleNamespace(http=http, state=state, **ids)


@pytest.fixture
def http(served):
    yield served.http
    label(served.http, listed(served.http, labelled=True), None)


def listed(http, **filters):
    return [one["verdict"]["id"] for one in http.get("/v1/kernels", params=filters).json()["items"]]


def label(http, ids, taught):
    return http.put("/v1/labels", json={"ids": ids, "taught": taught}).json()


def candidate(http, **lesson):
    assert http.post("/v1/teaching", json=lesson).status_code == 202
    eventually(lambda: http.get("/v1/training").json()["state"] != "running")
    job = http.get("/v1/training").json()
    assert job["state"] == "done", job
    return http.get(f"/v1/models/{job['model']}").json()


def test_many_are_labelled_at_once_and_found_by_each_filter(served, http):
    first, second = served.damp[:2]
    assert label(http, [second, first, 999], "Wet  Ones") == {
        "labelled": [first, second],
        "evicted": [999],
    }
    assert listed(http, labelled=True) == listed(http, taught="wet ones") == [first, second]
    assert len(listed(http, labelled=False)) == 19
    assert listed(http, label="patch", reason="model") == served.patch
    assert listed(http, reason="foreign", newest_first=True, limit=3) == served.damp[:-4:-1]
    assert listed(http, label="unheard of") == []
    assert http.get("/v1/teaching").json()["own"] == {"wet ones": 2}
    event = http.get("/v1/events?kind=label").json()["items"][-1]
    assert (event["person"], event["new"]) == ("admin", "wet ones")


def test_the_picture_is_the_kernel_and_the_map_marks_only_a_patch(served, http):
    verdict = http.get(f"/v1/verdicts/{served.good[0]}").json()
    png = np.frombuffer(http.get(f"/v1/kernels/{verdict['id']}/picture.png").content, np.uint8)
    picture = cv2.imdecode(png, cv2.IMREAD_UNCHANGED)
    inside = picture[picture[..., 3] > 0]
    assert len(inside) == verdict["area_px"]
    assert inside[:, 0].mean() > inside[:, 2].mean() > 80  # water darkens the long wavelengths

    def explained(ids):
        return [http.get(f"/v1/kernels/{id}/explanation").json() for id in ids]

    def oddest(found):
        return np.nanmax(np.array(found["map"]["values"], float)) / found["map"]["usual"]

    def outside(found):
        spectrum, good = np.array(found["spectrum"]), found["good"]
        return np.mean((spectrum < good["low"]) | (spectrum > good["high"]))

    good, patch, damp = map(explained, (served.good, served.patch, served.damp))
    assert {found["map"]["source"] for found in patch} == {"oddness"}
    assert np.median(list(map(oddest, good))) < 1 < np.median(list(map(oddest, patch)))
    assert np.median(list(map(outside, good))) < 0.2 < 0.4 < min(map(outside, damp))


def test_a_bad_element_beyond_a_kernels_box_leaves_its_picture_alone():
    white, nm = np.full((12, 40), 1000, np.float32), np.linspace(1000, 1600, 12)
    white[:, 25] = 0
    lines = np.random.default_rng(0).integers(100, 900, (30, 12, 40), np.uint16)
    shown = FalseColour(Calibration(0 * white, white, nm, 4095))
    np.testing.assert_array_equal(shown(lines[..., :10].copy()), shown(lines)[:, :10])


def test_a_graphs_own_map_is_shown_as_such(served, http, tmp_path):
    mapping = graph("float[k] novelty)", "float[k] novelty, float[k, l, s] map)")
    mapping.graph.node.add(op_type="Identity", input=["mask"], output=["map"])
    verdict = http.get(f"/v1/verdicts/{served.good[0]}").json()
    references = references_file(served.state, verdict["calibration"])
    counts = kernel_file(served.state, verdict["id"])
    found = json.loads(explaining.explain(counts, references, write_model(tmp_path, mapping)))
    assert (found["map"]["source"], found["good"]) == ("model", None)
    assert np.nanmax(np.array(found["map"]["values"], float)) == 1


def test_neither_a_damaged_file_nor_the_viewers_death_stops_the_pictures(served, http):
    route, path = (
        f"/v1/kernels/{served.good[1]}/picture.png",
        kernel_file(served.state, served.good[1]),
    )
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    assert "cannot be used" in problem(http.get(route), 422)
    path.unlink()
    assert "evicted" in problem(http.get(route), 404)
    path.write_bytes(whole)
    (viewer,) = (one for one in psutil.Process().children() if "explaining" in one.cmdline())
    assert viewer.nice() == 19
    viewer.kill()
    eventually(lambda: http.get(route).status_code == 200)


def test_the_export_is_data_to_train_on(served, http, tmp_path):
    assert "label some first" in problem(http.get("/v1/teaching/kernels.zip"), 409)
    label(http, served.good, "good")
    label(http, served.damp, "damp")
    label(http, served.damp[:1], None)
    content = http.get("/v1/teaching/kernels.zip").content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        withdrawn = json.loads(archive.read("kernels.json"))["withdrawn"]
    assert set(withdrawn) & {*served.good, *served.damp} == {served.damp[0]}
    (data := tmp_path / "kernels.zip").write_bytes(content)
    arguments = ["train", data, "--accept", "good", "--out", tmp_path / "model", "--no-report"]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    card = read_card(tmp_path / "model")
    assert (card.provenance["examples"], card.simulated) == ({"damp": 8, "good": 8}, True)


def test_a_candidate_is_previewed_and_discarded_and_the_line_never_notices(served, http):
    label(http, served.damp[:5], "damp")
    setup = http.get("/v1/setup").json()
    model = candidate(http)
    assert model["card"]["provenance"]["parent"] == setup["recipe"]["model"]
    assert (model["card"]["accept"], model["card"]["simulated"]) == (["good"], True)
    preview = http.post("/v1/recheck", json={"model": model["id"], "kernels": 100}).json()
    assert (preview["judged"], preview["accepted"]) == (21, 8)
    changes = [(one["id"], one["taught"], one["new"]["label"]) for one in preview["changes"]]
    assert changes == [
        (id, "damp" if id in served.damp[:5] else None, "damp") for id in served.damp
    ]

    route = f"/v1/models/{model['id']}"
    http.put("/v1/products/wet", json={"model": model["id"]})
    assert "the product wet" in problem(http.delete(route), 409)
    http.delete("/v1/products/wet")
    assert "the line runs it" in problem(http.delete(f"/v1/models/{setup['recipe']['model']}"), 409)
    assert (http.delete(route).status_code, http.get(route).status_code) == (204, 404)
    assert http.get("/v1/setup").json() == setup


def test_another_products_labels_teach_nothing_and_its_model_is_kept(served, http):
    judge = http.get("/v1/teaching").json()["model"]
    label(http, served.damp, "damp")
    with serve(StillLine(), served.state, bundled("fx17")) as other:
        other.headers.update(http.headers)
        labels = other.get("/v1/teaching").json()
        assert (labels["own"], labels["others"]) == ({}, {"damp": 9})
        assert "or its kin judged" in problem(other.post("/v1/teaching", json={}), 409)
    with serve(StillLine(), served.state, bundled("n17e")) as third:
        third.headers.update(http.headers)
        assert "its verdicts" in problem(third.delete(f"/v1/models/{judge}"), 409)


def test_without_the_extra_it_says_what_to_install(http, monkeypatch):
    assert http.get("/v1/teaching").json()["obstacle"] is None
    monkeypatch.setattr("beltsort.api.models.teaching.find_spec", lambda name: None)
    assert "pip install '.[train]'" in http.get("/v1/teaching").json()["obstacle"]
    assert "pip install '.[train]'" in problem(http.post("/v1/teaching", json={}), 409)
