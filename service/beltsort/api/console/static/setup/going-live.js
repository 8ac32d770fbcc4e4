// Watching the verdicts without air, and then sorting.

import { belt, legend } from "../belt/belt.js";
import { onStatus } from "../client/status.js";
import { confirm, el, notice, tile, update } from "../ui/dom.js";
import { number, percent, sentence } from "../ui/format.js";
import {
  action,
  byHand,
  feedButton,
  instructions,
  row,
  setMode,
  settled,
  sign,
  signature,
} from "./parts.js";

export const observe = {
  title: "Observe",

  show(guide) {
    const start = action("Start observing", () => setMode("observe"));
    const agree = action("The verdicts are right", () => sign(guide, "observe"));
    onStatus(({ mode, model }) => {
      start.hidden = mode === "observe";
      agree.hidden = !start.hidden;
      agree.disabled = !model;
    }, guide.signal);
    return [
      instructions(
        "Start observing: the line judges, but blows nothing off and does not start the feeder.",
        "Feed usual product by hand, and keep it apart: it is not sorted. Check that what is rejected is bad.",
      ),
      [belt(guide), legend()],
      tally(guide),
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
function tally({ signal }) {
  const [accepted, rejected, share] = ["Accepted", "Rejected", "Reject rate"].map((label) =>
    tile(label),
  );
  let from = null;
  onStatus(({ mode, inspector, acquisition }) => {
    const now = {
      good: inspector.accepted,
      bad: Object.values(inspector.rejected).reduce((sum, one) => sum + one, 0),
    };
    const run = `${mode} ${acquisition.staging?.feed}`;
    if (from?.run !== run || now.good < from.good) from = { run, ...now };
    const [good, bad] = [now.good - from.good, now.bad - from.bad];
    accepted.set(number(good));
    rejected.set(number(bad));
    share.set(percent(bad / (good + bad)));
  }, signal);
  return el("div", { class: "tiles" }, accepted, rejected, share);
}

export const live = {
  title: "Go live",

  show(guide) {
    const [open, state] = [el("div"), el("div")];
    const start = row(action("Start sorting", () => goLive(guide)));
    guide.onChecklist(() => update(open, openSteps(guide)));
    onStatus(({ mode, ready, reasons }) => {
      start.hidden = mode === "sort";
      const sorting = settled(
        "It is sorting. ",
        link("#/", "Watch it"),
        " or ",
        link("#/lots", "open a lot"),
        ".",
      );
      update(
        state,
        start.hidden &&
          (ready ? sorting : notice("warn", `Not ready. ${sentence(reasons.join("; "))}`)),
      );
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

const link = (href, words) => el("a", { href }, words);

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
  const text = `${skipped && `These steps are not done: ${skipped}. `}The feeder may start, and valves will fire.`;
  const question = { title: "Start sorting?", text, action: "Sort", danger: Boolean(skipped) };
  if (await confirm(question)) await setMode("sort").then(guide.refresh);
}
