// Giving kernels their true class.

import { get, send } from "../client/api.js";
import { modelPath } from "../models/actions.js";
import { NAME, ask, button, field, toast } from "../ui/dom.js";
import { count } from "../ui/format.js";

/** The classes of the line's model, and then those that only people have named. */
export async function knownClasses(signal) {
  const { model, own, others } = await get("/v1/teaching", { signal });
  const classes = model ? (await get(modelPath(model), { signal })).card.classes : [];
  return [...new Set([...classes, ...Object.keys(own), ...Object.keys(others)])];
}

/** A button for each class, one for a new class, and one that takes the label off. */
export function labelButtons(classes, give, { current, removable } = {}) {
  const needs = "operator";
  const own = (name) => button(name, () => give(name), { needs, "aria-pressed": name === current });
  return [
    classes.map(own),
    button("New class…", () => askForClass(give), { needs, icon: "add" }),
    removable && button("Remove label", () => give(null), { needs, kind: "quiet" }),
  ];
}

/** Resolves to the ids that were still stored, and the label as the line spells it. */
export async function label(ids, name) {
  const taught = name && name.trim().toLowerCase().replace(/\s+/g, " ");
  const { labelled, evicted } = await send("PUT", "/v1/labels", { ids, taught });
  const kernels = count(labelled.length, "kernel");
  const done = taught ? `Labelled ${kernels} as ${taught}.` : `Took the label off ${kernels}.`;
  if (evicted.length)
    toast(`${done} Newer kernels had taken the place of ${evicted.length}.`, "warn");
  else toast(done);
  return { labelled, taught };
}

function askForClass(give) {
  const input = { ...NAME, name: "name", autofocus: true };
  return ask({
    title: "A new class",
    text: "The line will reject it, unless you say otherwise when you teach it.",
    fields: field("Name", input, "Letters, digits, spaces and hyphens, such as “insect damage”."),
    action: "Label",
    submit: ({ name }) => give(name),
  });
}
