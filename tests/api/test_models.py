import io
import zipfile

import pytest

from beltsort.model.folder import read_card
from beltsort.model.shelf import Shelf
from beltsort.verdict import Reason
from tests.api.served import problem, serve
from tests.model.graphs import write_model
from tests.records.made_up import accepted, rejected, store


def packed(folder, under="models/new/"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path in folder.iterdir():
            archive.writestr(under + path.name, path.read_bytes())
    return file.getvalue()


def running(client):
    recipe = client.get("/v1/setup").json()["recipe"]
    return recipe["model"].split("-")[0], recipe["threshold"]


def test_an_upload_is_kept_inside_the_shelf_and_is_not_activated(quality, tmp_path):
    new = write_model(tmp_path / "new", method="new")
    reply = quality.post("/v1/models", content=packed(new, under="../../../"))
    assert reply.status_code == 201, reply.text
    listed = quality.get("/v1/models").json()["items"]
    assert [(each["card"]["method"], each["active"]) for each in listed] == [
        ("by-hand", True),
        ("new", False),
    ]
    assert listed[1] == reply.json()
    assert len(list(tmp_path.parent.glob("card.json"))) == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"model": b"junk"}, "model.onnx"),
        ({"input_units": "other"}, "reflectance"),
        ({"method": "../x"}, "plain name"),
        (None, "cannot be unpacked"),
    ],
)
def test_a_wrong_upload_is_refused_by_its_cause(quality, tmp_path, fault, cause):
    body = packed(write_model(tmp_path / "wrong", **fault)) if fault else b"not a zip"
    assert cause in problem(quality.post("/v1/models", content=body), 422)
    assert len(quality.get("/v1/models").json()["items"]) == 1


def test_the_latest_choice_of_model_stands_after_a_restart(line, tmp_path, bearer):
    first, second, third = (write_model(tmp_path / name, method=name) for name in "abc")
    id = Shelf(tmp_path).add(second)
    with serve(line, tmp_path, first) as client:
        client.headers.update(bearer)
        problem(client.post("/v1/models/rollback"), 409)
        problem(client.post(f"/v1/models/x{id}/activate"), 404)
        client.put("/v1/threshold", json={"threshold": 0.2})
        client.post(f"/v1/models/{id}/activate")
        assert running(client) == ("b", None)
        client.post("/v1/models/rollback")
        assert running(client) == ("a", 0.2)
        client.post("/v1/models/rollback")
    with serve(line, tmp_path, first) as client:
        assert running(client) == ("b", None)
    with serve(line, tmp_path, third) as client:
        assert running(client) == ("c", None)


def test_a_threshold_is_previewed_on_what_the_active_models_score_decided(quality, writer):
    model = quality.get("/v1/setup").json()["recipe"]["model"]
    store(
        writer,
        accepted(model=model, score=0.45),  # too far back
        accepted(model=model, score=0.1),
        accepted(model=model, score=0.3),
        rejected(model=model, score=0.6),
        rejected(model=f"{model}@0.2", score=0.25),
        rejected(model=model, score=0.1, reason=Reason.FOREIGN),
        accepted(model="another", score=0.4),
    )
    shown = quality.get("/v1/threshold/preview?threshold=0.3&kernels=6").json()
    counts = {"kernels": 4, "rejected": 2, "would_reject": 2}
    assert shown.items() >= (counts | {"newly_rejected": 1, "newly_accepted": 1}).items()
    assert running(quality)[1] is None


@pytest.mark.parametrize(
    "damage", [lambda card: card[:40], lambda card: card.replace("0.5", "0.9")]
)
def test_a_damaged_card_hides_only_its_own_model_until_that_is_added_again(
    quality, tmp_path, damage
):
    def listed():
        models = quality.get("/v1/models").json()
        return [each["card"]["method"] for each in models["items"]], models["damaged"]

    shelf, spare = Shelf(tmp_path), write_model(tmp_path / "spare", method="spare")
    card = shelf.folder(shelf.add(spare)) / "card.json"
    card.write_text(damage(read_card(spare).model_dump_json()))
    assert listed() == (["by-hand"], [card.parent.name])
    shelf.add(spare)
    assert listed() == (["by-hand", "spare"], [])


def test_adding_a_model_again_mends_its_damaged_graph(tmp_path):
    shelf, model = Shelf(tmp_path), write_model(tmp_path / "model")
    graph = shelf.folder(shelf.add(model)) / "model.onnx"
    graph.write_bytes(b"junk")
    shelf.add(model)
    assert graph.read_bytes() == (model / "model.onnx").read_bytes()


def test_a_recheck_of_an_unknown_lot_is_refused(quality):
    assert "'2026-141'" in problem(quality.post("/v1/recheck", json={"lot": "2026-141"}), 404)
