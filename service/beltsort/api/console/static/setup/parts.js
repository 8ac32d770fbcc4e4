// What several steps are made of.

import { belt } from "../belt/belt.js";
import { get, picture, send } from "../client/api.js";
import { pause } from "../client/polling.js";
import { holder } from "../client/session.js";
import { onStatus } from "../client/status.js";
import { askForMode, chosenMode } from "../line/mode.js";
import { button, el, icon, notice, row, update } from "../ui/dom.js";
import { when } from "../ui/format.js";

/** What to do, in order. */
export const instructions = (...lines) =>
  el(
    "ol",
    { class: "instructions" },
    lines.map((line) => el("li", {}, line)),
  );

export const liveBelt = ({ signal }) => belt({ signal, hatched: false });

/** Says that a step's work is done. */
export const settled = (...words) =>
  el("p", { class: "settled", role: "status" }, icon("sort"), el("span", {}, words));

/** On a simulated line, controls that do what the operator would do by hand. */
export function byHand({ staging }, ...controls) {
  return staging && notice("simulated", row(el("strong", {}, "Simulator"), controls));
}

/** Returns once what was on the simulated belt before has passed the camera. */
export async function stage(change, signal) {
  const { fed_from_line } = await send("PUT", "/v1/simulator", change);
  while (((await get("/v1/camera", { signal }))?.line ?? -1) < fed_from_line) await pause(100);
}

/** A real tray runs out, but the simulator would feed the same for ever. */
export function clearBelt({ staging }) {
  return staging && holder() && send("PUT", "/v1/simulator", { feed: "empty" });
}

/** A button that stages something, and stays pressed for as long as that holds. */
export function stageButton({ signal }, label, change, then) {
  const node = button(label, () => stage(change, signal).then(then), { needs: "operator" });
  const holds = (staging) =>
    Object.entries(change).every(([key, value]) => staging?.[key] === value);
  onStatus(({ acquisition }) => (node.ariaPressed = holds(acquisition.staging)), signal);
  return node;
}

export const feedButton = (guide, label, feed, then) =>
  stageButton(guide, label, { feed, tile: false }, then);

/** The step's main button. */
export const action = (label, act, needs = "operator") =>
  button(label, act, { kind: "primary", needs });

/** For steps that put other things than product on the belt. */
export function notWhileSorting({ signal }) {
  const stop = button("Stop sorting", () => askForMode("stop"), { needs: "operator" });
  const node = notice(
    "warn",
    row("The line is set to sort, so the feeder may run. Stop it for this step.", stop),
  );
  node.hidden = true;
  onStatus((status) => (node.hidden = chosenMode(status) !== "sort"), signal);
  return node;
}

/** Who signed for a step, while that holds. */
export function signature(guide, step, words) {
  const node = el("div");
  guide.onChecklist(({ signed: { [step]: signed } }) => {
    update(node, signed && settled(`${words} by ${signed.person}, ${when(signed.time)}.`));
  });
  return node;
}

export const sign = (guide, step) => send("PUT", `/v1/checklist/${step}`).then(guide.refresh);

/** A recording's picture, in a box that scrolls along the belt. */
export async function recordedPicture(path, alt, signal) {
  const image = el("img", { src: await picture(path, { signal }), alt });
  return el("div", { class: "recorded", tabindex: 0 }, image);
}
