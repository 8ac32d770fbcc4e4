// Focus and exposure, from the newest raw line.

import { send } from "../client/api.js";
import { follow } from "../client/polling.js";
import {
  button,
  complain,
  el,
  field,
  notice,
  remark,
  row,
  svg,
  tile,
  tiles,
  update,
} from "../ui/dom.js";
import { number, percent } from "../ui/format.js";
import {
  action,
  byHand,
  feedButton,
  instructions,
  notWhileSorting,
  sign,
  signature,
  stageButton,
} from "./parts.js";

/** Moving kernels show a new edge in each line, so the figure is the best of the last few. */
const STEADY_LOOKS = 6;
const LEVEL = { least: 0.6, most: 0.9 };
/** More than a sensor's few hot elements. */
const MOST_SATURATED = 0.005;

export const focus = {
  title: "Focus and exposure",

  show(guide) {
    const meters = [sharpness(), level(), saturation(), profile(), exposure(), silence()];
    const [sharp, bright, saturated, chart, setting, silent] = meters.map((meter) => meter.node);
    follow("/v1/camera", 200, (view) => meters.forEach((meter) => meter.show(view)), guide.signal);
    return [
      notWhileSorting(guide),
      instructions(
        "Lay something with sharp edges in view, as high as the product. Turn the lens to the peak of sharpness.",
        `Lay the white tile there. Set the exposure for a level of ${100 * LEVEL.least} to ${100 * LEVEL.most}%.`,
      ),
      silent,
      tiles(sharp, bright, saturated),
      chart,
      setting,
      byHand(
        guide,
        feedButton(guide, "Lay kernels", "good"),
        stageButton(guide, "Lay the tile", { tile: true }),
        slider("Lens", { min: -6, max: 6, value: guide.staging?.defocus_px }, (to) => ({
          defocus_px: Math.abs(to),
        })),
        slider("Lamp", { min: 0.2, max: 1.8, value: guide.staging?.lamp }, (lamp) => ({ lamp })),
      ),
      row(
        action("The picture is right", () => sign(guide, "focus")),
        button("Forget the peak", meters[0].forget),
      ),
      signature(guide, "focus", "Confirmed"),
    ];
  },
};

function sharpness() {
  const node = tile("Sharpness");
  let [recent, peak] = [[], 0];
  function show(view) {
    recent = [...recent, view?.picture.sharpness ?? 0].slice(-STEADY_LOOKS);
    const now = Math.max(...recent);
    peak = Math.max(peak, now);
    const notes = [peak && `peak ${number(100 * peak)}`, !now && "no edge in view"];
    node.set(now ? number(100 * now) : null, { note: notes.filter(Boolean).join(", ") });
  }
  return { node, show, forget: () => ([recent, peak] = [[], 0]) };
}

function level() {
  const node = tile("Level");
  function show(view) {
    const share = view?.picture.level;
    const note =
      view && (share < LEVEL.least ? "too dim, if this is the tile" : "right for the tile");
    node.set(
      percent(share, 0),
      share > LEVEL.most ? { note: "too bright", tone: "warn" } : { note },
    );
  }
  return { node, show };
}

function saturation() {
  const node = tile("Saturated");
  function show(view) {
    const share = view?.picture.saturated;
    const note = view && "hardly any";
    node.set(
      percent(share),
      share > MOST_SATURATED ? { note: "shorten the exposure", tone: "warn" } : { note },
    );
  }
  return { node, show };
}

/** Brightness across the belt. Sharp edges are upright. */
function profile() {
  const line = svg("polyline");
  const drawing = svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true },
    line,
  );
  const node = el(
    "figure",
    { class: "profile" },
    drawing,
    el("figcaption", {}, "Brightness across the belt"),
  );
  function show(view) {
    const points = view?.picture.profile.map(
      (value, sample, all) => `${(sample + 0.5) / all.length},${1 - value}`,
    );
    line.setAttribute("points", points?.join(" ") ?? "");
  }
  return { node, show };
}

function exposure() {
  const input = el("input", { type: "number", min: 0.01, step: "any", required: true });
  const set = () =>
    input.reportValidity() && send("PUT", "/v1/camera", { exposure_ms: input.valueAsNumber });
  const parts = [
    field("Exposure, in ms", input),
    button("Set exposure", set, { needs: "quality" }),
  ];
  const control = el("div", { class: "entry", hidden: true }, parts);
  const words = remark();
  function show(view) {
    if (!view) return;
    control.hidden = !view.exposure_settable;
    input.placeholder = number(view.exposure_ms, 2);
    input.max = Math.floor(100_000 / view.line_rate_hz) / 100; // one line's time
    const advice = view.exposure_settable
      ? "A new one needs new references. Write it in the config file too: a product without its own goes back to that."
      : "This source sets it, so change it there, or change the lamps.";
    update(words, `The exposure is ${number(view.exposure_ms, 2)} ms. ${advice}`);
  }
  return { node: [control, words], show };
}

function silence() {
  const node = notice(
    "warn",
    "No lines are coming from the camera. Start it; if the belt triggers it, run the belt.",
  );
  node.hidden = true;
  return { node, show: (view) => (node.hidden = Boolean(view)) };
}

function slider(label, range, changeOf) {
  const onchange = ({ target }) =>
    send("PUT", "/v1/simulator", changeOf(target.valueAsNumber)).catch(complain);
  return el(
    "label",
    { class: "slider" },
    label,
    el("input", { type: "range", step: "any", ...range, onchange }),
  );
}
