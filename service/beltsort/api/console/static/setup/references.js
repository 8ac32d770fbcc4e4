// The dark and the white reference.

import { send } from "../client/api.js";
import { onStatus } from "../client/status.js";
import { el, notice, row, update } from "../ui/dom.js";
import { when } from "../ui/format.js";
import {
  action,
  byHand,
  instructions,
  liveBelt,
  notWhileSorting,
  settled,
  stageButton,
} from "./parts.js";

export const dark = {
  title: "Dark reference",

  show: (guide) => [
    notWhileSorting(guide),
    instructions(
      "Cap the lens. A camera that the line drives closes its own shutter instead.",
      "Take the reference, then take the cap off.",
    ),
    liveBelt(guide),
    byHand(guide, "It has a shutter, so there is nothing to do by hand."),
    taking(guide, "dark"),
  ],
};

export const white = {
  title: "White reference",
  needs: ["dark"],

  show: (guide) => [
    notWhileSorting(guide),
    instructions(
      "Lay the clean white tile right across the view, as high as the product, and keep it still.",
      "Take the reference, then take the tile away.",
    ),
    liveBelt(guide),
    byHand(
      guide,
      stageButton(guide, "Lay the tile", { tile: true }),
      stageButton(guide, "Take it away", { tile: false }),
    ),
    taking(guide, "white"),
  ],
};

function taking(guide, kind) {
  const state = el("div");
  onStatus(({ inspector }) => {
    const reference = inspector.references.find((one) => one.kind === kind);
    update(state, reference && describe(reference));
  }, guide.signal);
  const take = () => send("POST", `/v1/calibration/${kind}`).then(guide.refresh);
  return [row(action(`Take the ${kind}`, take)), state];
}

function describe({ time, expires }) {
  if (new Date(expires) < new Date())
    return notice("warn", `The last one ran out on ${when(expires)}.`);
  return settled(`Taken ${when(time)}. It is good until ${when(expires)}.`);
}
