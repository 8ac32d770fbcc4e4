// A lot's events, newest first, in an operator's words.

import { get } from "../client/api.js";
import { badge, el, table } from "../ui/dom.js";
import { MISSING, MODES, SETTINGS, capital, clock, day, duration } from "../ui/format.js";
import { pager } from "../ui/pager.js";

const span = ({ since, time }) => since && duration((new Date(time) - new Date(since)) / 1000);
const withSpan = (event) => [event.detail, span(event)].filter(Boolean).join(", for ");
const turn = (old, now) => `from ${old} to ${now}`;
const detail = (event) => event.detail;

/** By kind: what it is called, how to say more, and its tone if product may have suffered. */
const KINDS = {
  hold: ["Put on hold", detail, "warn"],
  release: ["Released", detail],
  alarm: ["Alarm", (event) => event.detail.replace(/^\w+: /, ""), "alarm"],
  alarm_cleared: ["Alarm cleared", (event) => event.detail.replaceAll("_", " ")],
  unseen: ["Unseen belt, blown off", withSpan],
  unseen_passed: ["Unseen belt passed", withSpan, "alarm"],
  unrecorded: ["Records are missing", withSpan, "alarm"],
  gap: ["Line was off", withSpan],
  ready: ["Ready", () => null],
  not_ready: ["Not ready", detail],
  start: ["Program started", detail],
  stop: ["Program stopped", detail],
  restart: ["A part restarted", detail, "warn"],
  lot: ["Lot", detail],
  mode: ["Mode", (event) => turn(MODES[event.old], MODES[event.new])],
  model: ["Model", (event) => turn(event.old ?? "none", event.new ?? "none")],
  challenge: ["Challenge test", detail],
  reference: ["Reference taken", detail],
  product: ["Product", (event) => `${event.detail} was ${event.new ? "saved" : "deleted"}`],
  token: ["Token", (event) => `${event.new ? "given to" : "taken from"} ${event.detail}`],
  label: ["Kernel labelled", (event) => `${event.detail}: ${event.new ?? "label taken off"}`],
  config: ["Config file edited", detail],
};

for (const [kind, { name, unit, usual }] of Object.entries(SETTINGS)) {
  const value = (set) => (set === null ? usual : `${set} ${unit}`.trim());
  KINDS[kind] = [name, (event) => turn(value(event.old), value(event.new))];
}

function described(event) {
  const kind = event.kind === "unseen" && !event.blown_off ? "unseen_passed" : event.kind;
  const plain = ({ detail, old, new: now }) =>
    [detail, now ?? old].filter((part) => typeof part === "string").join(": ");
  const [name, more, tone] = KINDS[kind] ?? [capital(kind.replaceAll("_", " ")), plain];
  return { ...event, what: tone ? badge(name, tone) : name, more: more(event) };
}

const COLUMNS = [
  {
    title: "Time",
    cell: ({ time }) => el("span", { class: "nowrap" }, `${day(time)}, ${clock(time)}`),
  },
  { title: "What", cell: (event) => event.what },
  {
    title: "Details",
    cell: ({ more }) => el("span", { class: "wraps" }, more?.replaceAll("`", "")),
  },
  { title: "Who", cell: (event) => event.person ?? MISSING },
];

export function eventsOf(lot, signal) {
  const load = (page) => get("/v1/events", { query: { lot, newest_first: true, ...page }, signal });
  return pager(load, (events) => table(COLUMNS, events.map(described)));
}
