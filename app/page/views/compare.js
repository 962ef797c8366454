// Two models side by side: a word's neighbours, what moved, their options, and their scores on a test.

import { call, modelPath } from "../lib/api.js";
import { wordBox } from "../components/completion.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { evaluationCard } from "../components/evaluation.js";
import { facts } from "../components/facts.js";
import { labelled } from "../components/fields.js";
import { label } from "../lib/format.js";
import { link } from "../lib/links.js";
import { card, heading, table } from "../components/parts.js";
import {
  findModel,
  listModels,
  modelPicker,
  nameOf,
  noModels,
  queryForm,
  titleOf,
  usualModel,
} from "../components/picker.js";
import { ranking } from "../components/scores.js";
import { empty, errorNotice, pending } from "../components/states.js";

const MOVED_WORDS = 8;
const NEIGHBOURS_SHOWN = 4;

export async function compareView({ model, other, word }) {
  const models = await listModels();
  model ??= usualModel(models);
  if (!model) return noModels();
  if (models.length < 2 && !other) {
    const train = h("a.button.primary", { href: link("train") }, "Train another");
    return empty(
      "It takes two models to compare",
      "Train a second one, on other text or with other options.",
      train,
    );
  }
  other ??= nameOf(models.find((each) => each !== findModel(models, model)));
  const refs = [model, other];
  const linkTo = (word) => link("compare", { model, other, word });
  const searches = word ? refs.map((ref) => ({ path: "/similar", query: { word, model: ref } })) : [];
  const drift = { path: modelPath(other, "/drift"), query: { from: model, k: MOVED_WORDS } };
  const box = { id: "word", name: "word", value: word, placeholder: "Type a word to see it in both" };
  const form = queryForm(
    "compare",
    labelled(
      "Word",
      wordBox(model, box, () => form.requestSubmit()),
    ),
    modelPicker(models, "model", model),
    modelPicker(models, "other", other, "Other model"),
    h("button.primary", "Compare"),
  );
  const records = refs.map((ref) => findModel(models, ref));
  const titles = records.map((record, at) => (record ? titleOf(record) : refs[at]));
  return [
    heading("Compare", "See where two models agree, and which words they understand differently."),
    form,
    word && (await sideBySide(titles, records, searches, linkTo)),
    card(
      "Words that differ most",
      pending("Comparing the words…", async () => moved(titles, await call(drift), linkTo)),
    ),
    commands(...searches, drift),
    records.every((record) => record?.id) && [
      card("How they were made", differences(titles, records)),
      await evaluationCard(...records),
    ],
  ];
}

async function sideBySide(titles, records, searches, linkTo) {
  const answers = await Promise.all(searches.map((search) => call(search).catch((error) => error)));
  const inOne = (word) => !answers.every(({ results }) => results?.some((result) => result.word === word));
  const column = (answer, at) =>
    card(
      titles[at],
      answer instanceof Error
        ? errorNotice(answer, linkTo)
        : ranking(answer, linkTo, { of: records[at], isMarked: inOne }),
    );
  return [h("p.swatch", "Neighbours that only one of the models has"), h("div.columns", answers.map(column))];
}

function moved(titles, { results }, linkTo) {
  if (!results.length) return h("p.muted", "No word stands out. Choose two models that differ.");
  const some = (words) => words.slice(0, NEIGHBOURS_SHOWN).join(", ");
  return table(
    ["Word", ...titles.map((title) => `Near it in ${title}`)],
    results.map(({ word, before, after }) => [
      h("a", { href: linkTo(word) }, word),
      some(before),
      some(after),
    ]),
  );
}

function differences(titles, records) {
  const sides = records.map(({ words, dim, options }) => ({ words, ...options, dim }));
  const names = [...new Set(sides.flatMap(Object.keys))];
  const differing = names.filter((name) => String(sides[0][name] ?? "") !== String(sides[1][name] ?? ""));
  if (!differing.length) return h("p.muted", "They have the same size and options.");
  return table(
    ["What differs", ...titles],
    differing.map((name) => [label(name), ...sides.map((side) => facts(side[name]))]),
  );
}
