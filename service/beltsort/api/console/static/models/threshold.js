// The active model's threshold. What a new one would have done is shown before it can be applied.

import { get, send } from "../client/api.js";
import { actionRow, ask, button, card, el, remark, tile, tiles, update } from "../ui/dom.js";
import { count, number, percent } from "../ui/format.js";

const SETTLE_MS = 150;

/** `inForce` is null while the model runs at its own. */
export function thresholdCard(model, inForce, refresh, signal) {
  const own = model.card.thresholds.reject;
  const current = inForce ?? own;
  const range = {
    min: 0,
    max: 1,
    oninput: ({ target }) => target.validity.valid && choose(target),
  };
  const slider = el("input", {
    ...range,
    type: "range",
    step: 0.01,
    value: current,
    "aria-label": "Threshold slider",
  });
  const exact = el("input", {
    ...range,
    type: "number",
    step: "any",
    value: current,
    required: true,
    "aria-label": "Threshold",
  });
  const effect = el("div", { class: "stack", role: "status" });
  const apply = button("Apply", () => change(preview), {
    kind: "primary",
    needs: "quality",
    disabled: true,
  });
  const restore = button(`Back to its own, ${own}`, async () => change(await previewOf(own)), {
    needs: "quality",
  });
  let preview = null;
  let settling = null;

  const previewOf = (threshold) => get("/v1/threshold/preview", { query: { threshold }, signal });

  function choose(input) {
    (input === slider ? exact : slider).value = input.value;
    apply.disabled = true;
    clearTimeout(settling);
    settling = setTimeout(showEffect, SETTLE_MS);
  }

  async function showEffect() {
    if (!exact.validity.valid) return;
    const found = await previewOf(exact.valueAsNumber);
    if (found.threshold !== exact.valueAsNumber) return;
    update(effect, effectOf((preview = found)));
    apply.disabled = found.threshold === current;
  }

  async function change(found) {
    const threshold = found.threshold === own ? null : found.threshold;
    const question = {
      title: `Set the threshold to ${found.threshold}?`,
      action: "Set the threshold",
    };
    const submit = () => send("PUT", "/v1/threshold", { threshold });
    if (
      await ask({ ...question, text: "It takes effect at once.", fields: effectOf(found), submit })
    )
      await refresh();
  }

  showEffect();
  const ends = el(
    "div",
    { class: "ends muted" },
    el("small", {}, "Rejects more"),
    el("small", {}, "Rejects fewer"),
  );
  return card(
    `Threshold in force: ${current}${inForce === null ? ", the model's own" : ""}`,
    el("div", { class: "slider" }, el("div", {}, slider, ends), exact),
    effect,
    actionRow(apply, inForce !== null && restore),
  );
}

function effectOf({ kernels, rejected, would_reject, newly_accepted, newly_rejected }) {
  if (!kernels) return remark("This model has judged no kernels lately, so there is no preview.");
  const figures = [
    tile("Newly rejected", number(newly_rejected)),
    tile("Newly accepted", number(newly_accepted), { tone: newly_accepted ? "warn" : null }),
  ];
  const rate =
    `Of the latest ${count(kernels, "kernel")} that were scored, this would reject ` +
    `${percent(would_reject / kernels)}. The line rejected ${percent(rejected / kernels)}.`;
  return [el("p", {}, rate), tiles(figures)];
}
