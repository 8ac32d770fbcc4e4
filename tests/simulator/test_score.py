from beltsort.simulator.score import score
from beltsort.simulator.truth import Truth
from beltsort.verdict import Place


def square(line, sample, reach):
    return {
        "first_line": line - reach,
        "last_line": line + reach,
        "first_sample": sample - reach,
        "last_sample": sample + reach,
        "centroid_line": line,
        "centroid_sample": sample,
        "area_px": (2 * reach + 1) ** 2,
    }


def truth(line, sample, reach=15):
    return Truth(id=line, label="good", bad=False, touching=False, **square(line, sample, reach))


def place(line, sample):
    return Place(**square(line, sample, 5))


def test_objects_are_found_once_several_times_or_not_at_all():
    once, split, unseen = truth(300, 50), truth(100, 50), truth(200, 50)
    halves, strays = [place(92, 50), place(108, 50)], [place(200, 66), place(216, 50)]
    result = score([place(301, 49), *halves, *strays], [once, split, unseen])
    assert result.once == {once: place(301, 49)}
    assert result.several == {split: halves}
    assert (result.missed, result.spurious, result.objects) == ([unseen], strays, 3)


def test_two_objects_found_as_one_leave_one_missed():
    left, right = truth(100, 50), truth(101, 78)
    result = score([place(100, 63)], [left, right])
    assert (list(result.once), result.missed) == ([left], [right])


def test_a_crumb_in_a_kernels_box_gets_only_its_own_verdict():
    kernel, crumb = truth(100, 50), truth(108, 58, reach=3)
    result = score([place(105, 55), place(108, 59)], [kernel, crumb])
    assert result.once == {kernel: place(105, 55), crumb: place(108, 59)}


def test_everything_on_an_empty_belt_is_spurious():
    assert score([place(1, 1)], []).spurious == [place(1, 1)]
