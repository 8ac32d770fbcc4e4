import json
from types import SimpleNamespace

import pytest

from beltsort.cli.bench import _search
from tests.daemon.rig import run


@pytest.mark.parametrize("limit_hz", [200, 670, 5000])
def test_the_search_closes_in_on_the_highest_rate_that_is_held(limit_hz):
    def attempt(rate_hz):
        return SimpleNamespace(rate_hz=rate_hz, shortfalls=rate_hz > limit_hz)

    trials = list(_search(attempt, 670))
    assert limit_hz / 1.1 <= max(t.rate_hz for t in trials if not t.shortfalls) <= limit_hz
    assert len(trials) <= 8


def test_a_rate_beyond_any_machine_is_not_called_held():
    result = run("bench", "--rate", 30_000, "--seconds", 3, "--json")
    assert result.returncode == 1
    assert "lines lost" in " ".join(json.loads(result.stdout)["shortfalls"])
