// The challenge test: known bad pieces are fed alone, and counted again in the reject bin.

import { send } from "../client/api.js";
import { actionRow, ask, button, el, field, notice, toast } from "../ui/dom.js";
import { count, number } from "../ui/format.js";

export function startChallenge() {
  const pieces = { name: "pieces", required: true, maxlength: 500, placeholder: "shell, 5 mm" };
  return ask({
    title: "Challenge test",
    text: "Stop the product first, and wait until the belt under the camera is bare.",
    fields: [
      field("What you will feed", pieces),
      field("How many pieces", whole("fed", 1, 100_000)),
    ],
    action: "Start the test",
    submit: ({ pieces, fed }) => send("POST", "/v1/challenge", { pieces, fed: Number(fed) }),
  });
}

/** Shown while a test runs, since the lot counts nothing meanwhile. */
export function runningChallenge(test, refresh) {
  const words = el(
    "div",
    {},
    el(
      "strong",
      {},
      `A challenge test is running. Feed ${count(test.fed, "piece")} alone: ${test.pieces}.`,
    ),
    el("p", {}, `${number(test.detected)} detected so far, and ${number(test.accepted)} accepted.`),
  );
  const end = button("End the test", () => endChallenge(test).then(refresh), { needs: "operator" });
  return notice("warn", el("div", { class: "heading" }, words, actionRow(end)));
}

async function endChallenge({ fed }) {
  const test = await ask({
    title: "End the challenge test",
    text: "Count the pieces in the reject bin. If one is missing, the lot goes on hold.",
    fields: field(`Recovered, of ${number(fed)}`, whole("recovered", 0, fed)),
    action: "Record the result",
    submit: ({ recovered }) => send("POST", "/v1/challenge/end", { recovered: Number(recovered) }),
  });
  if (!test) return;
  const result = `${test.fed} fed, ${test.detected} detected, ${test.recovered} recovered.`;
  toast(result, test.recovered < test.fed ? "alarm" : "info");
}

function whole(name, min, max) {
  return { name, type: "number", inputmode: "numeric", required: true, min, max };
}
