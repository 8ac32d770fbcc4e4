// What pages are laid out with. A tone is "warn" or "alarm", and always comes with its own shape.

import { el, fill, icon, update } from "./elements.js";
import { MISSING, REASONS } from "./format.js";

export const stack = (...children) => el("div", { class: "stack" }, children);
export const row = (...children) => el("div", { class: "row" }, children);
export const tiles = (...children) => el("div", { class: "tiles" }, children);
export const actionRow = (...buttons) => el("div", { class: "actions" }, buttons);
export const remark = (...words) => el("p", { class: "muted" }, words);
export const link = (href, ...words) => el("a", { href }, words);

/** A page's first row. `back` is the [words, address] of the page above it. */
export function heading(title, { actions, back, note } = {}) {
  const up = back && el("a", { class: "button quiet", href: back[1] }, icon("back"), back[0]);
  const words = el("div", {}, el("h1", {}, title), note && remark(note));
  return el("div", { class: "heading" }, up, words, actionRow(actions));
}

export function card(title, ...children) {
  return el("section", { class: "card" }, title && el("h2", {}, title), children);
}

/** `tone` may also be "info" or "simulated". */
export function notice(tone, ...children) {
  return el("div", { class: `notice ${tone}` }, icon(tone), el("div", {}, children));
}

export function empty(...children) {
  return el("div", { class: "empty" }, children);
}

export function loading(words = "Loading…") {
  return el("div", { class: "empty loading", role: "status" }, words);
}

export function badge(words, tone, shape = tone) {
  return el("span", { class: `badge ${tone ?? ""}` }, shape && icon(shape), words);
}

export function verdictBadge({ decision, reason }) {
  if (decision === "accept") return badge("Accepted", "accept");
  return badge(reason === "model" ? "Rejected" : `Rejected: ${REASONS[reason]}`, "reject");
}

/** A large figure. Its `set(value, {unit, note, tone})` changes it in place. */
export function tile(label, value, details) {
  const node = el("div");
  node.set = (value, { unit, note, tone } = {}) => {
    node.className = `tile ${tone ?? ""}`;
    update(
      node,
      el("div", { class: "label" }, tone && icon(tone), label),
      el("div", { class: "value" }, value ?? MISSING, unit && el("small", {}, ` ${unit}`)),
      note && el("div", { class: "note" }, note),
    );
  };
  node.set(value, details);
  return node;
}

/** Pairs of [name, value]. One without a value is left out. */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value != null && value !== false);
  const rows = given.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  return el("dl", { class: "facts" }, rows);
}

/** Each column is {title, cell(row), numeric}. `none` is shown in place of no rows. */
export function table(columns, rows, none = "Nothing yet.") {
  if (!rows.length) return empty(none);
  const kind = (column) => (column.numeric ? "numeric" : null);
  const title = (column) => el("th", { scope: "col", class: kind(column) }, column.title);
  const cells = (item) =>
    columns.map((column) => el("td", { class: kind(column) }, column.cell(item)));
  const body = rows.map((item) => el("tr", {}, cells(item)));
  const head = el("thead", {}, el("tr", {}, columns.map(title)));
  return el("div", { class: "table" }, el("table", {}, head, el("tbody", {}, body)));
}

/** For an <input> that takes the name of a product or a class. */
export const NAME = {
  required: true,
  maxlength: 64,
  pattern: String.raw`\s*[\p{L}\p{N}_]([\p{L}\p{N}_ .@\-]*[\p{L}\p{N}_])?\s*`,
  title: "Letters and digits, with spaces, dots or dashes between",
};

/** A labelled control: `control` is an element, or the attributes of an <input>. */
export function field(label, control, hint) {
  const input =
    control instanceof Node ? control : el("input", { autocomplete: "off", ...control });
  const words = el("label", {}, el("span", {}, label), input);
  return el("div", { class: "field" }, words, hint && el("small", {}, hint));
}

/** `choices` are pairs of [value, words]. */
export function select(attributes, choices, chosen) {
  const option = ([value, words]) => el("option", { value, selected: value === chosen }, words);
  return el("select", attributes, choices.map(option));
}

/** A row of buttons of which one is pressed. Its `set(value)` moves the mark. */
export function choice(label, choices, chosen, onChoose) {
  const button = ([value, words]) =>
    el("button", { type: "button", value: String(value), onclick: () => onChoose(value) }, words);
  const node = el("div", { class: "choice", role: "group", "aria-label": label });
  node.set = (value) => {
    for (const one of node.children) one.ariaPressed = one.value === String(value);
  };
  fill(node, choices.map(button)).set(chosen);
  return node;
}
