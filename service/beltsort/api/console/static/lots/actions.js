// What a person can do to a lot. Each resolves to the lot, or to null if they thought better of it.

import { get, send } from "../client/api.js";
import { holder } from "../client/session.js";
import { ask, badge, el, field, fill, notice, select, tile } from "../ui/dom.js";
import { number, percent } from "../ui/format.js";

export async function openLot() {
  const [setup, products] = await Promise.all([get("/v1/setup"), get("/v1/products")]);
  const name = { name: "name", required: true, maxlength: 100, autofocus: true };
  return ask({
    title: "Open a lot",
    text: setup.lot && `This closes ${setup.lot}.`,
    fields: [
      field("Name", name, "A name is used only once."),
      productChoice(products.items, setup),
    ],
    action: "Open the lot",
    submit: ({ name, product }) => send("POST", "/v1/lots", { name, product: product || null }),
  });
}

/** The open lot's product is offered again, so that nothing changes unless a person chooses it. */
function productChoice(products, setup) {
  if (!products.length) return null;
  const choices = [
    ["", "None: run on as the line is"],
    ...products.map(({ name }) => [name, name]),
  ];
  const menu = select({ name: "product", onchange: explain }, choices, setup.product);
  const warning = el("div");

  function explain() {
    const person = products.find(({ name }) => name === menu.value)?.overruled_by;
    const refused = person && holder()?.role !== "quality";
    const advice = refused
      ? "Choose None, or ask quality."
      : "Opening the lot brings the old one back.";
    fill(
      warning,
      person ? notice("warn", `${person} has replaced its model or threshold. ${advice}`) : null,
    );
    menu.setCustomValidity(refused ? advice : "");
  }

  explain();
  return [field("Product", menu, "Its model and settings take effect at once."), warning];
}

export function closeLot(lot) {
  return ask({
    title: `Close ${lot.name}?`,
    text: "It cannot be opened again. The line sorts on, and counts into the day's automatic lot.",
    action: "Close the lot",
    submit: () => send("POST", `/v1/lots/${lot.id}/close`),
  });
}

export function holdLot(lot) {
  const text = "The line sorts on. The hold shows on the lot and in its report.";
  return askWhy(lot, "hold", { title: `Put ${lot.name} on hold`, text, action: "Put on hold" });
}

export function releaseLot(lot) {
  const text = `This clears every cause: ${lot.hold}`;
  return askWhy(lot, "release", { title: `Release ${lot.name}`, text, action: "Release the lot" });
}

function askWhy(lot, act, question) {
  const input = { name: "reason", required: true, maxlength: 500, autofocus: true };
  return ask({
    ...question,
    fields: field("Reason", input, "It is recorded under your name."),
    submit: (because) => send("POST", `/v1/lots/${lot.id}/${act}`, because),
  });
}

export function stateBadge({ state, opened_by }) {
  if (state === "hold") return badge("On hold", "warn", "hold");
  if (state === "closed") return el("span", { class: "muted" }, "Closed");
  return badge(opened_by ? "Open" : "Automatic", "accept", null);
}

export function totals({ kernels, accepted, rejected, missed }) {
  return [
    tile("Inspected", number(kernels), { note: "kernels" }),
    tile("Accepted", number(accepted), { note: kernels > 0 && percent(accepted / kernels) }),
    tile("Rejected", number(rejected), { note: kernels > 0 && percent(rejected / kernels) }),
    tile("Missed", number(missed), { note: "not blown off", tone: missed ? "alarm" : null }),
  ];
}
