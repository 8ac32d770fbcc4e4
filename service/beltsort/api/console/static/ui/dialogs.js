// Questions that need an answer first, and short messages that need none.

import { el, fill, icon } from "./elements.js";
import { actionRow, notice } from "./widgets.js";

const TOAST_MS = 5000;

/**
 * Shows a form over the page. `submit(values, form)` gets the named controls' values; if it throws,
 * the form stays and says why. Resolves to its result, or true for none, or null if cancelled.
 * Without an `action` there is only a button to close it.
 */
export function ask({ title, text, fields, action, danger, submit = (values) => values }) {
  const { promise, resolve } = Promise.withResolvers();
  const fault = el("div", { role: "alert" });
  const go = action && el("button", { class: danger ? "danger" : "primary" }, action);
  const close = { type: "button", onclick: () => dialog.close() };
  const actions = [el("button", close, action ? "Cancel" : "Close"), go];
  const form = el("form", { onsubmit }, el("h2", {}, title), text && el("p", {}, text), fields);
  const dialog = el("dialog", { "aria-label": title, onclose }, form);
  let working = Promise.resolve(null);

  async function onsubmit(event) {
    event.preventDefault();
    if (go.ariaBusy) return;
    go.ariaBusy = true;
    working = attempt();
    if ((await working) !== null) dialog.close();
    go.ariaBusy = null;
  }

  async function attempt() {
    try {
      return (await submit(Object.fromEntries(new FormData(form)), form)) ?? true;
    } catch (error) {
      if (dialog.open) fill(fault, !isCancelled(error) && notice("alarm", explain(error)));
      else complain(error);
      return null;
    }
  }

  // Closing does not call back what was sent, so its outcome still counts.
  function onclose() {
    dialog.remove();
    resolve(working);
  }

  form.append(fault, actionRow(actions));
  document.body.append(dialog);
  dialog.showModal();
  return promise;
}

/** Says that something was done. With the tone "alarm", it stays until it is dismissed. */
export function toast(words, tone = "accept") {
  const dismiss = { class: "quiet", "aria-label": "Dismiss", onclick: () => node.remove() };
  const parts = [icon(tone), el("span", {}, words), el("button", dismiss, icon("reject"))];
  const node = el("div", { class: `toast ${tone}` }, parts);
  fill(document.getElementById("toasts"), node);
  if (tone !== "alarm") setTimeout(() => node.remove(), TOAST_MS);
}

/** Shows what went wrong, unless the person only left the page or changed their mind. */
export function complain(error) {
  if (!isCancelled(error)) toast(explain(error), "alarm");
}

export const isCancelled = (error) => error.name === "AbortError";

/** Anything but a `Problem` is a fault of the console's own, so the browser's log gets it too. */
export function explain(error) {
  if (error.name === "Problem") return error.message;
  reportError(error);
  return `A fault in the console: ${error.message}`;
}
