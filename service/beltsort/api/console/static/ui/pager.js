import { button, el, icon, stack, update } from "./dom.js";

const ROWS = 20;

/**
 * Shows a long list a page at a time. `load({after, limit})` gives {items}, as a paged route does,
 * `keyOf(item)` is the `after` that follows an item, and `draw(items)` makes what is shown.
 * The element's `refresh()` loads its page again, and `restart()` the first one.
 */
export function pager(load, draw, { keyOf = (item) => item.id, words = ["Newer", "Older"] } = {}) {
  const body = el("div");
  const turn = (to) => () => ((trail = to()), node.refresh());
  const back = button(
    [icon("back"), words[0]],
    turn(() => trail.slice(0, -1)),
  );
  const on = button(
    [words[1], icon("next")],
    turn(() => [...trail, last]),
  );
  const controls = el("div", { class: "actions pager", hidden: true }, back, on);
  const node = stack(body, controls);
  let trail = [];
  let last = null;
  let asked = 0;

  node.refresh = async () => {
    const ticket = ++asked;
    const { items } = await load({ after: trail.at(-1), limit: ROWS + 1 });
    if (ticket !== asked) return;
    const shown = items.slice(0, ROWS);
    last = shown.length && keyOf(shown.at(-1));
    update(body, draw(shown));
    back.disabled = !trail.length;
    on.disabled = items.length <= ROWS;
    controls.hidden = back.disabled && on.disabled;
  };
  node.restart = turn(() => []);
  return node;
}

/** As `pager`, for a list that is all here. */
export function pagerOver(all, draw, words) {
  const load = ({ after = 0, limit }) => ({ items: all.slice(after, after + limit) });
  const node = pager(load, draw, { keyOf: (item) => all.indexOf(item) + 1, words });
  node.refresh();
  return node;
}
