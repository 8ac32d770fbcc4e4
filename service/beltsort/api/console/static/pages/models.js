// The line's models. The one that the address names, or else the active one, is shown in full.

import { get, send } from "../client/api.js";
import { askToActivate, modelLink, modelPage, saveReport } from "../models/actions.js";
import { showChanges } from "../models/changes.js";
import { overruledNotice } from "../models/overruled.js";
import { modelReport } from "../models/report.js";
import { thresholdCard } from "../models/threshold.js";
import {
  actionRow,
  ask,
  badge,
  button,
  card,
  el,
  facts,
  field,
  fill,
  heading,
  link,
  notice,
  remark,
  row,
  stack,
  table,
  toast,
} from "../ui/dom.js";
import { count, number, when } from "../ui/format.js";
import { pagerOver } from "../ui/pager.js";

const rejectedBy = (card) => card.classes.filter((name) => !card.accept.includes(name));

const COLUMNS = [
  { title: "Model", cell: (model) => modelLink(model.id) },
  { title: "Added", cell: (model) => when(model.added) },
  { title: "State", cell: (model) => model.active && badge("Active", "accept") },
];

export async function show(main, visit) {
  const { query, signal } = visit;
  const asked = [
    get("/v1/models", { signal }),
    get("/v1/setup", { signal }),
    overruledNotice(signal),
  ];
  const [{ items, damaged }, setup, overruled] = await Promise.all(asked);
  const refresh = () => show(main, visit);
  const act = (words, action, options) =>
    button(words, async () => (await action()) && refresh(), { needs: "quality", ...options });

  const id = query.get("id") ?? setup.recipe.model;
  const chosen = items.find((model) => model.id === id);
  const changes = stack();
  const actions = [
    setup.before && act("Roll back", rollBack, { icon: "undo" }),
    act("Upload a model", upload, { icon: "upload" }),
  ];
  const own = chosen && identity(chosen, act, () => recheck(changes, chosen, signal));
  const threshold =
    chosen?.active && thresholdCard(chosen, setup.recipe.threshold, refresh, signal);
  fill(
    main,
    heading("Models", { actions }),
    overruled,
    damaged.map((folder) =>
      notice("warn", `The stored model ${folder} is damaged. Upload it again to mend it.`),
    ),
    id && !chosen && notice("info", `This line does not have the model ${id}.`),
    chosen && el("div", { class: "columns" }, own, threshold),
    changes,
    el("div", { class: "columns" }, chosen && scores(chosen), all(items)),
  );
}

function scores(model) {
  const data = model.card.simulated ? "simulated kernels" : "kernels";
  const basis = remark(`On ${data} that it had not learned from, at its own threshold.`);
  return card("How it scored", basis, modelReport(model.card));
}

function all(models) {
  const train = link("#/setup", "train one in Set-up");
  const none = el("p", {}, "No models yet. Upload one, or ", train, ".");
  return card(
    "All models",
    pagerOver(models.toReversed(), (some) => table(COLUMNS, some, none)),
  );
}

function identity(model, act, check) {
  const marks = [
    model.active ? badge("Active", "accept") : badge("Not active"),
    model.card.simulated && badge("Knows only simulated kernels", "simulated"),
  ];
  const report = () => saveReport(model.id);
  const actions = [
    !model.active && act("Activate", () => askToActivate(model.id), { kind: "primary" }),
    button("Recheck stored kernels", check, { needs: "operator" }),
    model.has_report && button("Full report", report, { icon: "download" }),
  ];
  return card(
    null,
    row(el("h2", { class: "wraps" }, model.id), marks),
    factsOf(model),
    actionRow(actions),
  );
}

/** `provenance` is free-form, and an uploaded card may hold anything there. */
function factsOf({ card, added }) {
  const { examples, parent } = card.provenance;
  const learned = Object.entries(examples ?? {}).map(
    ([name, kernels]) => `${number(kernels)} ${name}`,
  );
  const [first, last] = [card.wavelengths_nm[0], card.wavelengths_nm.at(-1)];
  const strangers = card.thresholds.novelty !== null && "and whatever is unlike all that it knows";
  return facts([
    ["Accepts", card.accept.join(", ")],
    ["Rejects", [...rejectedBy(card), strangers].filter(Boolean).join(", ")],
    ["Learned from", learned.length > 0 && learned.join(", ")],
    ["Taught from", typeof parent === "string" && modelLink(parent)],
    [
      "Needs",
      `${count(card.wavelengths_nm.length, "band")}, ${number(first)} to ${number(last)} nm`,
    ],
    ["Added", when(added)],
  ]);
}

function recheck(node, model, signal) {
  // The active model is rechecked as it runs, at the threshold in force.
  const inView = () => node.scrollIntoView({ block: "nearest" });
  return showChanges(node, model.active ? null : model.id, signal, inView).catch((error) => {
    fill(node);
    throw error;
  });
}

/** Asked afresh: someone else may have changed the model since the page was drawn. */
async function rollBack() {
  const { model, threshold } = (await get("/v1/setup")).before;
  return ask({
    title: "Roll back?",
    text: `The line swaps at once to the model that ran before: ${model}, at ${threshold ?? "its own threshold"}.`,
    action: "Roll back",
    submit: () => send("POST", "/v1/models/rollback"),
  });
}

async function upload() {
  const files = {
    name: "file",
    type: "file",
    multiple: true,
    required: true,
    accept: ".zip,.json,.onnx,.npz",
  };
  const model = await ask({
    title: "Upload a model",
    text: "The line tries it and keeps it. It is not activated.",
    fields: field("Files", files, "A zip of the model's folder, or the files in that folder."),
    action: "Upload",
    submit: (_, form) => send("POST", "/v1/models", new FormData(form)),
  });
  if (model) {
    toast("The model is checked and kept.");
    location.hash = modelPage(model.id);
  }
  return model;
}
