// One stored kernel: how it looks, what was decided and done, and its true class.

import { get, picture, queryOf } from "../client/api.js";
import { pause } from "../client/polling.js";
import { knownClasses, label, labelButtons } from "../kernels/labels.js";
import { mapFigures } from "../kernels/map.js";
import { spectrumFigure } from "../kernels/spectrum.js";
import { modelLink } from "../models/actions.js";
import {
  actionRow,
  badge,
  card,
  el,
  empty,
  explain,
  facts,
  fill,
  heading,
  isCancelled,
  link,
  loading,
  notice,
  remark,
  stack,
  verdictBadge,
} from "../ui/dom.js";
import { clock, count, number, percent, when } from "../ui/format.js";

const RECHECK_MS = 500;

export async function show(main, { params, signal }) {
  const id = Number(params.id);
  const back = ["Kernels", "#/kernels"];
  const [kept, classes] = await Promise.all([stored(id, signal), knownClasses(signal)]);
  const verdict = kept?.verdict ?? (await get(`/v1/verdicts/${id}`, { signal }));
  const [outcome, looks, spectrum] = [card(), card(), card()];
  const top = heading(`Kernel ${id}`, {
    back,
    actions: verdict.model?.startsWith("simulated-") && badge("Simulated", "simulated"),
  });
  followVerdict(outcome, verdict, signal);
  if (!kept)
    return fill(
      main,
      top,
      notice("info", "Its pixels were not kept, or newer kernels have taken their place."),
      outcome,
    );

  fill(
    main,
    top,
    el(
      "div",
      { class: "columns" },
      stack(looks, spectrum),
      stack(outcome, labelCard(kept, classes)),
    ),
  );
  await showEvidence(looks, spectrum, verdict, signal);
}

/** Asked of the list, which does not refuse a kernel that is gone. */
async function stored(id, signal) {
  const { items } = await get("/v1/kernels", {
    signal,
    query: { after: Math.max(id - 1, 0), limit: 1 },
  });
  return items.find((kept) => kept.verdict.id === id);
}

async function showEvidence(looks, spectrum, verdict, signal) {
  const path = `/v1/kernels/${verdict.id}`;
  fill(looks, loading());
  spectrum.hidden = true;
  try {
    const [address, found] = await Promise.all([
      picture(`${path}/picture.png`, { signal }),
      get(`${path}/explanation`, { signal }),
    ]);
    fill(looks, mapFigures(verdict, address, found.map));
    const figure = found.spectrum
      ? spectrumFigure(found)
      : empty("None of its pixels could be measured.");
    fill(spectrum, el("h2", {}, "Spectrum"), figure, found.good && comparison(found.good)).hidden =
      false;
  } catch (error) {
    if (!isCancelled(error)) fill(looks, notice("warn", explain(error)));
  }
}

function comparison({ kernels, brightness }) {
  const words =
    `The model learned from ${count(kernels, "good kernel")}. They are scaled here to this one’s ` +
    `brightness, which is ${percent(brightness, 0)} of their usual.`;
  return remark(words);
}

/** Until its ejection is final. */
async function followVerdict(node, verdict, signal) {
  fill(node, el("h2", {}, "Verdict"), verdictFacts(verdict));
  if (verdict.ejection !== "scheduled") return;
  await pause(RECHECK_MS);
  await followVerdict(node, await get(`/v1/verdicts/${verdict.id}`, { signal }), signal);
}

function verdictFacts(verdict) {
  const { score, novelty, latency_ms, model } = verdict;

  return facts([
    ["Decision", verdictBadge(verdict)],
    ["Ejection", ejection(verdict)],
    [verdict.reason === "foreign" ? "Nearest class" : "Taken for", verdict.label],
    ["Reject score", score === null ? null : percent(score)],
    ["Novelty", novelty === null ? null : `${number(novelty, 2)} (training set the limit at 1)`],
    ["Time", `${when(verdict.time).split(",")[0]}, ${clock(verdict.time)}`],
    ["Lot", link(`#/kernels${queryOf({ lot: verdict.lot })}`, verdict.lot)],
    ["Model", model && modelLink(model)],
    ["Decided in", latency_ms === null ? null : `${number(latency_ms, 1)} ms`],
    ["Across the belt", `samples ${verdict.first_sample} to ${verdict.last_sample}`],
    ["Area", count(verdict.area_px, "pixel")],
  ]);
}

function ejection({ decision, ejection }) {
  if (ejection === "missed") return badge("Missed: it was not blown off in time", "alarm");
  if (ejection === "none")
    return decision === "accept" ? "None needed" : "None: no valves were in use";
  return ejection === "fired" ? "The valves fired at it" : "On its way to the nozzles";
}

function labelCard({ verdict, taught }, classes) {
  const buttons = actionRow();
  const draw = (current) =>
    fill(buttons, labelButtons(classes, give, { current, removable: Boolean(current) }));

  async function give(name) {
    const done = await label([verdict.id], name);
    if (done.taught && !classes.includes(done.taught)) classes.push(done.taught);
    draw(done.labelled.length ? done.taught : null);
  }

  const teach = link("#/teach", "teach the model");
  const words = remark("A labelled kernel is kept for good, and can ", teach, ".");
  return card("What is it really?", draw(taught), words);
}
