// Where on a kernel something shows: the model's own map, or else how odd each spot is.

import { el, remark, svg } from "../ui/dom.js";
import { number } from "../ui/format.js";

/** `address` is the kernel's picture. */
export function mapFigures(verdict, address, map) {
  const width = verdict.last_sample - verdict.first_sample + 1;
  const height = verdict.last_line - verdict.first_line + 1;
  const figure = (title, ...over) => {
    const box = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title };
    const drawing = svg("svg", box, svg("image", { href: address, width, height }), over);
    return el("figure", {}, el("div", { class: "frame" }, drawing), el("figcaption", {}, title));
  };
  const plain = figure("In false colour");
  if (!map) return el("div", { class: "views" }, plain);
  const bins = map.values.flatMap((row, y) =>
    row.flatMap((value, x) => (value === null ? [] : { x, y, value })),
  );
  const { title, words, heat } = reading(
    map,
    bins.map((bin) => bin.value),
  );
  const side = map.bin_px;
  const square = ({ x, y }) => ({ x: x * side, y: y * side, width: side, height: side });
  const marked = bins.filter((bin) => heat(bin.value) > 0);
  const fills = marked.map((bin) =>
    svg("rect", { ...square(bin), "fill-opacity": 0.25 + 0.7 * Math.min(heat(bin.value), 1) }),
  );
  const peak = marked.toSorted((one, other) => other.value - one.value)[0];
  const mapped = figure(title, fills, peak && svg("rect", { ...square(peak), class: "peak" }));
  mapped.classList.add("mapped");
  return [el("div", { class: "views" }, plain, mapped), remark(words)];
}

/** `heat` is above 0 for a value that is to be marked, and 1 or more at full strength. */
function reading({ source, usual }, values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const relative = (value) => (2 * (value - least)) / (most - least) - 1;
  if (source === "model") {
    const words =
      "This is the model’s own map. The upper half of its range is marked, and its peak is outlined.";
    return { title: "Where the model saw it", words, heat: relative };
  }
  const title = "Spots unlike the rest of it";
  const caveat = "This is measured on the pixels: the model gives no map of its own.";
  if (!usual)
    return {
      title,
      words: `The oddest spots are marked, however slight. ${caveat}`,
      heat: relative,
    };
  const found =
    most > usual
      ? `The outlined spot is ${number(most / usual, 1)} times as odd as any on 19 good kernels in 20.`
      : "No spot is odder than good kernels have them. A faint one, one on the rim, or a fault all over it may show only in the spectrum.";
  return { title, words: `${found} ${caveat}`, heat: (value) => value / usual - 1 };
}
