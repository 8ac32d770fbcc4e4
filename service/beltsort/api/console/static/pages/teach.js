// Teach-in: from labelled kernels to a candidate model, which is looked at before it runs.

import { download, get, queryOf, send } from "../client/api.js";
import { kernelPicture } from "../kernels/tile.js";
import { modelPath } from "../models/actions.js";
import { showCandidate, waitingCandidate } from "../models/candidate.js";
import { overruledNotice } from "../models/overruled.js";
import { trainingProgress } from "../models/training.js";
import {
  actionRow,
  badge,
  button,
  card,
  choice,
  el,
  empty,
  fill,
  heading,
  icon,
  link,
  notice,
  stack,
  table,
} from "../ui/dom.js";
import { count, number, sentence, sum } from "../ui/format.js";

const SHOWN = 6;
const ADVISED = 5;

export async function show(main, { signal }) {
  const [review, lesson] = [stack(), stack()];
  const progress = trainingProgress(signal, { purpose: "teach", onJob });
  let reviewing = new AbortController();
  let awaited = null;

  function onJob(job) {
    if (job?.purpose !== "teach") return;
    if (job.state === "running") awaited = job.id;
    else if (job.id === awaited) {
      awaited = null;
      if (job.model) look(job.model);
    }
  }

  function look(id) {
    reviewing.abort();
    reviewing = new AbortController();
    fill(review);
    main.parentElement?.scrollTo(0, 0);
    if (id) showCandidate(review, id, AbortSignal.any([signal, reviewing.signal]), start);
  }

  async function teach(body) {
    awaited = (await send("POST", "/v1/teaching", body)).id;
    look(null);
    await progress.refresh();
  }

  async function start() {
    look(null);
    const labels = await get("/v1/teaching", { signal });
    const model = labels.model && (await get(modelPath(labels.model), { signal })).card;
    const obstacle = labels.obstacle && notice("warn", sentence(labels.obstacle));
    fill(lesson, await overruledNotice(signal), obstacle, lessonCard(labels, model, teach, signal));
  }

  const note =
    "Label a few kernels, make a candidate, and see what it would change before it runs.";
  const actions = el("a", { class: "button", href: "#/kernels" }, icon("kernels"), "Label kernels");
  fill(main, heading("Teach", { note, actions }), progress, review, lesson);
  await start();
  look(await waitingCandidate(signal));
}

function lessonCard({ model: id, own, others, obstacle }, model, teach, signal) {
  const node = card();
  const accepted = new Set(model?.accept);
  const strangers = sum(Object.values(others));
  const anyModel = el("input", { type: "checkbox", onchange: draw });
  const words = `Also use ${count(strangers, "kernel")} that other models judged. They are the same product.`;

  function draw() {
    const counts = new Map(Object.entries(own));
    if (anyModel.checked)
      for (const [name, more] of Object.entries(others))
        counts.set(name, (counts.get(name) ?? 0) + more);
    const accept = () =>
      [...accepted].filter((name) => model.classes.includes(name) || counts.has(name));
    const added = () => accept().length > model.accept.length;
    const make = () =>
      teach({ model: id, accept: added() ? accept() : null, any_model: anyModel.checked });
    const save = () =>
      download(`/v1/teaching/kernels.zip${queryOf({ model: anyModel.checked ? null : id })}`);
    const actions = [
      button("Make a candidate", make, {
        kind: "primary",
        icon: "teach",
        needs: "quality",
        disabled: Boolean(obstacle),
      }),
      button("Export as training data", save, { icon: "download" }),
    ];
    fill(
      node,
      el("h2", {}, "Labelled kernels"),
      counts.size ? classTable([...counts], model, accepted, signal) : nothing(),
      strangers > 0 && el("label", {}, anyModel, words),
      counts.size > 0 && actionRow(actions),
    );
    return node;
  }

  return draw();
}

function classTable(counts, model, accepted, signal) {
  const isNew = (name) => !model?.classes.includes(name);
  const gallery = (taught) =>
    el(
      "a",
      { href: `#/kernels${queryOf({ taught })}`, class: "row" },
      taught,
      isNew(taught) && badge("New"),
    );
  const amount = (name, kernels) =>
    isNew(name) && kernels < ADVISED
      ? badge(`${kernels}: label ${ADVISED} or more`, "warn")
      : number(kernels);
  const fate = (name) =>
    isNew(name) ? fateChoice(name, accepted) : accepted.has(name) ? "Accepted" : "Rejected";
  const columns = [
    { title: "Class", cell: ([name]) => gallery(name) },
    { title: "Kernels", cell: ([name, kernels]) => amount(name, kernels) },
    { title: "The newest", cell: ([name]) => strip(name, signal) },
    { title: "Will be", cell: ([name]) => fate(name) },
  ];
  return table(columns, counts);
}

function fateChoice(name, accepted) {
  const fates = [
    ["false", "Rejected"],
    ["true", "Accepted"],
  ];
  const node = choice(`What to do with ${name}`, fates, accepted.has(name), (value) => {
    node.set(value);
    accepted[value === "true" ? "add" : "delete"](name);
  });
  return node;
}

function strip(taught, signal) {
  const node = el("div", { class: "strip" });
  const thumbnail = ({ verdict: { id } }) => link(`#/kernels/${id}`, kernelPicture(id, signal));
  const query = { taught, limit: SHOWN, newest_first: true };
  get("/v1/kernels", { signal, query }).then(({ items }) => fill(node, items.map(thumbnail)));
  return node;
}

function nothing() {
  const words = `No kernel has a label yet. About ${ADVISED} with a defect are enough to teach it.`;
  return empty(
    icon("teach"),
    el("p", {}, words),
    el("a", { class: "button primary", href: "#/kernels" }, "Choose kernels"),
  );
}
