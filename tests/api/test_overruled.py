"""An operator's next lot must not undo what quality did to the model or threshold."""

import pytest

from beltsort.model.shelf import Shelf
from tests.api.served import problem, serve
from tests.api.test_lots import opened, product
from tests.model.graphs import write_model


@pytest.fixture
def open_as_operator(quality):
    token = quality.post("/v1/tokens", json={"name": "Ola", "role": "operator"}).json()["token"]
    headers = {"Authorization": f"Bearer {token}"}
    return lambda name, **more: quality.post(
        "/v1/lots", json={"name": name} | more, headers=headers
    )


def marks(client):
    return {
        each["name"]: each["overruled_by"] for each in client.get("/v1/products").json()["items"]
    }


def test_an_operator_cannot_bring_back_a_model_that_was_rolled_back(
    quality, open_as_operator, line, tmp_path
):
    good = quality.get("/v1/setup").json()["recipe"]["model"]
    bad = Shelf(tmp_path).add(write_model(tmp_path / "bad", method="bad"))
    product(quality, "almonds", model=bad)
    product(quality, "premium", model=bad, threshold=0.2)
    product(quality, "walnuts")
    assert open_as_operator("A", product="almonds").status_code == 201
    quality.post("/v1/models/rollback")
    assert marks(quality) == {"almonds": "admin", "premium": "admin", "walnuts": None}

    assert open_as_operator("B", product="walnuts").status_code == 201
    assert "admin has replaced" in problem(open_as_operator("C", product="almonds"), 409)
    assert (line.setup.lot, line.setup.recipe.model) == ("B", good)
    assert open_as_operator("C").status_code == 201

    product(quality, "almonds", model=good)
    assert open_as_operator("D", product="almonds").status_code == 201
    assert line.setup.recipe.model == good


def test_a_new_threshold_stands_until_quality_goes_back_or_opens_the_product(
    quality, open_as_operator, line
):
    product(quality, "almonds", threshold=0.4)
    product(quality, "premium", threshold=0.1)
    opened(quality, "A", product="almonds")
    for threshold, mark in [(0.3, "admin"), (0.4, None), (0.2, "admin")]:
        quality.put("/v1/threshold", json={"threshold": threshold})
        assert marks(quality) == {"almonds": mark, "premium": None}
    problem(open_as_operator("B", product="almonds"), 409)
    assert line.setup.recipe.threshold == 0.2

    opened(quality, "B", product="almonds")
    assert (line.setup.recipe.threshold, marks(quality)["almonds"]) == (0.4, None)


def test_another_model_in_the_config_file_overrules_too_and_a_restart_does_not(
    line, tmp_path, bearer
):
    first, second = (write_model(tmp_path / name, method=name) for name in "ab")
    with serve(line, tmp_path, first) as client:
        client.headers.update(bearer)
        product(client)
    for model, mark in [(first, None), (second, "config file"), (second, "config file")]:
        with serve(line, tmp_path, model) as client:
            assert marks(client) == {"almonds": mark}
