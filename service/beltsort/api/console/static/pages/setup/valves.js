// The valve test: each valve in turn, then test pieces at left, centre and right.

import { send } from "../../api.js";
import { ask, button, el, field, fill, notice, update } from "../../dom.js";
import { count, duration, number, sentence } from "../../format.js";
import { onStatus } from "../../status.js";
import { byHand, instructions, liveBelt, notWhileSorting, row, signature, stage } from "./parts.js";

const PLACES = ["near one edge of the belt", "in the middle", "near the other edge"];
const WAIT_S = 60;

export const valves = {
  title: "Valve test",

  show(guide) {
    if (!guide.checklist.valves) return notice("info", "This line has no valves, so there is nothing to test.");
    const outcome = el("div", { class: "stack" });
    const aiming = (gather) => async () => {
      const pieces = await gather(guide, fill(outcome));
      fill(outcome, pieces && advice(await send("POST", "/v1/valves/alignment", { pieces })));
      await guide.refresh();
    };
    const pieceTests = [
      byHand(guide, button("Lay three pieces", aiming(simulatedPieces), { needs: "operator" }), "You cannot watch them, so they count as blown off."),
      row(button("Test with three pieces", aiming(realPieces), { kind: "primary", needs: "operator" })),
    ];
    const [aim, noModel] = [el("div", { class: "stack" }, pieceTests), notice("info", "Test pieces are found only once the line has references and a model.")];
    onJudging(guide, (judging) => ([aim.hidden, noModel.hidden] = [!judging, judging]));
    return [
      notWhileSorting(guide),
      notice("warn", "Valves fire in this step. Keep hands and eyes away from the nozzles."),
      instructions(
        `Turn the air on, and listen to each of the ${count(guide.checklist.valves, "valve")} in turn.`,
        "Run the empty belt, and lay three pieces on it when you are asked to. Watch whether each is blown off.",
      ),
      sweep(),
      liveBelt(guide),
      aim,
      noModel,
      outcome,
      signature(guide, "valves", "All pieces were blown off. Tested"),
    ];
  },
};

function onJudging({ signal }, callback) {
  onStatus(({ model, calibration }) => callback(Boolean(model && calibration)), signal);
}

function sweep() {
  const words = el("span", { class: "muted", role: "status" });
  const start = async () => update(words, `It takes ${duration((await send("POST", "/v1/valves/test")).seconds)}.`);
  const end = () => send("DELETE", "/v1/valves/test").then(() => update(words));
  return row(button("Fire each valve in turn", start, { needs: "operator" }), button("End the test", end, { needs: "operator" }), words);
}

const aimAtNext = ({ signal }) => send("POST", "/v1/valves/aim", { wait_s: WAIT_S }, { signal });

/** Null if the person gives up. */
async function realPieces(guide, prompt) {
  const pieces = [];
  // Or a valve would fire at whatever passes next, with nobody expecting it.
  const disarm = () => send("DELETE", "/v1/valves/test");
  for (const place of PLACES) {
    fill(prompt, notice("info", el("strong", {}, `Lay one piece ${place}, ahead of the camera.`)));
    guide.signal.addEventListener("abort", disarm);
    const piece = await aimAtNext(guide).finally(() => {
      guide.signal.removeEventListener("abort", disarm);
      fill(prompt);
    });
    const answer = await askAbout(piece, guide.checklist.valves);
    if (!answer) return null;
    pieces.push({ ...piece, passed_under: answer.hit === "yes" ? null : Number(answer.valve) });
  }
  return pieces;
}

function askAbout({ across_mm, valves: fired }, all) {
  const valve = el("input", { name: "valve", type: "number", min: 0, max: all - 1, required: true, disabled: true });
  const option = (value, words) => {
    const onchange = () => (valve.disabled = value === "yes");
    return el("label", {}, el("input", { type: "radio", name: "hit", value, required: true, onchange }), words);
  };
  const firing = fired.length ? `Valves ${fired[0]} to ${fired.at(-1)} fired.` : "No valve lies there.";
  return ask({
    title: "Was it blown off?",
    text: `It was seen ${number(across_mm)} mm across the belt. ${firing}`,
    fields: [fired.length ? option("yes", "Yes") : null, option("no", "No"), field("It passed under valve", valve, "Counting from 0.")],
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
  return [...lanes.values()];
}

/** A line with an equals sign is a setting to copy. */
function advice({ mends }) {
  const line = (words) => (words.includes(" = ") ? el("pre", {}, words) : el("p", {}, sentence(words).replace(/:\.$/, ":")));
  return mends.length ? notice("warn", mends.map(line)) : null;
}
