"""Kernels of a known class, from a simulated line."""

from tests.daemon.rig import until


def fed(http, feed, count):
    """The verdicts of so many whole kernels of one class. The feed then stops."""
    first_line = http.put("/v1/simulator", json={"feed": feed}).json()["fed_from_line"]
    whole, after = [], 0

    def enough():
        nonlocal after
        page = http.get("/v1/verdicts", params={"after": after, "limit": 1000}).json()
        after = page["next"]
        own = (one for one in page["items"] if one["first_line"] >= first_line)
        whole.extend(one for one in own if one["label"])
        return len(whole) >= count

    until(enough, 120)
    http.put("/v1/simulator", json={"feed": "empty"})
    return whole[:count]
