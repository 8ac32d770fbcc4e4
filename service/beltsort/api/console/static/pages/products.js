// Products: the model and settings that a lot applies when it is opened.

import { get, send } from "../client/api.js";
import { modelLink } from "../models/actions.js";
import {
  NAME,
  actionRow,
  ask,
  badge,
  button,
  card,
  el,
  field,
  fill,
  heading,
  notice,
  row,
  select,
  table,
} from "../ui/dom.js";
import { SETTINGS, day } from "../ui/format.js";
import { pagerOver } from "../ui/pager.js";

const NOTE = "A lot that is opened with a product runs with its model and settings.";
const pathOf = (name) => `/v1/products/${encodeURIComponent(name)}`;

export async function show(main, { signal }) {
  const routes = ["products", "models", "setup"].map((route) => get(`/v1/${route}`, { signal }));
  const [{ items: products }, { items: models }, setup] = await Promise.all(routes);
  const line = { products, models: models.toReversed(), setup };
  const act = (words, action, options) =>
    button(words, async () => (await action()) && show(main, { signal }), {
      needs: "quality",
      ...options,
    });

  const add = act("New product", () => edit(null, line), {
    kind: "primary",
    icon: "add",
    disabled: !models.length,
  });
  const none = models.length
    ? "No products yet."
    : "A product needs a model. Train one in Set-up first.";
  const rows = pagerOver(products, (some) => table(columns(line, act), some, none), [
    "Previous",
    "Next",
  ]);
  const overruled = products.filter((product) => product.overruled_by);
  fill(
    main,
    heading("Products", { actions: add, note: NOTE }),
    overruled.map((product) => decision(product, line, act)),
    card(null, rows),
  );
}

function columns(line, act) {
  const running = (product) => product.name === line.setup.product && badge("In the open lot");
  const named = (product, words) => ({ "aria-label": `${words} ${product.name}` });
  const actions = (product) => [
    act("Edit", () => edit(product, line), named(product, "Edit")),
    act("Delete", () => remove(product), { kind: "quiet", ...named(product, "Delete") }),
  ];
  return [
    {
      title: "Product",
      cell: (product) => row(el("b", { class: "wraps" }, product.name), running(product)),
    },
    {
      title: "Model",
      cell: (product) => modelLink(product.model),
    },
    { title: "Settings", cell: settingsOf },
    { title: "", cell: (product) => actionRow(actions(product)) },
  ];
}

function settingsOf(product) {
  const given = Object.entries(SETTINGS).filter(([key]) => product[key] !== null);
  const words = given.map(([key, { name, unit }]) =>
    el("div", {}, `${name} ${product[key]} ${unit}`),
  );
  return words.length ? words : el("span", { class: "muted" }, "The usual");
}

function decision(product, line, act) {
  const { model, threshold } = line.setup.recipe;
  const judging = (recipe) => `${recipe.model} at ${recipe.threshold ?? "its own threshold"}`;
  return notice(
    "warn",
    el(
      "strong",
      {},
      `${product.name}: ${product.overruled_by} has since replaced its model or threshold on the line.`,
    ),
    el(
      "p",
      {},
      `The product names ${judging(product)}. The line now runs ${judging({ model, threshold })}.`,
    ),
    el("p", {}, "Operators cannot open a lot with it until quality has decided."),
    actionRow(
      act("Use what the line runs", () => edit({ ...product, model, threshold }, line)),
      act("Keep its own", () => edit(product, line)),
    ),
  );
}

/** A new product starts from what the line runs with. */
function edit(product, { products, models, setup }) {
  const recipe = product ?? setup.recipe;
  const words = (model) => `${model.id} (${model.active ? "active" : day(model.added)})`;
  const choices = [["", "Choose…"], ...models.map((model) => [model.id, words(model)])];
  return ask({
    title: product ? `Edit ${product.name}` : "New product",
    text: product && "A lot that is open keeps what it was opened with.",
    fields: [
      !product && nameField(products),
      field("Model", select({ name: "model", required: true }, choices, recipe.model)),
      el(
        "div",
        { class: "fields" },
        Object.keys(SETTINGS).map((key) => settingField(key, recipe[key])),
      ),
    ],
    action: "Save",
    submit: ({ name = product.name, model, ...settings }) => {
      const numbers = Object.entries(settings).map(([key, text]) => [
        key,
        text === "" ? null : Number(text),
      ]);
      return send("PUT", pathOf(name.trim()), { model, ...Object.fromEntries(numbers) });
    },
  });
}

/** Saving under a name that is taken would replace that product unasked. */
function nameField(products) {
  const oninput = ({ target }) => {
    const taken = products.some((product) => product.name === target.value.trim());
    target.setCustomValidity(taken ? "There is a product of that name." : "");
  };
  return field("Name", { ...NAME, name: "name", autofocus: true, oninput });
}

function settingField(key, value) {
  const { name, unit, usual, min, max, hint } = SETTINGS[key];
  const input = { name: key, type: "number", step: "any", min, max, value, placeholder: usual };
  return field(unit ? `${name}, ${unit}` : name, input, hint);
}

function remove({ name }) {
  return ask({
    title: `Delete ${name}?`,
    text: "Lots that were opened with it keep their records.",
    action: "Delete",
    danger: true,
    submit: () => send("DELETE", pathOf(name)),
  });
}
