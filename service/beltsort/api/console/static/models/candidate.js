// A taught model that is not running yet: what it would change, how it scored, and yes or no.

import { get, send } from "../client/api.js";
import {
  actionRow,
  badge,
  button,
  card,
  el,
  explain,
  fill,
  isCancelled,
  notice,
  remark,
  row,
  stack,
  toast,
} from "../ui/dom.js";
import { count, sentence } from "../ui/format.js";
import { askToActivate, modelPath } from "./actions.js";
import { showChanges } from "./changes.js";
import { modelReport } from "./report.js";

/** The id of the newest model, if it was taught from the running one and not rolled back from. */
export async function waitingCandidate(signal) {
  const [{ items }, setup] = await Promise.all([
    get("/v1/models", { signal }),
    get("/v1/setup", { signal }),
  ]);
  const newest = items.at(-1);
  const waits =
    newest?.card.provenance.parent === setup.recipe.model && newest.id !== setup.before?.model;
  return waits ? newest.id : null;
}

/** `onDecided` is called once it has been activated or discarded. */
export async function showCandidate(node, id, signal, onDecided) {
  const model = (await get(modelPath(id), { signal })).card;
  const changes = stack();
  let found = null;

  async function activate() {
    if (!(await askToActivate(id, warning(found)))) return;
    toast("The line now judges by the taught model. You can roll back under Models.");
    await onDecided();
  }

  async function discard() {
    await send("DELETE", modelPath(id));
    toast("The candidate is discarded. The labels stay.");
    await onDecided();
  }

  async function preview() {
    try {
      await showChanges(changes, id, signal, (latest) => {
        found = latest;
        go.disabled = false;
      });
    } catch (error) {
      const why = isCancelled(error) ? "Sign in to see what it would change." : explain(error);
      fill(changes, notice("warn", why), el("div", {}, button("Try again", preview)));
    }
  }

  // Nobody activates what they have not seen.
  const go = button("Activate", activate, { kind: "primary", needs: "quality", disabled: true });
  const actions = actionRow(button("Discard", discard, { needs: "quality" }), go);
  const title = row(
    el("h2", {}, "A candidate is ready"),
    model.simulated && badge("Simulated", "simulated"),
  );
  const top = el(
    "div",
    { class: "heading" },
    el("div", {}, title, remark(learned(model))),
    actions,
  );
  const scores = card("On kernels that were held back from it", modelReport(model));
  fill(node, card(null, top, leftOut(model)), changes, scores);
  await preview();
}

function learned({ provenance: { taught = {} } }) {
  const phrases = {
    new: (kernels) => `learned ${count(kernels, "new kernel")}`,
    relabelled: (kernels) => `took another label for ${count(kernels, "kernel")}`,
    forgotten: (kernels) => `forgot ${count(kernels, "kernel")} that lost the label`,
    known: (kernels) => `knew ${count(kernels, "kernel")} already`,
  };
  const done = Object.entries(phrases)
    .filter(([what]) => taught[what])
    .map(([what, phrase]) => phrase(taught[what]));
  return `It ${new Intl.ListFormat("en").format(done)}. The line still runs the old model.`;
}

function leftOut({ provenance: { left_out = {} } }) {
  const causes = Object.entries(left_out).map(([why, kernels]) => `${kernels} ${why}`);
  return (
    causes.length > 0 &&
    notice("warn", sentence(`some labelled kernels could not be used: ${causes.join(", ")}`))
  );
}

function warning({ freed, whole }) {
  return [
    freed > 0 && `It would accept ${count(freed, "stored kernel")} that the line rejected.`,
    !whole && "Only the newest stored kernels have been judged again so far.",
  ]
    .filter(Boolean)
    .join(" ");
}
