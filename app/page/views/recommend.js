// A basket to fill, and the items that a model recommends for it.

import { call, listAll, unless } from "../lib/api.js";
import { wordBox } from "../components/completion.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { go, here, link } from "../lib/links.js";
import { card, heading } from "../components/parts.js";
import { findModel, listModels, modelPicker, noModels, queryForm, usualModel } from "../components/picker.js";
import { ranking } from "../components/scores.js";
import { errorNotice } from "../components/states.js";
import { titlesOf } from "../components/titles.js";

const shareOf = (score, best) => Math.exp(score - best); // an item model scores on a log scale

export async function recommendView({ model, where, list }) {
  const [models, lists] = await Promise.all([listModels(), listAll("/lists").catch(unless("forbidden", []))]);
  model ??= usualModel(models.filter(({ report }) => report?.held_out)) ?? usualModel(models);
  if (!model) return noModels();
  const record = findModel(models, model);
  const basket = here().all("item");
  const query = { item: basket, where, list, model };
  const request = { path: "/recommend", query };
  const withBasket = (item) => ({ ...query, item });

  const column = record?.report?.catalogue?.columns.at(-1) ?? "category";
  const listNames = [...new Set([list, ...lists.map(({ name }) => name)])].filter(Boolean);
  const form = queryForm(
    "recommend",
    basket.map((item) => h("input", { type: "hidden", name: "item", value: item })),
    labelled(
      "Add an item",
      wordBox(model, { id: "word", name: "item", placeholder: "Type its key" }, () => form.requestSubmit()),
    ),
    labelled(
      "Only where",
      h("input", { id: "where", name: "where", value: where, placeholder: `${column}:…` }),
    ),
    listNames.length > 0 &&
      labelled(
        "Only from the list",
        h(
          "select",
          { id: "list", name: "list", onchange: () => form.requestSubmit() },
          h("option", { value: "" }, "any item"),
          listNames.map((name) => h("option", { selected: name === list }, name)),
        ),
      ),
    modelPicker(models, "model", model),
    h("button.primary", "Recommend"),
  );

  const answer = await call(request).catch((error) => error);
  const unknown = answer.unknown ?? [];
  const known = basket.filter((item) => !unknown.includes(item));
  const titles = await titlesOf(known, model, record);
  function line(item, at) {
    const title = titles.get(item);
    const onclick = () => go("recommend", withBasket(basket.toSpliced(at, 1)));
    return h(
      "li",
      h(
        "span",
        h("bdi", title ?? item),
        title && h("small", item),
        unknown.includes(item) && h("small", "not in this model"),
      ),
      h("button.quiet", { "aria-label": `Take out ${item}`, onclick }, "×"),
    );
  }
  const results = () =>
    card(
      known.length ? "Recommended" : "Most popular",
      ranking(answer, (word) => link("recommend", withBasket([...basket, word])), { of: record, shareOf }),
      h("small", "Pick an item to put it in the basket."),
    );
  return [
    heading("Recommend", "Fill a basket, and see what goes with it."),
    form,
    h(
      "div.explore",
      card("Basket", basket.length ? h("ol.basket", basket.map(line)) : h("p.muted", "It is empty.")),
      answer instanceof Error ? h("div", errorNotice(answer)) : results(),
    ),
    commands(request),
  ];
}
