// How a model scored on kernels that it had not learned from, in an operator's words.

import { notice, stack, table, tile, tiles } from "../ui/dom.js";
import { number, percent, sentence } from "../ui/format.js";

/** `card` is the model's. */
export function modelReport({ accept, scores: { metrics = {}, classes = {}, cautions = [] } }) {
  const { sensitivity: caught, specificity: kept } = metrics;
  const lost = kept && { value: 1 - kept.value, low: 1 - kept.high, high: 1 - kept.low };
  const figures = [figure("Bad kernels rejected", caught), figure("Good kernels lost", lost)];
  const columns = [
    { title: "Class", cell: ([label]) => label },
    { title: "Should be", cell: ([label]) => (accept.includes(label) ? "accepted" : "rejected") },
    { title: "Tested", cell: ([, own]) => number(own.tested), numeric: true },
    { title: "Rejected", cell: ([, own]) => number(own.rejected), numeric: true },
    { title: "Named rightly", cell: ([, own]) => number(own.labelled_right), numeric: true },
  ];
  return stack(
    tiles(figures),
    table(columns, Object.entries(classes), "There were too few kernels to test it on."),
    cautions.map((words) => notice("warn", sentence(words))),
  );
}

/** Few kernels prove little, so the 95% interval always stands beside the figure. */
function figure(label, estimate) {
  const note = estimate
    ? `likely ${percent(estimate.low)} to ${percent(estimate.high)}`
    : "not tested";
  return tile(label, percent(estimate?.value), { note });
}
