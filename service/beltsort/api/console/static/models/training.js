// The training job, on whichever page started it.

import { send } from "../client/api.js";
import { follow } from "../client/polling.js";
import { button, el, notice, row, update } from "../ui/dom.js";
import { duration, sentence } from "../ui/format.js";

/**
 * Shows any job while it runs, with a button to cancel it, and how one of this `purpose` failed.
 * `onJob` gets each look at the latest job, or null. The element's `refresh()` looks at once.
 */
export function trainingProgress(signal, { purpose, onJob } = {}) {
  const [stage, bar, outcome] = [el("p"), el("progress", { "aria-label": "Training" }), el("div")];
  const cancel = button("Cancel training", () => send("DELETE", "/v1/training").then(show), {
    needs: "quality",
  });
  const running = el("div", { class: "stack", hidden: true }, stage, bar, row(cancel));
  const node = el("div", { class: "stack", hidden: true }, running, outcome);

  function show(job) {
    running.hidden = job?.state !== "running";
    if (!running.hidden) showStage(job);
    const ending = job && (purpose ?? job.purpose) === job.purpose && ENDINGS[job.state];
    update(outcome, ending ? ending(job) : null);
    node.hidden = running.hidden && !ending;
    onJob?.(job);
  }

  // Between two stages that count their steps, there is work that does not.
  function showStage({ stage: name, done, total, elapsed_s }) {
    const counted = done < total;
    const words = counted ? `${name}: ${done + 1} of ${total}` : total ? "Fitting the model" : name;
    update(
      stage,
      el("strong", {}, words),
      el("span", { class: "muted" }, ` · ${duration(elapsed_s)}`),
    );
    if (counted) bar.value = done / total;
    else bar.removeAttribute("value");
  }

  node.refresh = follow("/v1/training", 300, show, signal);
  return node;
}

const ENDINGS = {
  failed: ({ failure }) => notice("warn", el("strong", {}, "Training failed. "), sentence(failure)),
  cancelled: () => notice("info", "Training was cancelled. Nothing has changed."),
};
