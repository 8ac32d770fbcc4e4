import contextlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from beltsort.config import load_config
from beltsort.daemon.post import Post
from beltsort.daemon.process import Process
from beltsort.daemon.rundir import Role
from beltsort.daemon.view import LineView
from beltsort.errors import BeltsortError, RefusalError
from tests.daemon.rig import until, write_config

pytestmark = pytest.mark.live


@pytest.fixture
def ends(tmp_path):
    config = load_config(write_config(tmp_path))
    process = Process(Role.EJECTOR, config, os.getppid())
    with contextlib.closing(process.post), contextlib.closing(Post(process.run_dir)) as post:
        yield LineView(config, process.run_dir, post), process
    shutil.rmtree(process.run_dir.path)


def halved(number):
    if number % 2:
        raise RefusalError(f"{number} is odd")
    return number // 2


def test_each_asker_gets_its_own_answer_or_refusal(ends):
    line, process = ends
    with ThreadPoolExecutor() as askers:
        asked = [askers.submit(line.ask, Role.EJECTOR, number, 30) for number in (4, 5, 6)]
        while not all(each.done() for each in asked):
            for question in process.commands(10):
                question.answer_by(lambda question=question: halved(question.request))
    assert (asked[0].result(), asked[2].result()) == (2, 3)
    with pytest.raises(RefusalError, match="5 is odd"):
        asked[1].result()


def test_a_question_that_was_given_up_is_never_acted_on(ends):
    line, process = ends
    with pytest.raises(BeltsortError, match="does not answer"):
        line.ask(Role.EJECTOR, "open a valve", 0.05)
    with ThreadPoolExecutor() as askers:
        askers.submit(line.ask, Role.EJECTOR, "later", 30)
        (question,) = until(lambda: list(process.commands()))
        question.answer(None)
    assert question.request == "later"
