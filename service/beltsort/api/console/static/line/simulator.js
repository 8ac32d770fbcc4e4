// Faults to try on a simulated line, beside what its valves truly caught.

import { send } from "../client/api.js";
import { onStatus } from "../client/status.js";
import { button, card, choice, complain, el, tile, toast, update } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";

const INVITATION = "Cause a fault, and watch the line fail safe.";
const MIX = { feed: "mix", extra_foreign: 0, extra_damp: 0 };

/** Each setting is [its name, what it stages, what to watch for]. */
const CONTROLS = {
  Camera: [
    ["Working", { drop: 0 }],
    [
      "Drops lines",
      { drop: 0.15 },
      "Unseen belt is blown off whole: good kernels are lost, but no bad one slips by.",
    ],
    [
      "Silent",
      { drop: 1 },
      "The line drops its ready signal, so the plant stops feeding and diverts the belt.",
    ],
  ],
  Lamp: [
    [
      "Full",
      { lamp: 1 },
      "After a white taken in dim light, everything is blown off until you take a new one.",
    ],
    ["Weak", { lamp: 0.85 }, "An alarm comes, and sorting goes on. A new white clears it."],
    [
      "Dim",
      { lamp: 0.6 },
      "Too dark to judge, so sorting ends. Restore the lamp, or take a new white.",
    ],
  ],
  Feed: [
    ["Usual", MIX],
    [
      "Add foreign",
      { ...MIX, extra_foreign: 0.15 },
      "Plastic, stone and wood are unlike any kernel, and are rejected.",
    ],
    [
      "Add damp",
      { ...MIX, extra_damp: 0.15 },
      "The bundled model has never seen damp kernels. Label a few under Kernels to teach it.",
    ],
  ],
};

export function simulator(signal) {
  const hint = el("p", { class: "muted hint", role: "status" }, INVITATION);
  const controls = Object.entries(CONTROLS).map(([name, settings]) =>
    control(name, settings, hint, signal),
  );
  const white = button("Take a new white", takeWhite, { needs: "operator" });
  const panel = el("div", { class: "controls" }, controls);
  const node = card("Simulator", panel, truth(signal), hint, white);
  node.classList.add("simulator");
  node.hidden = true;
  onStatus(({ acquisition }) => (node.hidden = !acquisition.staging), signal);
  return node;
}

function control(name, settings, hint, signal) {
  const choices = settings.map(([words], index) => [index, words]);
  const node = choice(name, choices, null, (index) => choose(...settings[index]).catch(complain));

  async function choose(_, change, lesson) {
    mark(await stage(change));
    update(hint, lesson ?? INVITATION);
  }

  function mark(staging) {
    const holds = ([, change]) =>
      Object.entries(change).every(([key, value]) => staging[key] === value);
    node.set(settings.findIndex(holds));
  }

  onStatus(({ acquisition: { staging } }) => staging && mark(staging), signal);
  return [el("span", {}, name), node];
}

const stage = (change) => send("PUT", "/v1/simulator", change);

async function takeWhite() {
  await stage({ tile: true });
  try {
    await send("POST", "/v1/calibration/white");
  } finally {
    await stage({ tile: false });
  }
  toast("The tile was laid, a new white taken, and the tile removed.");
}

/** Counted afresh from each change, so that a long calm run does not hide what a fault does. */
function truth(signal) {
  const [caught, lost] = [tile("Bad, truly caught"), tile("Good, lost")];
  const node = el("div", { class: "truth" }, caught, lost);
  let from = null;

  onStatus(({ acquisition: { score, staging } }) => {
    node.hidden = !score;
    if (!score) return;
    const staged = JSON.stringify(staging);
    if (!from || score.good < from.score.good) from = { staged, score: {} };
    if (staged !== from.staged) from = { staged, score };
    const show = (figure, kind) => {
      const [all, hit] = [kind, `${kind}_ejected`].map(
        (name) => score[name] - (from.score[name] ?? 0),
      );
      figure.set(percent(hit / all), {
        note: all ? `${number(hit)} of ${number(all)}` : "none sorted",
      });
    };
    show(caught, "bad");
    show(lost, "good");
  }, signal);
  return node;
}
