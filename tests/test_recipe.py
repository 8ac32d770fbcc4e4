import pytest

from beltsort.model.folder import model_id, read_card
from beltsort.recipe import Recipe, Setup
from beltsort_models import bundled
from tests.api.served import configured
from tests.model.graphs import write_model

EARLIER_DEMO, OWN = "simulated-auto-0123456789ab", "auto-ba9876543210"


def started(state_dir, path, running, named):
    """The recipe at a start with `path` in the config, which named another model before."""
    stored = Setup(recipe=Recipe(model=running, threshold=0.4), configured={"model": named})
    return stored.under(configured(state_dir, path)).recipe


def test_a_new_releases_demo_model_does_not_displace_the_one_that_was_activated(tmp_path):
    recipe = started(tmp_path, bundled("n17e"), running=OWN, named=EARLIER_DEMO)
    assert recipe == Recipe(model=OWN, threshold=0.4)


@pytest.mark.parametrize(
    ("running", "named", "demo"),
    [(EARLIER_DEMO, EARLIER_DEMO, True), (OWN, None, True), (OWN, EARLIER_DEMO, False)],
    ids=["the demo ran", "the demo is newly named", "another is named"],
)
def test_any_other_change_of_the_configs_model_takes_over(tmp_path, running, named, demo):
    path = bundled("n17e") if demo else write_model(tmp_path / "model")
    assert started(tmp_path, path, running, named) == Recipe(model=model_id(read_card(path)))
