// A bar for each valve, level with its lane of the belt: a silent valve or a busy lane stands out.

import { el, svg, update } from "../ui/elements.js";
import { count } from "../ui/format.js";

export function valves(recent) {
  const bars = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img" });
  const numbers = el("div", { class: "numbers", "aria-hidden": true });
  const caption = el("figcaption");
  const node = el("figure", { class: "valves" }, el("div", {}, numbers, bars), caption);

  recent(({ ejector: { valve_pulses, valves_across } }, over) => {
    node.hidden = !valves_across;
    if (node.hidden) return;
    const within = (seconds) =>
      valve_pulses.map((_, valve) =>
        over(seconds).gain(({ ejector }) => ejector.valve_pulses[valve] ?? 0),
      );
    const [pulses, justNow] = [within(60), within(0.8)];
    const most = Math.max(...pulses);
    const [start, stop] = valves_across;
    const pitch = (stop - start) / pulses.length;
    const middle = (valve) => start + (valve + 0.5) * pitch;

    const height = 0.75 * Math.abs(pitch);
    const bar = (value, valve) => {
      const size = {
        y: middle(valve) - height / 2,
        height,
        width: 0.02 + (0.98 * value) / Math.max(most, 5),
      };
      return svg("rect", { ...size, class: justNow[valve] ? "firing" : null });
    };
    const label = (valve) => el("span", { style: { top: `${100 * middle(valve)}%` } }, valve);
    const busiest = most
      ? `Most: ${count(most, "pulse")}, no. ${pulses.indexOf(most)}`
      : "No pulses";
    update(bars, pulses.map(bar));
    update(numbers, labelled(pulses.length).map(label));
    update(caption, el("b", {}, "Valves, last minute"), busiest);
    bars.ariaLabel = `Pulses of each valve. ${busiest}.`;
  });
  return node;
}

/** The first, the last and three between. */
function labelled(valves) {
  return [
    ...new Set(
      [0, 1, 2, 3, 4].map((quarter) => Math.min(Math.round((quarter * valves) / 4), valves - 1)),
    ),
  ];
}
