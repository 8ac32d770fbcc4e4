// What several pages do with a stored model.

import { download, queryOf, send } from "../client/api.js";
import { ask, link, notice } from "../ui/dom.js";

export const modelPath = (id) => `/v1/models/${encodeURIComponent(id)}`;
export const modelPage = (id) => `#/models${queryOf({ id })}`;

/** A verdict's model may end in `@` and its threshold. */
export function modelLink(name) {
  const [id, threshold] = name.split("@");
  return [link(modelPage(id), id), threshold && ` at ${threshold}`];
}

export const saveReport = (id) => download(`${modelPath(id)}/report.html`, `${id}.html`);

/** Resolves to null if the person thinks better of it. */
export function askToActivate(id, caution) {
  return ask({
    title: "Activate this model?",
    text: `The line judges by ${id} from the next kernel on, at that model's own threshold, without a stop.`,
    fields: caution ? notice("warn", caution) : null,
    action: "Activate",
    danger: Boolean(caution),
    submit: () => send("POST", `${modelPath(id)}/activate`),
  });
}
