// The line's mode. Whichever page changes it asks the same question first.

import { send } from "../client/api.js";
import { ask, notice } from "../ui/dom.js";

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

/** The PLC can hold the line in `stop`. It goes back to this mode by itself when the PLC lets go. */
export const chosenMode = ({ mode, ejector }) => ejector.chosen_mode ?? mode;

export const setMode = (mode) => send("PUT", "/v1/mode", { mode });

/** Resolves to null if the person thinks better of it. */
export function askForMode(mode, caution) {
  const fields = caution ? notice("warn", caution) : null;
  return ask({ ...QUESTIONS[mode], fields, danger: Boolean(caution), submit: () => setMode(mode) });
}
