// The line at a glance. Advice comes below the belt, so that a fault does not push it out of view.

import { belt, legend } from "../belt/belt.js";
import { send } from "../client/api.js";
import { onStatus } from "../client/status.js";
import { attention } from "../line/attention.js";
import { figures } from "../line/figures.js";
import { onRecent } from "../line/recent.js";
import { simulator } from "../line/simulator.js";
import { valves } from "../line/valves.js";
import { ask, button, choice, el, fill, heading, icon } from "../ui/dom.js";
import { MODES } from "../ui/format.js";

const NO_AIR =
  "Nothing is blown off, and the feeder is told to stop. Divert what is still on the belt.";
const QUESTIONS = {
  sort: {
    title: "Start sorting?",
    text: "The valves will fire, and the feeder may start. Make sure that nobody is reaching into the machine.",
    action: "Start sorting",
  },
  observe: {
    title: "Only observe?",
    text: `Kernels are still judged. ${NO_AIR}`,
    action: "Observe only",
  },
  stop: {
    title: "Stop sorting?",
    text: `${NO_AIR} This is no safety stop: shut off the air before reaching in.`,
    action: "Stop sorting",
  },
};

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
  const node = choice("Mode", words, chosen, (mode) => {
    const submit = () => send("PUT", "/v1/mode", { mode });
    if (mode !== chosen) ask({ ...QUESTIONS[mode], submit });
  });
  // The PLC can hold the line in `stop`, whatever was chosen.
  onStatus((status) => node.set((chosen = status.ejector.chosen_mode ?? status.mode)), signal);
  return node;
}

function view(recent, signal) {
  const picture = belt({ signal });
  const toggle = () => picture.pause((pause.ariaPressed = pause.ariaPressed !== "true"));
  const pause = button("Freeze", toggle, {
    icon: "hold",
    title: "Holds only the picture",
    "aria-pressed": "false",
  });
  const key = el("div", { class: "key" }, legend(), pause);
  return el("section", { class: "card view" }, picture, valves(recent), key);
}
