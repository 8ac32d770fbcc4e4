// One lot: what was inspected, what may have got past, and who changed what.

import { download, get, queryOf } from "../client/api.js";
import { keepFresh } from "../client/polling.js";
import { closeLot, holdLot, releaseLot, stateBadge, totals } from "../lots/actions.js";
import { eventsOf } from "../lots/events.js";
import { modelLink } from "../models/actions.js";
import {
  actionRow,
  badge,
  button,
  card,
  el,
  facts,
  fill,
  heading,
  notice,
  region,
  remark,
  stack,
  table,
  tiles,
  update,
} from "../ui/dom.js";
import { MISSING, REASONS, capital, count, number, percent, sentence, when } from "../ui/format.js";

const FILES = [
  ["Report to print", "report.html"],
  ["Report as CSV", "report.csv"],
  ["Every verdict as CSV", "verdicts.csv"],
];

const CHALLENGES = [
  { title: "Time", cell: (test) => when(test.opened) },
  { title: "Pieces", cell: (test) => test.pieces },
  { title: "By", cell: (test) => test.opened_by },
  ...["fed", "detected", "accepted", "recovered"].map((key) => ({
    title: capital(key),
    numeric: true,
    cell: (test) => number(test[key]),
  })),
];

export async function show(main, { params, signal }) {
  const path = `/v1/lots/${params.id}`;
  const head = region((lot) => headingOf(lot, refresh));
  const [top, body] = [stack(), stack()];
  const events = eventsOf((await get(path, { signal })).name, signal);

  async function refresh() {
    const [report] = await Promise.all([get(`${path}/report`, { signal }), events.refresh()]);
    const { id, name, state, hold, closed, opened_by } = report.lot;
    head.show({ id, name, state, hold, closed, opened_by });
    update(top, holdNotice(report.lot), tiles(totals(report.lot)));
    update(body, details(report));
  }

  await keepFresh(refresh, signal);
  const files = FILES.map(([words, file]) =>
    button(words, () => download(`${path}/${file}`), { icon: "download" }),
  );
  fill(main, head, top, actionRow(files), body, card("What happened", events));
}

function headingOf(lot, refresh) {
  const act = (words, action, options) => button(words, () => action(lot).then(refresh), options);
  const actions = [
    lot.opened_by && !lot.closed && act("Close lot", closeLot, { needs: "operator" }),
    lot.hold
      ? act("Release", releaseLot, { needs: "quality", kind: "primary" })
      : act("Hold", holdLot, { needs: "quality", icon: "hold" }),
  ];
  return heading([lot.name, " ", stateBadge(lot)], { back: ["Lots", "#/lots"], actions });
}

function holdNotice({ hold }) {
  const advice = el("strong", {}, "On hold: keep it apart until quality releases it.");
  return hold && notice("warn", advice, el("p", {}, sentence(hold)));
}

function details(report) {
  const left = [card("The lot", about(report)), card("Rejects and unseen belt", fates(report))];
  const right = card("Why kernels were rejected", causes(report));
  return [
    el("div", { class: "columns" }, stack(left), right),
    report.challenges.length > 0 && card("Challenge tests", table(CHALLENGES, report.challenges)),
  ];
}

function about({ lot, models, simulated }) {
  const used = Object.keys(models).filter((model) => model !== "(none)");

  return facts([
    ["Product", lot.product ?? MISSING],
    ["Opened", `${when(lot.opened)}, ${lot.opened_by ? `by ${lot.opened_by}` : "automatically"}`],
    ["Closed", lot.closed ? when(lot.closed) : "Not yet"],
    ["Judged by", used.length > 0 && used.map((model) => el("div", {}, modelLink(model)))],
    ["Note", simulated && badge("Judged by a simulated model", "simulated")],
    ["Deleted", lot.dropped > 0 && `${count(lot.dropped, "accepted verdict")}, which still count`],
  ]);
}

function causes({ lot, rejected_by_reason, rejected_by_class }) {
  if (!lot.rejected) return remark("None was.");
  const share = ([, kernels]) => percent(kernels / lot.rejected, 0);
  const counts = (title, name, byName) =>
    table(
      [
        { title, cell: ([key]) => name(key) },
        { title: "Kernels", numeric: true, cell: ([, kernels]) => number(kernels) },
        { title: "Share", numeric: true, cell: share },
      ],
      Object.entries(byName),
    );
  const gallery = `#/kernels${queryOf({ lot: lot.name, decision: "reject" })}`;
  return [
    counts("Reason", (reason) => capital(REASONS[reason]), rejected_by_reason),
    counts("Taken for", (label) => (label === "(none)" ? "Not judged" : label), rejected_by_class),
    el("a", { href: gallery, class: "button" }, "See their pictures"),
  ];
}

function fates({ ejections, unseen_blown_off, unseen_not_blown_off }) {
  const stretches = (unseen) =>
    unseen.stretches ? count(unseen.stretches, "stretch", "stretches") : "None";
  return facts([
    ["Rejects blown off", number(ejections.fired)],
    ["Rejects missed", number(ejections.missed)],
    [
      "Rejects given no air",
      `${number(ejections.none)}${ejections.none ? " (not sorting, or no valves)" : ""}`,
    ],
    ["Rejects on their way", number(ejections.scheduled)],
    ["Unseen belt blown off", stretches(unseen_blown_off)],
    ["Unseen belt passed", stretches(unseen_not_blown_off)],
  ]);
}
