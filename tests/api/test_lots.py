from datetime import UTC, datetime

from beltsort.errors import RefusalError
from beltsort.records.event import Event
from beltsort.verdict import Ejection
from tests.api.served import problem
from tests.records.made_up import accepted, rejected, scheduled, store


def opened(client, name, **more):
    """The lot's route."""
    reply = client.post("/v1/lots", json={"name": name} | more)
    assert reply.status_code == 201, reply.text
    return f"/v1/lots/{reply.json()['id']}"


def product(client, name="almonds", **recipe):
    model = client.get("/v1/setup").json()["recipe"]["model"]
    return client.put(f"/v1/products/{name}", json={"model": model} | recipe)


def test_opening_a_lot_applies_its_product_and_closes_the_one_before(quality, line):
    product(quality, threshold=0.3, belt_speed_mm_s=250)
    first, second = opened(quality, "A"), opened(quality, "B", product="almonds")
    assert (line.setup.lot, line.setup.product) == ("B", "almonds")
    assert (line.setup.recipe.threshold, line.setup.recipe.belt_speed_mm_s) == (0.3, 250)
    assert [quality.get(lot).json()["state"] for lot in (first, second)] == ["closed", "open"]
    changes = quality.get(f"{second}/report").json()["changes"]
    assert [(each["person"], each["kind"], each["old"], each["new"]) for each in changes] == [
        ("admin", "lot", "A", "B"),
        ("admin", "threshold", None, 0.3),
        ("admin", "belt_speed_mm_s", None, 250),
    ]
    assert quality.post(f"{second}/close").json()["state"] == "closed"
    assert (line.setup.lot, line.setup.recipe.belt_speed_mm_s) == (None, 250)
    problem(quality.post(f"{second}/close"), 409)


def test_a_lot_that_cannot_be_opened_changes_nothing(quality, line):
    def refuse(setup):
        raise RefusalError("the camera lacks its bands")

    product(quality, threshold=0.3)
    opened(quality, "A")
    before = [quality.get(f"/v1/{what}").json() for what in ("setup", "lots", "events")]
    for lot, status, cause in [
        ({"name": "A", "product": "almonds"}, 409, "opened only once"),
        ({"name": "B", "product": "walnuts"}, 404, "walnuts"),
        ({"name": "auto-2030-01-01"}, 422, "automatic"),
        ({"name": " "}, 422, "name"),
        ({"name": "two\nlines"}, 422, "name"),
    ]:
        assert cause in problem(quality.post("/v1/lots", json=lot), status)
    line.prepare = refuse
    problem(quality.post("/v1/lots", json={"name": "B", "product": "almonds"}), 409)
    assert [quality.get(f"/v1/{what}").json() for what in ("setup", "lots", "events")] == before
    assert (line.setup.lot, line.setup.recipe.threshold) == ("A", None)


def test_lots_and_events_are_paged_from_the_newest_and_lots_are_searched(quality):
    def page(route, key, **query):
        found = quality.get(route, params={"newest_first": True, "limit": 2} | query).json()
        return [each[key] for each in found["items"]], found["next"]

    for name in ("Farm-1", "50%", "farm-2", "co-op"):
        opened(quality, name)
    names, after = page("/v1/lots", "name")
    assert names == ["co-op", "farm-2"]
    assert page("/v1/lots", "name", after=after)[0] == ["50%", "Farm-1"]
    assert page("/v1/lots", "name", search="FARM")[0] == ["farm-2", "Farm-1"]
    assert page("/v1/lots", "name", search="%")[0] == ["50%"]
    assert page("/v1/events", "detail", lot="50%")[0] == ["closed", "opened"]


def test_a_product_needs_a_known_model_and_is_replaced_on_record(quality):
    assert "no model has the id" in problem(product(quality, model="../../etc"), 409)
    assert "threshold" in problem(product(quality, threshold=1.5), 422)
    product(quality, threshold=0.3)
    product(quality, threshold=0.4)
    assert [each["threshold"] for each in quality.get("/v1/products").json()["items"]] == [0.4]
    replaced = quality.get("/v1/events?kind=product").json()["items"][1]
    assert (replaced["old"]["threshold"], replaced["new"]["threshold"]) == (0.3, 0.4)
    assert quality.delete("/v1/products/almonds").status_code == 204
    problem(quality.get("/v1/products/almonds"), 404)


def test_a_missed_reject_holds_its_own_lot_until_it_is_released_with_a_reason(quality, writer):
    first = opened(quality, "A")
    writer.add(scheduled(lot="A"), 1)
    writer.add(scheduled(lot="A"), 2)
    writer.commit()
    second = opened(quality, "B")
    writer.settle(1, Ejection.MISSED)
    writer.commit()
    assert [quality.get(lot).json()["state"] for lot in (first, second)] == ["hold", "open"]
    assert [lot["name"] for lot in quality.get("/v1/lots?on_hold=true").json()["items"]] == ["A"]

    assert "reason" in problem(quality.post(f"{first}/release", json={"reason": " "}), 422)
    assert quality.post(f"{first}/release", json={"reason": "re-sorted"}).json()["hold"] is None
    problem(quality.post(f"{first}/release", json={"reason": "again"}), 409)
    writer.settle(2, Ejection.MISSED)
    writer.commit()
    holds = quality.get(f"{first}/report").json()["holds"]
    assert [(each["kind"], each["person"], each["detail"]) for each in holds] == [
        ("hold", None, "missed: reject 1 was not blown off"),
        ("release", "admin", "re-sorted"),
        ("hold", None, "missed: reject 2 was not blown off"),
    ]


def test_unseen_belt_holds_every_lot_that_it_overlaps_unless_it_was_blown_off(quality, writer):
    def states():
        return [quality.get(lot).json()["state"] for lot in lots]

    lots = [opened(quality, "before"), opened(quality, "A")]
    since = datetime.now(UTC)
    lots += [opened(quality, "B"), opened(quality, "C")]
    writer.note(Event(kind="unseen", since=since, blown_off=True, first_line=5, last_line=14))
    writer.commit()
    assert states() == ["closed", "closed", "closed", "open"]
    assert quality.get(f"{lots[1]}/report").json()["unseen_blown_off"]["lines"] == 10
    writer.note(Event(kind="unseen", since=since, blown_off=False))
    writer.commit()
    assert states() == ["closed", "hold", "hold", "hold"]


def test_a_challenge_stays_out_of_the_totals_and_a_lost_piece_holds_the_lot(quality, line, writer):
    lot = opened(quality, "A")
    store(writer, accepted(lot="A"))
    for recovered, state in [(3, "open"), (2, "hold")]:
        quality.post("/v1/challenge", json={"pieces": "shell", "fed": 3})
        problem(quality.post(f"{lot}/close"), 409)
        test = line.setup.challenge
        store(writer, *[rejected(lot=test)] * recovered, *[accepted(lot=test)] * (3 - recovered))
        assert "too many" in problem(quality.post("/v1/challenge/end", json={"recovered": 4}), 409)
        quality.post("/v1/challenge/end", json={"recovered": recovered})
        assert quality.get(lot).json()["state"] == state
    report = quality.get(f"{lot}/report").json()
    assert (report["lot"]["kernels"], line.setup.lot, line.setup.challenge) == (1, "A", None)
    counts = [(test["fed"], test["detected"], test["recovered"]) for test in report["challenges"]]
    assert counts == [(3, 3, 3), (3, 2, 2)]
    events = quality.get("/v1/events", params={"lot": "A", "kind": "challenge"}).json()["items"]
    assert [event["detail"] for event in events] == ["started", "ended"] * 2
    assert [each["name"] for each in quality.get("/v1/lots").json()["items"]] == ["A"]


def test_a_clock_that_is_set_back_does_not_spare_the_open_lot(quality, writer, database):
    lot = opened(quality, "A")
    database.execute("UPDATE lots SET opened = opened + 3600000")
    writer.note(Event(kind="unseen", blown_off=False))
    writer.commit()
    assert quality.get(lot).json()["state"] == "hold"


def test_a_lot_on_hold_shows_each_further_kind_of_cause_once(quality, writer):
    lot = opened(quality, "A")
    quality.post(f"{lot}/hold", json={"reason": "wet"})
    for ticket in (1, 2):
        writer.add(scheduled(lot="A"), ticket)
    writer.miss_scheduled()
    writer.note(Event(kind="unrecorded", detail="a crash"))
    writer.commit()
    causes = ["wet", "unrecorded: a crash", "missed: reject 1 was not blown off"]
    report = quality.get(f"{lot}/report").json()
    assert report["lot"]["hold"] == "; ".join(causes)
    assert [each["detail"] for each in report["holds"]] == causes
    assert "already" in problem(quality.post(f"{lot}/hold", json={"reason": "dusty"}), 409)


def test_a_piece_that_the_line_accepted_holds_the_lot_whatever_is_counted(quality, line, writer):
    lot = opened(quality, "A")
    for passed, hold in [(0, None), (1, "challenge: 2 of 3 pieces were detected, and 1 accepted")]:
        quality.post("/v1/challenge", json={"pieces": "shell", "fed": 3})
        test = line.setup.challenge
        store(writer, *[rejected(lot=test)] * 2, *[accepted(lot=test)] * passed)
        quality.post("/v1/challenge/end", json={"recovered": 3})
        assert quality.get(lot).json()["hold"] == hold
