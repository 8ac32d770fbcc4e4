// Kernels to learn from: trays of good ones, and a few of each defect.

import { get, send } from "../client/api.js";
import { NAME, actionRow, ask, button, el, field, fill, table } from "../ui/dom.js";
import { count, number, sentence, when } from "../ui/format.js";
import {
  action,
  byHand,
  feedButton,
  instructions,
  liveBelt,
  notWhileSorting,
  recordedPicture,
} from "./parts.js";
import { recorder } from "./recorder.js";

const HOW =
  "Run the empty belt and press Record. When it says so, scatter them on the bare belt, well apart.";

export const good = {
  title: "Good kernels",
  needs: ["dark", "white"],

  show: (guide) =>
    trays(guide, {
      accept: true,
      label: "good",
      kernels: 300,
      advice:
        "Pick about 300 sound kernels, as varied as your product. Trays from several lots do best.",
      simulated: { good: "Lay good kernels" },
    }),
};

export const bad = {
  title: "Bad kernels",
  needs: ["dark", "white"],

  show: (guide) =>
    trays(guide, {
      accept: false,
      kernels: 40,
      advice:
        "Pick 20 or more with one defect, and no good one among them. Record each defect by itself.",
      simulated: { patch: "Lay kernels with a patch", stale: "Lay stale kernels" },
    }),
};

function trays(guide, { accept, label, kernels, advice, simulated }) {
  const list = el("div");
  const name = el("input", { ...NAME, value: label });
  const most = el("input", { type: "number", value: kernels, min: 1, max: 5000, required: true });
  const fields = [
    field(accept ? "Name" : "The defect’s name", name),
    field("Stop after so many", most),
  ];
  const form = el("div", { class: "entry" }, fields, action("Record", record, "quality"));
  const recording = recorder(guide, form, showList);

  function record() {
    name.value = name.value.trim();
    const tray = { label: name.value, accept, kernels: most.valueAsNumber };
    return name.reportValidity() && most.reportValidity() && recording.begin("/v1/trays", tray);
  }

  async function showList() {
    const own = (await get("/v1/trays", guide)).items.filter((tray) => tray.accept === accept);
    fill(list, own.length ? table(columns(guide, showList), own) : null);
  }

  showList();
  const feeder = ([feed, words]) => feedButton(guide, words, feed, () => (name.value = feed));
  const feeds = Object.entries(simulated).map(feeder);
  return [
    notWhileSorting(guide),
    instructions(advice, HOW),
    liveBelt(guide),
    byHand(guide, feeds),
    recording,
    list,
  ];
}

function columns(guide, changed) {
  const actions = (tray) => [
    button("Look", () => look(tray, guide)),
    button("Delete", () => remove(tray).then(changed).then(guide.refresh), { needs: "quality" }),
  ];
  return [
    { title: "Tray", cell: (tray) => [el("strong", {}, tray.label), remarks(tray)] },
    { title: "Recorded", cell: (tray) => when(tray.time) },
    { title: "Kernels", cell: (tray) => number(tray.kernels), numeric: true },
    { title: "Size", cell: (tray) => `${number(tray.megabytes)} MB`, numeric: true },
    { title: "", cell: (tray) => actionRow(actions(tray)) },
  ];
}

function remarks({ cut_short, lines_lost }) {
  const said = [
    cut_short && `It ended early: ${cut_short}`,
    lines_lost && `${count(lines_lost, "line")} lost`,
  ];
  return said
    .filter(Boolean)
    .map((words) => el("div", { class: "muted" }, el("small", {}, sentence(words))));
}

async function look({ id, label, kernels }, { signal }) {
  const fields = await recordedPicture(
    `/v1/trays/${id}/picture.png`,
    "The tray, with each kernel outlined",
    signal,
  );
  const text = "Each outline should hold one kernel of this class. If not, delete the tray.";
  await ask({ title: `${count(kernels, "kernel")} of “${label}”`, text, fields });
}

function remove({ id, label, kernels }) {
  const text = `Its ${count(kernels, "kernel")} of “${label}” cannot be brought back.`;
  const submit = () => send("DELETE", `/v1/trays/${id}`);
  return ask({ title: "Delete this tray?", text, action: "Delete", danger: true, submit });
}
