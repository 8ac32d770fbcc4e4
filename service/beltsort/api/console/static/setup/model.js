// Training on the trays, and reading how good the model is before it is used.

import { download, get, send } from "../client/api.js";
import { overruledNotice } from "../models/overruled.js";
import { modelReport } from "../models/report.js";
import { trainingProgress } from "../models/training.js";
import { button, el, fill, notice, table, update } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { action, row, settled, sign, signature } from "./parts.js";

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
        model &&
        notice("info", "Trays have been added since the last model. Train again to use them.");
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
      cell: ([, own]) => number(own.reduce((sum, tray) => sum + tray.kernels, 0)),
      numeric: true,
    },
  ];
  return table(columns, [...Map.groupBy(trays, (tray) => tray.label)]);
}

export const report = {
  title: "Read the report",
  needs: ["train"],

  show(guide) {
    const content = el("div", { class: "stack" });
    let shown = null;
    guide.onChecklist(async ({ model }) => {
      if (model && model !== shown)
        fill(content, describe(await get(`/v1/models/${(shown = model)}`, guide), guide));
    });
    return [content, signature(guide, "report", "Put to use")];
  },
};

function describe({ id, card }, guide) {
  const overruled = el("div");
  async function use() {
    await send("POST", `/v1/models/${id}/activate`);
    await sign(guide, "report");
    fill(overruled, await overruledNotice(guide.signal));
  }
  const save = () => download(`/v1/models/${id}/report.html`, `${id}.html`);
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
    overruled,
  ];
}
