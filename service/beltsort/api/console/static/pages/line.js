// The line at a glance. Advice comes below the belt, so that a fault does not push it out of view.

import { belt, legend } from "../belt/belt.js";
import { onStatus } from "../client/status.js";
import { attention } from "../line/attention.js";
import { figures } from "../line/figures.js";
import { askForMode, chosenMode } from "../line/mode.js";
import { onRecent } from "../line/recent.js";
import { simulator } from "../line/simulator.js";
import { valves } from "../line/valves.js";
import { button, choice, el, fill, heading, icon } from "../ui/dom.js";
import { MODES } from "../ui/format.js";

export async function show(main, { signal }) {
  const recent = (callback) => onRecent(callback, signal);
  fill(
    main,
    heading("Line", { actions: modes(signal) }),
    figures(recent, signal),
    view(recent, signal),
    el("div", { class: "below" }, attention(signal), simulator(signal)),
  );
}

function modes(signal) {
  let chosen = null;
  const words = Object.entries(MODES).map(([mode, name]) => [mode, [icon(mode), name]]);
  const node = choice("Mode", words, chosen, (mode) => mode !== chosen && askForMode(mode));
  onStatus((status) => node.set((chosen = chosenMode(status))), signal);
  return node;
}

function view(recent, signal) {
  const picture = belt({ signal });
  const toggle = () => picture.freeze((freeze.ariaPressed = freeze.ariaPressed !== "true"));
  const freeze = button("Freeze", toggle, {
    icon: "hold",
    title: "Holds only the picture",
    "aria-pressed": "false",
  });
  const key = el("div", { class: "key" }, legend(), freeze);
  return el("section", { class: "card view" }, picture, valves(recent), key);
}
