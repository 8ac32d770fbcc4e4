// Which stored verdicts a candidate model would change, the riskiest first.

import { send } from "../client/api.js";
import { kernelTile, nameOf, ruling, taughtMark } from "../kernels/tile.js";
import { button, card, el, fill, icon, loading, notice } from "../ui/dom.js";
import { count, number } from "../ui/format.js";

/** So many are judged within a second. The rest of the store follows while they are looked at. */
const AT_FIRST = 100;
const ALL = 100_000;
const PICTURES = 16;

/** `onShown` gets how many rejects would be `freed`, and whether that is of the `whole` store. */
export async function showChanges(node, model, signal, onShown) {
  const recheck = (kernels) => send("POST", "/v1/recheck", { model, kernels }, { signal });
  fill(node, card(null, loading("Judging stored kernels again…")));
  for (const kernels of [AT_FIRST, ALL]) {
    const found = await recheck(kernels);
    const whole = kernels === ALL || found.judged + found.skipped < kernels;
    fill(node, sections(found, whole, signal));
    onShown({ freed: turning(found.changes, "reject", "accept").length, whole });
    if (whole) return;
  }
}

function turning(changes, from, to) {
  return changes.filter((one) => one.old.decision === from && one.new.decision === to);
}

function sections({ judged, accepted, skipped, changes }, whole, signal) {
  const [freed, lost] = [
    turning(changes, "reject", "accept"),
    turning(changes, "accept", "reject"),
  ];
  // The nearest class of what stays foreign is of no interest.
  const renamed = changes.filter(
    ({ old, new: now }) => old.decision === now.decision && nameOf(old) !== nameOf(now),
  );
  const scope = whole
    ? `All ${count(judged, "stored kernel")} were judged again.`
    : `The newest ${count(judged, "stored kernel")} were judged again. The older ones are being judged now…`;
  const outcome = (own, all, noun, fate, tone) => {
    // A tick beside "none of none" would reassure, and rest on nothing.
    if (!all)
      return notice("info", `There was no ${noun} among them, so this tells nothing of those.`);
    const title = `${own.length ? number(own.length) : "None"} of ${count(all, noun)} would now be ${fate}`;
    return section(own, title, tone, signal);
  };
  return [
    el("p", { class: "muted", role: "status" }, scope),
    skipped > 0 &&
      notice(
        "info",
        `${count(skipped, "kernel")} could not be: evicted, damaged, or of another camera.`,
      ),
    outcome(freed, judged - accepted, "reject", "accepted", "alarm"),
    outcome(lost, accepted, "accepted kernel", "rejected", "warn"),
    renamed.length > 0 &&
      section(
        renamed,
        `${number(renamed.length)} would keep the decision, under another name`,
        "info",
        signal,
      ),
  ];
}

function section(changes, title, tone, signal) {
  const waiting = changes.toReversed();
  const grid = el("div", { class: "gallery" });
  const more = button("Show more", addPictures);

  function addPictures() {
    grid.append(...waiting.splice(0, PICTURES).map((change) => changeTile(change, signal)));
    more.hidden = !waiting.length;
  }

  addPictures();
  const shape = changes.length ? tone : "accept";
  const advice =
    shape === "alarm" &&
    el("p", {}, "These would reach the product. Activate only if every one of them is good.");
  const body = changes.length > 0 && [advice, grid, el("div", { class: "more" }, more)];
  return el("section", { class: `card changes ${shape}` }, el("h2", {}, icon(shape), title), body);
}

function changeTile({ id, taught, old, new: now }, signal) {
  const turn = (words, own) =>
    el("span", { class: "turn" }, el("small", { class: "muted" }, words), ruling(own));
  const tile = kernelTile(id, signal, turn("was", old), turn("now", now));
  return el("div", { class: "cell" }, tile, el("span", { class: "mark" }, taughtMark(taught)));
}
