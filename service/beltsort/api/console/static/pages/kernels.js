// The gallery of stored kernels, newest first, in which many are labelled at once.

import { get, queryOf } from "../client/api.js";
import { knownClasses, label, labelButtons } from "../kernels/labels.js";
import { kernelTile, ruling, taughtMark } from "../kernels/tile.js";
import {
  button,
  choice,
  el,
  empty,
  field,
  fill,
  heading,
  icon,
  loading,
  row,
  select,
  stack,
} from "../ui/dom.js";
import { REASONS, capital, clock, count } from "../ui/format.js";

const PAGE = 48;
const FILTERS = ["decision", "reason", "label", "lot", "taught", "labelled"];

export async function show(main, { query, signal }) {
  const chosen = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? ""]));
  const [classes, lots] = await Promise.all([
    knownClasses(signal),
    get("/v1/lots", { signal, query: { newest_first: true, limit: 50 } }),
  ]);
  const results = stack();
  let shown = new AbortController();

  // The address is replaced, not visited, so that the controls keep their focus.
  function refresh(changes) {
    history.replaceState(null, "", `#/kernels${queryOf(Object.assign(chosen, changes))}`);
    shown.abort();
    shown = new AbortController();
    return showGallery(results, { ...chosen }, classes, AbortSignal.any([signal, shown.signal]));
  }

  const teach = el("a", { class: "button", href: "#/teach" }, icon("teach"), "Teach the model");
  const actions = [button("Show the newest", () => refresh(), { icon: "undo" }), teach];
  const note = "Tap a kernel to see it, or its ring to select it for a label.";
  const names = lots.items.map((lot) => lot.name);
  fill(
    main,
    heading("Kernels", { actions, note }),
    filters(chosen, classes, names, refresh),
    results,
  );
  await refresh();
}

function filters(chosen, classes, lots, refresh) {
  const pairs = (names, own) =>
    [...new Set([...names, own])].filter(Boolean).map((name) => [name, name]);
  const list = (title, name, choices) => {
    const onchange = ({ target }) => refresh({ [name]: target.value });
    return field(title, select({ onchange }, [["", "Any"], ...choices], chosen[name]));
  };
  const decisions = [
    ["", "All"],
    ["reject", "Rejected"],
    ["accept", "Accepted"],
  ];
  const decision = choice("Decision", decisions, chosen.decision, (value) => {
    decision.set(value);
    return refresh({ decision: value });
  });
  // One list for two filters, so its values are queries.
  const marks = [
    ["", "Any"],
    ["?labelled=false", "Not labelled"],
    ["?labelled=true", "Labelled"],
    ...pairs(classes, chosen.taught).map(([taught]) => [queryOf({ taught }), `Labelled ${taught}`]),
  ];
  const onchange = ({ target }) =>
    refresh({ taught: "", labelled: "", ...Object.fromEntries(new URLSearchParams(target.value)) });
  const mark = queryOf({ taught: chosen.taught }) || queryOf({ labelled: chosen.labelled });
  return el(
    "div",
    { class: "filters" },
    decision,
    list(
      "Reason",
      "reason",
      Object.entries(REASONS).map(([value, words]) => [value, capital(words)]),
    ),
    list("Taken for", "label", pairs(classes, chosen.label)),
    list("Lot", "lot", pairs(lots, chosen.lot)),
    field("Your label", select({ onchange }, marks, mark)),
  );
}

async function showGallery(results, chosen, classes, signal) {
  const grid = el("div", { class: "gallery" });
  const bar = el("div", { class: "selection", role: "group", "aria-label": "Selected kernels" });
  const more = button("Show older ones", addPage);
  const cells = [];
  const selected = () => cells.filter((cell) => cell.box.checked);
  let after = 0;

  async function addPage() {
    const query = { ...chosen, after, limit: PAGE, newest_first: true };
    const { items, next } = await get("/v1/kernels", { signal, query });
    const added = items.map((kept) => cellOf(kept, signal, () => !bar.hidden, showBar));
    cells.push(...added);
    grid.append(...added.map((cell) => cell.node));
    after = next;
    more.hidden = items.length < PAGE;
  }

  function selectAll(checked) {
    for (const cell of cells) cell.box.checked = checked;
    showBar();
  }

  async function give(name) {
    const own = selected();
    for (let at = 0; at < own.length; at += 1000) {
      const { labelled, taught } = await label(
        own.slice(at, at + 1000).map((cell) => cell.id),
        name,
      );
      for (const cell of own) if (labelled.includes(cell.id)) cell.mark(taught);
      if (taught && !classes.includes(taught)) classes.push(taught);
    }
    selectAll(false);
  }

  function showBar() {
    const own = selected();
    bar.hidden = !own.length;
    const all = button("All", () => selectAll(true), { kind: "quiet" });
    const none = button("None", () => selectAll(false), { kind: "quiet" });
    const labels = labelButtons(classes, give, { removable: own.some((cell) => cell.taught) });
    fill(
      bar,
      row(el("strong", {}, `${count(own.length, "kernel")} selected`), all, none),
      row(el("span", { class: "muted" }, "Label as"), labels),
    );
  }

  fill(results, loading());
  await addPage();
  showBar();
  fill(results, cells.length ? [grid, el("div", { class: "more" }, more), bar] : nothing(chosen));
}

/** Once any kernel is selected, a tap anywhere on another selects it too. */
function cellOf({ verdict, taught }, signal, isSelecting, onchange) {
  const box = el("input", {
    type: "checkbox",
    "aria-label": `Select kernel ${verdict.id}`,
    onchange,
  });
  const marked = el("span", { class: "mark" });
  const time = el("small", { class: "muted" }, clock(verdict.time));
  const tile = kernelTile(verdict.id, signal, ruling(verdict), time);
  tile.addEventListener("click", (event) => {
    if (!isSelecting()) return;
    event.preventDefault();
    box.click();
  });
  const node = el("div", { class: "cell" }, tile, marked, el("label", {}, box, icon("accept")));
  const cell = { id: verdict.id, node, box };
  cell.mark = (name) => fill(marked, taughtMark((cell.taught = name)));
  cell.mark(taught);
  return cell;
}

function nothing(chosen) {
  const filtered = Object.values(chosen).some(Boolean);
  const why =
    "No kernel is stored yet. As the line sorts, it keeps its rejects and a few accepted ones.";
  return empty(
    icon("kernels"),
    el("p", {}, filtered ? "No stored kernel fits these filters." : why),
  );
}
