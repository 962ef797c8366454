// The list of all models.

import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { date } from "../lib/format.js";
import { link } from "../lib/links.js";
import { heading } from "../components/parts.js";
import { allModels, nameOf, noModels, sizeOf, titleOf } from "../components/picker.js";

export async function modelsView() {
  const models = await allModels();
  if (!models.length) return [noModels(), commands({ path: "/models" })];
  return [
    heading(
      "Models",
      "Open one to name, evaluate, export or delete it.",
      h("a.button", { href: link("lists") }, "Lists"),
      h("a.button", { href: link("import") }, "Import vectors"),
      h("a.button.primary", { href: link("train") }, "Train a model"),
    ),
    h("div.tiles", models.map(tile)),
    commands({ path: "/models" }),
  ];
}

function tile(model) {
  const name = nameOf(model);
  const details = link("model", { model: model.id });
  const otherNames = model.aliases.filter((alias) => alias !== name);
  return h(
    "section.card",
    h(
      "header",
      h("h2", h("a", { href: details }, titleOf(model))),
      otherNames.map((alias) => h("span.badge", alias)),
      model.warnings.length > 0 && h("span.badge.failed", "has warnings"),
    ),
    sizeOf(model),
    h("small", model.aliases.length ? `${model.source} · ${date(model.created_at)}` : model.id),
    h(
      "p.actions",
      h("a.button", { href: link("explore", { model: name }) }, "Explore"),
      h("a.button", { href: link("compare", { model: name }) }, "Compare"),
      h("a.button", { href: details }, "Open"),
    ),
  );
}
