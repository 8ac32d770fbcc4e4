// A kernel's spectrum against those of good kernels, and below it the difference, enlarged.

import { el, svg } from "../ui/dom.js";
import { number } from "../ui/format.js";

const WIDTH = 720;
const [LEFT, RIGHT, TOP, BOTTOM] = [50, 12, 8, 26];

export function spectrumFigure({ wavelengths_nm: nm, spectrum, good }) {
  const less = (values) => values.map((value, band) => value - good.median[band]);
  const key = (kind, words) => el("span", {}, el("i", { class: kind }), words);
  return el(
    "figure",
    { class: "spectrum" },
    el(
      "div",
      { class: "key" },
      key("own", "This kernel"),
      good && key("range", "9 in 10 good kernels"),
    ),
    chart("Reflectance, %", nm, spectrum, good && [good.low, good.high], 230),
    good &&
      chart(
        "Difference from a usual good kernel, in points",
        nm,
        less(spectrum),
        [less(good.low), less(good.high)],
        190,
      ),
    el("small", { class: "axis-title muted" }, "Wavelength, nm"),
  );
}

/** `range` is the [low, high] of the good kernels, if they are known. */
function chart(title, nm, own, range, height) {
  const x = scale(nm, LEFT, WIDTH - RIGHT, 0, 7);
  const y = scale([own, range || []].flat(2), height - BOTTOM, TOP, 0.06, 4);
  const points = (values) => values.map((value, band) => `${x(nm[band])},${y(value)}`);
  const digits = y.step < 0.001 ? 2 : y.step < 0.01 ? 1 : 0;
  const rule = (tick) => [
    svg("line", {
      x1: LEFT,
      x2: WIDTH - RIGHT,
      y1: y(tick),
      y2: y(tick),
      class: tick ? null : "zero",
    }),
    svg("text", { x: LEFT - 8, y: y(tick) + 5, "text-anchor": "end" }, number(100 * tick, digits)),
  ];
  const mark = (tick) =>
    svg("text", { x: x(tick), y: height - 5, "text-anchor": "middle" }, number(tick));
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": title },
    y.ticks.map(rule),
    x.ticks.map(mark),
    range &&
      svg("polygon", { points: [...points(range[0]), ...points(range[1]).reverse()].join(" ") }),
    svg("polyline", { points: points(own).join(" ") }),
  );
  return [el("h3", {}, title), drawing];
}

/** Maps the span of `values`, with a share of it as margin, to pixels. It has about so many round `ticks`. */
function scale(values, from, to, margin, ticks) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const room = (most - least) * margin || (most > least ? 0 : 0.01);
  const [low, span] = [least - room, most - least + 2 * room];
  const decade = 10 ** Math.floor(Math.log10(span / ticks));
  const step = decade * [1, 2, 5, 10].find((times) => times * decade >= (0.7 * span) / ticks);
  const [first, last] = [Math.ceil(low / step), Math.floor((low + span) / step)];
  const place = (value) => Math.round(10 * (from + ((value - low) / span) * (to - from))) / 10;
  return Object.assign(place, {
    step,
    ticks: Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step),
  });
}
