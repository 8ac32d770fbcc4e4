"""Rule 2: the daemon's counts against those of the camera, the records and the metrics."""

from collections import Counter
from itertools import pairwise

from beltsort.verdict import Reason
from tests.benchmarks.soak.faults import ROLES
from tests.benchmarks.soak.log import clock


def check(entries, verdicts, events):
    """Prints each sum, and says whether all hold."""
    held = True
    for name, counts in _sums(entries, verdicts, events):
        equal = len(set(counts.values())) == 1
        shown = ", ".join(f"{whose} {count:,.0f}" for whose, count in counts.items())
        print(f"  {'ok  ' if equal else 'FAIL'} {name}: {shown}")
        held &= equal
    return held


def _sums(entries, verdicts, events):
    """Each is a name, and counts that must be equal."""
    final = entries["final"][0]
    yield from _lines(entries, final.status["inspector"], final.metrics, events)
    yield from _kernels(verdicts, final.status, final.metrics)
    places = {(one.stream, one.centroid_line, one.centroid_sample) for one in verdicts}
    yield "no kernel twice", {"verdicts": len(verdicts), "places": len(places)}
    yield "counters that ran backwards", {"allowed": 0, "scraped": _backward_steps(entries)}
    provoked = sum(fault.replaces in ROLES for fault in entries["fault"])
    yield "restarts", {"provoked": provoked, "events": sum(e.kind == "restart" for e in events)}


def _lines(entries, seen, metrics, events):
    exposures = not_sent = not_recorded = 0
    ends = {end.stream: end.exposures for end in entries["ended"]}
    unseen = [e for e in events if e.kind == "unseen" and e.first_line is not None]
    recorded = 0
    for stream in (entry.stream for entry in entries["stream"]):
        runs = [run for run in entries["sent"] if run.stream == stream]
        # The count begins at the first line sent, and without an `end` it stops at the last.
        lines = range(runs[0].start, ends.get(stream, runs[-1].stop))
        edges = [*((run.start, run.stop) for run in runs), (lines.stop, lines.stop)]
        gaps = {line for (_, stop), (start, _) in pairwise(edges) for line in range(stop, start)}
        its = (range(e.first_line, e.last_line + 1) for e in unseen if e.stream == stream)
        in_events = set().union(*its)
        exposures, not_sent = exposures + len(lines), not_sent + len(gaps)
        recorded, not_recorded = recorded + len(in_events), not_recorded + len(gaps - in_events)
    lost, scraped = seen["lines_lost"], metrics["beltsort_lines_lost_total"]
    counts = {"status": seen["lines_inspected"] + lost}
    counts["metrics"] = metrics["beltsort_lines_total"] + scraped
    yield "exposures = inspected + lost", {"camera": exposures} | counts
    yield "lines lost", {"status": lost, "metrics": scraped}
    yield f"of {not_sent:,} lines never sent, in no event", {"allowed": 0, "found": not_recorded}
    # Events also tell of lines that were inspected, but too late.
    beyond = {"allowed": 0, "found": max(lost - recorded, 0)}
    yield f"lines lost beyond the {recorded:,} in events", beyond


def _kernels(verdicts, status, metrics):
    seen, ejector = status["inspector"], status["ejector"]
    stored = Counter((one.decision, one.reason) for one in verdicts)
    shown = {("reject", reason): seen["rejected"].get(reason, 0) for reason in Reason}
    for (decision, reason), count in ({("accept", "model"): seen["accepted"]} | shown).items():
        scraped = metrics[f'beltsort_verdicts_total{{decision="{decision}",reason="{reason}"}}']
        counts = {"records": stored[decision, reason], "status": count, "metrics": scraped}
        yield f"{decision}, {reason}", counts
    rejects = sum(seen["rejected"].values())
    counts = {"records": len(verdicts), "status": seen["accepted"] + rejects}
    yield "kernels = accepted + rejected", counts
    ends = Counter(one.ejection for one in verdicts if one.decision == "reject")
    for outcome in "fired", "missed":
        scraped = metrics[f'beltsort_ejections_total{{outcome="{outcome}"}}']
        yield outcome, {"records": ends[outcome], "status": ejector[outcome], "metrics": scraped}
    yield "rejects outside `sort`", {"records": ends["none"], "status": ejector["observed"]}
    settled = ends["fired"] + ends["missed"] + ends["none"]
    yield "rejects = fired + missed + outside `sort`", {"status": rejects, "records": settled}


def _backward_steps(entries):
    steps = 0
    for before, after in pairwise(entries["scrape"]):
        for name, count in after.counts.items():
            if count < before.counts[name]:
                print(f"  {clock(entries, after.t_ns)} {name}: {before.counts[name]} to {count}")
                steps += 1
    return steps
