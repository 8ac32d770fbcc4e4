// Watching the verdicts without air, and then sorting.

import { belt, legend } from "../belt/belt.js";
import { onStatus } from "../client/status.js";
import { whyNotReady } from "../line/advice.js";
import { askForMode, chosenMode, setMode } from "../line/mode.js";
import { el, link, notice, row, tile, tiles, update } from "../ui/dom.js";
import { number, percent, sum } from "../ui/format.js";
import { action, byHand, feedButton, instructions, settled, sign, signature } from "./parts.js";

export const observe = {
  title: "Observe",

  show(guide) {
    let mode = null;
    const start = action("Start observing", () =>
      (mode === "sort" ? askForMode : setMode)("observe"),
    );
    const agree = action("The verdicts are right", () => sign(guide, "observe"));
    const seen = tally(guide, (status, kernels) => {
      mode = chosenMode(status);
      start.hidden = mode === "observe";
      agree.hidden = !start.hidden;
      agree.disabled = !(status.model && kernels);
    });
    return [
      instructions(
        "Start observing: the line judges, but blows nothing off and does not start the feeder.",
        "Feed usual product by hand, and keep it apart: it is not sorted. Check that what is rejected is bad.",
      ),
      [belt(guide), legend()],
      seen,
      byHand(guide, feedButton(guide, "Feed usual product", "mix")),
      row(
        start,
        agree,
        el("a", { class: "button", href: "#/kernels?decision=reject" }, "See the rejects"),
      ),
      signature(guide, "observe", "Confirmed"),
    ];
  },
};

/** Counted from when the step was opened, or the mode or the simulator's feed last changed. */
function tally({ signal }, onCount) {
  const [accepted, rejected, share] = ["Accepted", "Rejected", "Reject rate"].map((label) =>
    tile(label),
  );
  let from = null;
  onStatus((status) => {
    const { mode, inspector, acquisition } = status;
    const now = { good: inspector.accepted, bad: sum(Object.values(inspector.rejected)) };
    const run = `${mode} ${acquisition.staging?.feed}`;
    if (from?.run !== run || now.good < from.good) from = { run, ...now };
    const [good, bad] = [now.good - from.good, now.bad - from.bad];
    accepted.set(number(good));
    rejected.set(number(bad));
    share.set(percent(bad / (good + bad)));
    onCount(status, good + bad);
  }, signal);
  return tiles(accepted, rejected, share);
}

export const live = {
  title: "Go live",

  show(guide) {
    const [open, state] = [el("div"), el("div")];
    const start = row(action("Start sorting", () => goLive(guide)));
    guide.onChecklist(() => update(open, openSteps(guide)));
    onStatus((status) => {
      start.hidden = chosenMode(status) === "sort";
      update(state, start.hidden && (status.ready ? sorting() : notReady(status)));
    }, guide.signal);
    return [
      el(
        "p",
        {},
        "While it sorts and all is well, the line lets the feeder run, and blows off what it rejects.",
      ),
      open,
      belt(guide),
      byHand(guide, feedButton(guide, "Feed usual product", "mix")),
      start,
      state,
    ];
  },
};

function sorting() {
  return settled(
    "It is sorting. ",
    link("#/", "Watch it"),
    " or ",
    link("#/lots", "open a lot"),
    ".",
  );
}

function notReady(status) {
  return notice("warn", `Not ready. ${whyNotReady(status)} `, link("#/", "See what to do"));
}

const undone = ({ checklist, steps }) =>
  Object.keys(steps).filter((name) => name !== "live" && !checklist.done[name]);

function openSteps(guide) {
  const links = undone(guide).map((name) => link(guide.address(name), guide.steps[name].title));
  return links.length ? notice("info", row("Not done:", links)) : null;
}

async function goLive(guide) {
  const skipped = undone(guide)
    .map((name) => guide.steps[name].title)
    .join(", ");
  await askForMode("sort", skipped && `These steps are not done: ${skipped}.`);
  await guide.refresh();
}
