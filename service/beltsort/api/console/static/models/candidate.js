// A taught model that is not running yet: what it would change, how it scored, and yes or no.

import { get, send } from "../client/api.js";
import {
  badge,
  button,
  card,
  confirm,
  el,
  explain,
  fill,
  isCancelled,
  notice,
  toast,
} from "../ui/dom.js";
import { count, sentence } from "../ui/format.js";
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
  const model = (await get(`/v1/models/${id}`, { signal })).card;
  const changes = el("div", { class: "stack" });
  let found = null;

  async function activate() {
    const question = {
      title: "Activate this model?",
      text: warning(found),
      action: "Activate",
      danger: found.freed > 0,
    };
    if (!(await confirm(question))) return;
    await send("POST", `/v1/models/${id}/activate`);
    toast("The line now sorts with the taught model.");
    await onDecided();
  }

  async function discard() {
    await send("DELETE", `/v1/models/${id}`);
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
  const actions = el(
    "div",
    { class: "actions" },
    button("Discard", discard, { needs: "quality" }),
    go,
  );
  const title = el(
    "div",
    { class: "row" },
    el("h2", {}, "A candidate is ready"),
    model.simulated && badge("Simulated", "simulated"),
  );
  const top = el(
    "div",
    { class: "heading" },
    el("div", {}, title, el("p", { class: "muted" }, learned(model))),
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
    "The line changes over without a stop, to this model’s own threshold. You can roll back under Models.",
  ]
    .filter(Boolean)
    .join(" ");
}
