// How verdicts and unseen belt are drawn. Each differs in shape as well as in colour.

import { el } from "../ui/elements.js";

const HALO = "#10141acc";
const CROSS = new Path2D("M-7-7l14 14M7-7l-14 14");
const TRIANGLE = new Path2D("M0-10l10 17h-20z");
const MARKS = {
  accepted: { words: "Accepted", colour: "#dfe6ee", width: 2 },
  rejected: { words: "Rejected", colour: "#ff8a3d", width: 6, sign: CROSS },
  foreign: { words: "Foreign", colour: "#ff6fd8", width: 6, sign: TRIANGLE },
  unjudged: { words: "Rejected unjudged", colour: "#ffd24d", width: 5, dash: [8, 7] },
};
const HATCH_PX = 32;

export function markOf({ decision, reason }) {
  if (decision === "accept") return MARKS.accepted;
  return { model: MARKS.rejected, foreign: MARKS.foreign }[reason] ?? MARKS.unjudged;
}

/** `corners` and `centre` are [x, y]. */
export function outline(context, { colour, width, dash = [], sign }, corners, centre) {
  const path = new Path2D(`M${corners.join(" ")}z`);
  Object.assign(context, { lineJoin: "round", lineCap: dash.length ? "butt" : "round" });
  context.setLineDash(dash);
  stroke(context, path, colour, width);
  context.translate(...centre);
  if (sign) stroke(context, sign, colour, 4);
}

/** Over a dark halo, so that it shows on a white belt too. */
function stroke(context, path, colour, width) {
  Object.assign(context, { strokeStyle: HALO, lineWidth: width + 3 }).stroke(path);
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke(path);
}

/** The stripes are the canvas's own, so that they join from one stretch to the next. */
export function hatch(context, left, right) {
  context.fillStyle = context.createPattern(STRIPES, "repeat");
  context.fillRect(left, 0, right - left, context.canvas.height);
}

const STRIPES = el("canvas", { width: HATCH_PX, height: HATCH_PX });
{
  const context = STRIPES.getContext("2d");
  context.fillStyle = "#10141a66";
  context.fillRect(0, 0, HATCH_PX, HATCH_PX);
  Object.assign(context, { strokeStyle: "#ffd24daa", lineWidth: 5 });
  for (const x of [-HATCH_PX, 0, HATCH_PX]) {
    context.stroke(new Path2D(`M${x - HATCH_PX} ${2 * HATCH_PX}l${3 * HATCH_PX} ${-3 * HATCH_PX}`));
  }
}

export function legend() {
  const oval = Array.from({ length: 24 }, (_, step) => (step * Math.PI) / 12).map((turn) => [
    36 + 28 * Math.cos(turn),
    26 + 18 * Math.sin(turn),
  ]);
  const kernel = (mark) => entry(mark.words, (context) => outline(context, mark, oval, [36, 26]));
  const unseen = entry("Unseen belt", (context) => hatch(context, 0, 72));
  return el("ul", { class: "belt-legend" }, Object.values(MARKS).map(kernel), unseen);
}

function entry(words, draw) {
  const sample = el("canvas", { width: 72, height: 52, "aria-hidden": true });
  draw(sample.getContext("2d"));
  return el("li", {}, sample, words);
}
