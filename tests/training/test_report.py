from dataclasses import replace
from html.parser import HTMLParser

import numpy as np

from beltsort_training.classifier import fit
from beltsort_training.methods import method_named
from beltsort_training.report import probes
from beltsort_training.training import Aims, train
from tests.training import made_up

MARKUP = "<script>$\\frac{一$</script>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_shows_a_wrong_label_and_keeps_text_as_text(tmp_path):
    examples = made_up.kernels(good=20, bad=8).examples
    examples[20:] = [replace(each, label=MARKUP) for each in examples[20:]]
    examples[3] = replace(examples[3], label=MARKUP, origin="<b>the third</b>")
    data = made_up.dataset(examples)
    train(data, ["good"], tmp_path, method_named("auto"), aims=Aims(report=True))
    page = Page((tmp_path / "report.html").read_text())
    assert not page.tags & {"script", "b", "link"}
    assert MARKUP in page.text
    assert len(page.addresses) == 5 + 8
    assert all(address.startswith("data:image/svg+xml") for address in page.addresses)
    assert page.text.split("against its class")[1].strip().startswith("<b>the third</b>")


def test_importance_and_the_map_find_a_planted_patch(tmp_path):
    rng = np.random.default_rng(0)
    examples = [made_up.kernel(rng, "good", shape=(6, 6)) for _ in range(80)]
    for example in examples[:30]:
        example.cube[0, 0] *= np.exp(-0.2 * made_up.dip(1300))
    data = made_up.dataset([replace(each, label="bad") for each in examples[:30]] + examples[30:])
    method = method_named("auto")
    card, labeller = train(data, ["good"], tmp_path, method), fit(method, data, ["good"], 0)
    runs = probes.band_importance(labeller, card, data, data.examples[:10])
    assert 1240 < max(runs, key=lambda run: run[2])[0] < 1340
    assert np.argwhere(probes.score_map(labeller, card, examples[0]) > 0.5).tolist() == [[0, 0]]
