// The lot that is open, and a way to every earlier one.

import { get } from "../client/api.js";
import { keepFresh } from "../client/polling.js";
import { closeLot, openLot, stateBadge, totals } from "../lots/actions.js";
import { runningChallenge, startChallenge } from "../lots/challenge.js";
import {
  actionRow,
  button,
  card,
  choice,
  el,
  fill,
  heading,
  link,
  region,
  remark,
  row,
  table,
  tiles,
  update,
} from "../ui/dom.js";
import { MISSING, number, percent, when } from "../ui/format.js";
import { pager } from "../ui/pager.js";

const COLUMNS = [
  { title: "Lot", cell: (lot) => link(`#/lots/${lot.id}`, lot.name) },
  { title: "State", cell: stateBadge },
  { title: "Product", cell: (lot) => lot.product ?? MISSING },
  { title: "Opened", cell: (lot) => el("span", { class: "nowrap" }, when(lot.opened)) },
  { title: "Kernels", numeric: true, cell: (lot) => number(lot.kernels) },
  { title: "Rejected", numeric: true, cell: (lot) => percent(lot.rejected / lot.kernels) },
];

export async function show(main, { signal }) {
  const head = region((lot, testing) =>
    heading("Lots", { actions: actions(lot, testing, refresh) }),
  );
  const challenge = region((test) => test && runningChallenge(test, refresh));
  const current = card(null);
  const list = allLots(signal);

  async function refresh() {
    const [lot, test] = await Promise.all([theOpenLot(signal), get("/v1/challenge", { signal })]);
    head.show(lot && { id: lot.id, name: lot.name }, Boolean(test));
    challenge.show(test);
    update(current, summary(lot));
    await list.refresh();
  }

  await keepFresh(refresh, signal);
  fill(main, head, challenge, current, list);
}

async function theOpenLot(signal) {
  const { lot: name } = await get("/v1/setup", { signal });
  return name && (await get("/v1/lots", { query: { name }, signal })).items[0];
}

function actions(lot, testing, refresh) {
  const act = (words, action, kind) =>
    button(words, () => action(lot).then(refresh), { kind, needs: "operator", disabled: testing });
  return [
    act("Challenge test", startChallenge),
    lot && act("Close lot", closeLot),
    act(lot ? "Open next lot" : "Open a lot", openLot, "primary"),
  ];
}

function summary(lot) {
  if (!lot) {
    const automatic = "Until one is, kernels are counted in the day's automatic lot.";
    return [el("h2", {}, "No lot is open"), remark(automatic)];
  }
  const title = el("h2", {}, link(`#/lots/${lot.id}`, lot.name));
  const origin = [lot.product, `opened ${when(lot.opened)} by ${lot.opened_by}`].filter(Boolean);
  return [
    row(title, stateBadge(lot), el("span", { class: "muted" }, origin.join(" · "))),
    tiles(totals(lot)),
  ];
}

function allLots(signal) {
  const filter = { newest_first: true, on_hold: false, search: "" };
  const none = () => (filter.on_hold || filter.search ? "No lot matches." : "No lots yet.");
  const load = (page) => get("/v1/lots", { query: { ...filter, ...page }, signal });
  const pages = pager(load, (lots) => table(COLUMNS, lots, none()));

  function narrow(change) {
    which.set(Object.assign(filter, change).on_hold);
    return pages.restart();
  }

  const which = choice(
    "Show",
    [
      [false, "All"],
      [true, "On hold"],
    ],
    false,
    (on_hold) => narrow({ on_hold }),
  );
  const words = { placeholder: "Find by name", "aria-label": "Find by name" };
  const oninput = () => narrow({ search: search.value.trim() });
  const search = el("input", { type: "search", maxlength: 100, ...words, oninput });
  const filters = actionRow(search, which);
  const node = card(
    null,
    el("div", { class: "heading" }, el("h2", {}, "All lots"), filters),
    pages,
  );
  return Object.assign(node, { refresh: pages.refresh });
}
