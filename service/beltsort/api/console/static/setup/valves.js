// The valve test: each valve in turn, then test pieces at left, centre and right.

import { send } from "../client/api.js";
import { onStatus } from "../client/status.js";
import { ask, button, el, field, fill, notice, row, stack, update } from "../ui/dom.js";
import { count, duration, number } from "../ui/format.js";
import {
  action,
  byHand,
  clearBelt,
  instructions,
  liveBelt,
  notWhileSorting,
  signature,
  stage,
} from "./parts.js";

const PLACES = ["near one edge of the belt", "in the middle", "near the other edge"];
const WAIT_S = 60;

const FIRE = {
  title: "Fire the valves?",
  text: "Make sure that nobody is reaching into the machine, or is near the nozzles.",
  action: "Fire the valves",
};

export const valves = {
  title: "Valve test",

  show(guide) {
    if (!guide.checklist.valves)
      return notice("info", "This line has no valves, so there is nothing to test.");
    const outcome = stack();
    const aiming = (gather) => async () => {
      if (!(await ask(FIRE))) return;
      const pieces = await gather(guide, fill(outcome));
      fill(outcome, pieces && advice(await send("POST", "/v1/valves/alignment", { pieces })));
      await guide.refresh();
    };
    const lay = button("Lay three pieces", aiming(simulatedPieces), { needs: "operator" });
    const simulated = byHand(guide, lay, "Nobody can watch these, so they count as blown off.");
    const aim = stack(simulated, row(action("Test with three pieces", aiming(realPieces))));
    const noModel = notice(
      "info",
      "Test pieces are found only once the line has references and a model.",
    );
    onStatus(({ model, calibration }) => {
      aim.hidden = !(model && calibration);
      noModel.hidden = !aim.hidden;
    }, guide.signal);
    return [
      notWhileSorting(guide),
      notice("warn", "Valves fire in this step. Keep hands and eyes away from the nozzles."),
      instructions(
        `Turn the air on, and listen to each of the ${count(guide.checklist.valves, "valve")} in turn.`,
        "Run the empty belt, and lay three pieces on it when you are asked to. Watch whether each is blown off.",
      ),
      sweep(),
      aim,
      noModel,
      outcome,
      signature(guide, "valves", "All pieces were blown off. Tested"),
      liveBelt(guide),
    ];
  },
};

function sweep() {
  const words = el("span", { class: "muted", role: "status" });
  async function start() {
    const started = await ask({ ...FIRE, submit: () => send("POST", "/v1/valves/test") });
    if (started) update(words, `It takes ${duration(started.seconds)}.`);
  }

  const end = () => send("DELETE", "/v1/valves/test").then(() => update(words));
  const role = { needs: "operator" };
  return row(
    button("Fire each valve in turn", start, role),
    button("End the test", end, role),
    words,
  );
}

/** Leaving the page disarms it, or a valve would fire at whatever passes next, unexpected. */
function aimAtNext({ signal }) {
  const disarm = () => send("DELETE", "/v1/valves/test", null, { keepalive: true });
  const aiming = new AbortController();
  signal.addEventListener("abort", disarm, { signal: aiming.signal });
  addEventListener("pagehide", disarm, { signal: aiming.signal });
  return send("POST", "/v1/valves/aim", { wait_s: WAIT_S }, { signal }).finally(() =>
    aiming.abort(),
  );
}

/** Null if the person gives up. */
async function realPieces(guide, prompt) {
  const pieces = [];
  for (const place of PLACES) {
    fill(prompt, notice("info", el("strong", {}, `Lay one piece ${place}, ahead of the camera.`)));
    const piece = await aimAtNext(guide).finally(() => fill(prompt));
    const answer = await askAbout(piece, guide.checklist.valves);
    if (!answer) return null;
    pieces.push({ ...piece, passed_under: answer.hit === "yes" ? null : Number(answer.valve) });
  }
  return pieces;
}

function askAbout({ across_mm, valves: fired }, all) {
  const valve = el("input", {
    name: "valve",
    type: "number",
    min: 0,
    max: all - 1,
    required: true,
    disabled: true,
  });
  const option = (value, words) => {
    const onchange = () => (valve.disabled = value === "yes");
    return el(
      "label",
      {},
      el("input", { type: "radio", name: "hit", value, required: true, onchange }),
      words,
    );
  };
  const firing = fired.length
    ? `Valves ${fired[0]} to ${fired.at(-1)} fired.`
    : "No valve lies there.";
  return ask({
    title: "Was it blown off?",
    text: `It was seen ${number(across_mm)} mm across the belt. ${firing}`,
    fields: [
      fired.length ? option("yes", "Yes") : null,
      option("no", "No"),
      field("It passed under valve", valve, "Counting from 0."),
    ],
    action: "Go on",
  });
}

/** Simulated kernels fall anywhere, so it takes the first in each of three lanes. */
async function simulatedPieces(guide) {
  await stage({ feed: "good", tile: false }, guide.signal);
  const lanes = new Map();
  while (lanes.size < PLACES.length) {
    const piece = await aimAtNext(guide);
    const share = piece.across_mm / guide.checklist.field_of_view_mm;
    lanes.set((share > 0.29) + (share > 0.71), piece);
  }
  await clearBelt(guide);
  return [...lanes.values()];
}

/** A line with an equals sign is a setting to copy. */
function advice({ mends }) {
  const line = (words) => el(words.includes(" = ") ? "pre" : "p", {}, words.replaceAll("`", ""));
  return mends.length ? notice("warn", mends.map(line)) : null;
}
