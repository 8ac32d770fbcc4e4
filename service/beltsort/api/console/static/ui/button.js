import { permit } from "../client/session.js";
import { complain } from "./dialogs.js";
import { el, icon } from "./elements.js";

/**
 * Shows that it is busy while `action` runs, and what went wrong if that throws.
 * `kind` is "primary", "danger" or "quiet". With `needs`, a role, the person signs in first; an
 * operator sees a lock on what needs "quality", and is told why. The rest are attributes.
 */
export function button(label, action, { kind, icon: shape, needs, ...attributes } = {}) {
  const lock = needs === "quality" && el("span", { class: "lock" }, icon("lock"));
  const own = { type: "button", class: kind, onclick };
  const node = el("button", { ...own, ...attributes }, shape && icon(shape), label, lock);

  // Not `disabled`, which would drop the keyboard's focus.
  async function onclick(event) {
    if (node.ariaBusy) return;
    node.ariaBusy = true;
    try {
      if (needs) await permit(needs);
      await action(event);
    } catch (error) {
      complain(error);
    } finally {
      node.ariaBusy = null;
      // If the page was drawn again, the keyboard goes on from there and not from the banner.
      if (document.activeElement === document.body)
        document.querySelector("main").focus({ preventScroll: true });
    }
  }

  return node;
}
