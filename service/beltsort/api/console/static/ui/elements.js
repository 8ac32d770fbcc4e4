// Elements and icons. Strings become text nodes, so nothing that a user wrote is ever parsed.

/**
 * `onclick` and the like are listeners, `style` is an object, and an attribute that is null or
 * false is left out. Children may be nested lists; null, undefined and false are skipped.
 */
export function el(tag, attributes, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** As `el`, inside a drawing. */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces the node's children, taking them as `el` does. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return node;
}

/**
 * As `fill`, with children made afresh. The old elements stay if only their text differs, and with
 * them the focus and a tap that has begun.
 */
export function update(node, ...children) {
  const draft = fill(node.cloneNode(), children);
  if (draft.isEqualNode(node)) return;
  // A control's listeners cannot be compared, and may belong to other data.
  if (draft.querySelector("button, input, select, canvas") || !retext(node, draft)) {
    node.replaceChildren(...draft.childNodes);
  }
}

/** Gives `node` the text of `draft`, and says whether that made them equal. */
function retext(node, draft) {
  const [own, given] = [node, draft].map((root) =>
    document.createTreeWalker(root, NodeFilter.SHOW_TEXT),
  );
  while (own.nextNode() && given.nextNode()) {
    if (own.currentNode.data !== given.currentNode.data)
      own.currentNode.data = given.currentNode.data;
  }
  return draft.isEqualNode(node);
}

/** A part with buttons in it: its `show(...data)` draws it again only for other data. */
export function region(draw) {
  const node = el("div");
  let shown = null;
  node.show = (...data) => {
    if (shown !== (shown = JSON.stringify(data))) fill(node, draw(...data));
  };
  return node;
}

const isGiven = (value) => value != null && value !== false;

function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (!isGiven(value)) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(node, value);
    else node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  return fill(node, children);
}

function setStyle(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
}

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z";
const ICONS = {
  accept: "M5 12.5l4.5 4.5L19 7.5",
  reject: "M6 6l12 12M18 6L6 18",
  warn: "M12 3.5L2.5 20h19zM12 10v4.5M12 17.3v.2",
  alarm: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM12 7.5V13M12 16.3v.2",
  info: `${RING}M12 11v5.5M12 7.7v.2`,
  sort: `${RING}M8 12.3l2.8 2.8L16 9.5`,
  observe: "M2 12s3.5-7 10-7s10 7 10 7s-3.5 7-10 7S2 12 2 12zM12 9a3 3 0 1 0 0 6a3 3 0 0 0 0-6z",
  stop: `${RING}M9 9h6v6H9z`,
  hold: "M8.5 5v14M15.5 5v14",
  lost: `${RING}M5.7 5.7l12.6 12.6`,
  simulated: "M9 3h6M10 3v6.5L4.5 19a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9.5V3M7 15h10",
  lock: "M5 11h14v10H5zM8 11V7.5a4 4 0 0 1 8 0V11",
  person: "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM4.5 21a7.5 6 0 0 1 15 0",
  add: "M12 5v14M5 12h14",
  back: "M14.5 5l-7 7l7 7",
  next: "M9.5 5l7 7l-7 7",
  undo: "M8 4L3.5 8.5L8 13M4 8.5h10.5a5.75 5.75 0 0 1 0 11.5H9",
  download: "M12 4v11M7 10.5l5 5l5-5M4.5 20h15",
  upload: "M12 16V5M7 9.5l5-5l5 5M4.5 20h15",
  line: "M6 13h12a3.5 3.5 0 0 1 0 7H6a3.5 3.5 0 0 1 0-7zM9 3h6v4H9zM12 7v3M6.5 16.5h.1M12 16.5h.1M17.5 16.5h.1",
  kernels: "M12 2.5c4.5 4.5 6.5 8.5 6.5 12a6.5 7 0 0 1-13 0c0-3.5 2-7.5 6.5-12zM12 10v7",
  teach: "M3.5 3.5h8l9.5 9.5l-8 8l-9.5-9.5zM8 8h.1",
  lots: "M12 3l8.5 4.5v9L12 21l-8.5-4.5v-9zM3.5 7.5L12 12l8.5-4.5M12 12v9",
  products: "M5 5h14v16H5zM9 3h6v4H9zM9 12h6M9 16h4",
  models: "M12 3l9 5l-9 5l-9-5zM3 12.5l9 5l9-5M3 16.5l9 5l9-5",
  setup:
    "M4 7h9M19 7h1M16 4.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5zM4 17h1M11 17h9M8 14.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5z",
};

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}
