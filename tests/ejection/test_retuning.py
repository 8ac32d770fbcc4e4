from beltsort.config import Config
from beltsort.recipe import Recipe
from tests.ejection.table import LINE, MS, VALVES, Table


def test_a_reject_on_its_way_is_hit_at_the_new_speed_and_the_next_with_the_new_margin():
    config = Config(line=LINE, source={"kind": "external"}, actuator=VALVES)
    table = Table(["clear", "reject", "clear", "clear", "reject", "clear"])
    table.run(60)
    slower = Recipe(belt_speed_mm_s=500, margin_ms=6).applied_to(config)
    table.sorter.retune(slower, table.now_ms * MS)
    blown = [line for line, outputs in enumerate(table.run(ms_per_line=2)) if outputs.valves]
    assert blown == [*range(25, 35), *range(82, 98)]
    assert list(table.ejections.values()) == ["fired", "fired"]
