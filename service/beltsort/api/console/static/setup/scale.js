// The field of view and the belt's speed, from a disc of known size.

import { get } from "../client/api.js";
import { badge, el, field, fill, notice, stack, table } from "../ui/dom.js";
import { number, when } from "../ui/format.js";
import {
  action,
  byHand,
  feedButton,
  instructions,
  liveBelt,
  notWhileSorting,
  recordedPicture,
  settled,
} from "./parts.js";
import { recorder } from "./recorder.js";

const SIMULATED_DISC_MM = 40;
const SETTINGS = {
  field_of_view_mm: ["Field of view", "mm", 1],
  belt_speed_mm_s: ["Belt speed", "mm/s", 1],
  mm_per_count: ["Belt for each line", "mm", 4],
};

export const scale = {
  title: "Scale",
  needs: ["dark", "white"],

  show(guide) {
    const result = stack();
    const diameter = el("input", {
      type: "number",
      min: 1,
      max: 1000,
      step: "any",
      required: true,
    });
    const measure = () => recording.begin("/v1/scale", { diameter_mm: diameter.valueAsNumber });
    const start = action("Measure", () => diameter.reportValidity() && measure());
    const form = el("div", { class: "entry" }, field("Diameter, in mm", diameter), start);
    const laid = () => (diameter.value = SIMULATED_DISC_MM);
    const showResult = async () =>
      fill(result, await describe(await get("/v1/scale", guide), guide));
    const recording = recorder(guide, form, showResult);
    showResult();
    return [
      notWhileSorting(guide),
      instructions(
        "Find a flat disc, 40 mm or more across, that does not shine and is unlike the belt. A plastic lid will do.",
        "Run the empty belt at its working speed, press Measure, and lay the disc on it.",
      ),
      liveBelt(guide),
      byHand(guide, feedButton(guide, `Lay a disc of ${SIMULATED_DISC_MM} mm`, "gauge", laid)),
      recording,
      result,
    ];
  },
};

async function describe(scale, { signal }) {
  if (!scale) return null;
  const figure = (value, key) => `${number(value, SETTINGS[key][2])} ${SETTINGS[key][1]}`;
  const columns = [
    { title: "", cell: ({ key }) => SETTINGS[key][0] },
    { title: "Measured", cell: ({ measured, key }) => figure(measured, key), numeric: true },
    {
      title: "The line is set to",
      cell: ({ configured, key }) => figure(configured, key),
      numeric: true,
    },
    {
      title: "",
      cell: ({ agrees }) => (agrees ? badge("Agrees", "accept") : badge("Differs", "warn")),
      numeric: true,
    },
  ];
  const picture = await recordedPicture(
    "/v1/scale/picture.png",
    "The disc that was measured",
    signal,
  );
  return [
    table(columns, scale.settings),
    scale.agrees
      ? settled(`Measured with a disc of ${scale.diameter_mm} mm, ${when(scale.time)}.`)
      : mend(scale),
    scale.settings.length < 2 &&
      notice("info", "This does not check the belt’s encoder. The valve test does."),
    el("details", {}, el("summary", {}, "See what was measured"), picture),
  ];
}

function mend({ settings, diameter_mm }) {
  const lines = settings
    .filter(({ agrees }) => !agrees)
    .map(({ key, measured }) => `${key} = ${measured}`);
  return notice(
    "warn",
    el("strong", {}, "The valves would be aimed wrongly."),
    el(
      "p",
      {},
      `If the disc is ${diameter_mm} mm across, set this under [line] in the config file, and restart:`,
    ),
    el("pre", {}, lines.join("\n")),
    el(
      "p",
      {},
      "This step is then done. A product that has a belt speed of its own must be mended too.",
    ),
  );
}
