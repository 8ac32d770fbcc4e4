// Training on the trays, and reading how good the model is before it is used.

import { get, send } from "../client/api.js";
import { askToActivate, modelPath, saveReport } from "../models/actions.js";
import { overruledNotice } from "../models/overruled.js";
import { modelReport } from "../models/report.js";
import { trainingProgress } from "../models/training.js";
import { button, el, fill, notice, row, stack, table, update } from "../ui/dom.js";
import { number, sum } from "../ui/format.js";
import { action, settled, sign, signature } from "./parts.js";

export const train = {
  title: "Train",
  needs: ["good", "bad"],

  show(guide) {
    const [classes, state] = [el("div"), el("div")];
    const start = action(
      "Train",
      () => send("POST", "/v1/training").then(progress.refresh),
      "quality",
    );
    const controls = row(start);
    const onJob = (job) => (controls.hidden = state.hidden = job?.state === "running");
    const progress = trainingProgress(guide.signal, { purpose: "setup", onJob });
    get("/v1/trays", guide).then(({ items }) => fill(classes, classTable(items)));
    guide.onChecklist(({ done, model }) => {
      const stale =
        model && notice("info", "The trays have changed since the last model. Train again.");
      update(state, done.train ? settled("A model has been trained on these trays.") : stale);
    });
    const words =
      "Training takes only time that the line leaves over, and goes on if you leave this page.";
    return [el("p", {}, words), classes, controls, progress, state];
  },
};

function classTable(trays) {
  const columns = [
    { title: "Class", cell: ([label]) => label },
    { title: "To be", cell: ([, [tray]]) => (tray.accept ? "accepted" : "rejected") },
    { title: "Trays", cell: ([, own]) => number(own.length), numeric: true },
    {
      title: "Kernels",
      cell: ([, own]) => number(sum(own.map((tray) => tray.kernels))),
      numeric: true,
    },
  ];
  return table(columns, [...Map.groupBy(trays, (tray) => tray.label)]);
}

export const report = {
  title: "Read the report",
  needs: ["train"],

  show(guide) {
    const content = stack();
    const overruled = el("div");
    const showOverruled = async () => fill(overruled, await overruledNotice(guide.signal));
    let shown = null;
    guide.onChecklist(async ({ model }) => {
      if (!model || model === shown) return;
      shown = model;
      fill(content, describe(await get(modelPath(model), guide), guide, showOverruled));
    });
    showOverruled();
    return [overruled, content, signature(guide, "report", "Put to use")];
  },
};

function describe({ id, card }, guide, showOverruled) {
  async function use() {
    if (!(await askToActivate(id))) return;
    await sign(guide, "report");
    await showOverruled();
  }
  const save = () => saveReport(id);
  return [
    el(
      "p",
      {},
      "Each kernel was judged by a model that had not seen it. To do better, record more and train again.",
    ),
    modelReport(card),
    row(
      action("Use this model", use, "quality"),
      button("Full report, with charts", save, { icon: "download" }),
    ),
  ];
}
