// A change of model or threshold on the line overrules the products that name the old one.

import { get } from "../client/api.js";
import { el, notice } from "../ui/dom.js";

/** Null if no product is. */
export async function overruledNotice(signal) {
  const { items } = await get("/v1/products", { signal });
  const names = items.filter((product) => product.overruled_by).map((product) => product.name);
  if (!names.length) return null;
  const way = el("a", { href: "#/products", class: "nowrap" }, "Decide under Products");
  return notice(
    "warn",
    el("strong", {}, `Operators cannot open a lot with: ${names.join(", ")}.`),
    el("p", {}, "That would bring back a model or threshold that quality has replaced. ", way),
  );
}
