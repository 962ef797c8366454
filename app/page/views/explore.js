// A word's neighbours and their map; with no word, the model's most frequent words and theirs.

import { call, modelPath } from "../lib/api.js";
import { wholeView } from "../components/camera.js";
import { wordBox } from "../components/completion.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { compact } from "../lib/format.js";
import { link } from "../lib/links.js";
import { wordMap } from "../components/map.js";
import { card } from "../components/parts.js";
import { place } from "../lib/places.js";
import { findModel, listModels, modelPicker, noModels, queryForm, usualModel } from "../components/picker.js";
import { bars, ranking } from "../components/scores.js";
import { errorNotice, pending } from "../components/states.js";
import { titlesOf } from "../components/titles.js";

const LISTED = 15;
const MAPPED_NEIGHBOURS = 150;

export async function exploreView({ model, word }) {
  const kept = place();
  const models = await listModels();
  model ??= usualModel(models);
  if (!model) return noModels();
  const linkTo = (word) => link("explore", { model, word });
  const listing = word
    ? { path: "/similar", query: { word, k: LISTED, model } }
    : { path: modelPath(model, "/words"), query: { limit: LISTED } };
  const mapping = { path: modelPath(model, "/map"), query: word ? { word, limit: MAPPED_NEIGHBOURS } : {} };
  const box = { id: "word", name: "word", value: word, placeholder: "Type a word to see what is near it" };
  const form = queryForm(
    "explore",
    labelled(
      "Word",
      wordBox(model, box, () => form.requestSubmit()),
    ),
    modelPicker(models, "model", model),
    h("button.primary", "Search"),
  );
  const back = h("a", { href: linkTo() }, "See the frequent words");

  const record = findModel(models, model);
  async function titled(entries) {
    const titles = await titlesOf(
      entries.map((entry) => entry.word),
      model,
      record,
    );
    return entries.map((entry) => ({ ...entry, title: titles.get(entry.word) }));
  }
  async function map(id) {
    if (kept.map?.model !== id) {
      const answer = await call(mapping);
      Object.assign(kept, { map: { ...answer, points: await titled(answer.points) }, view: wholeView() });
    }
    return wordMap(kept.map, kept.view, linkTo);
  }
  const results = async (answer) =>
    h(
      "div.explore",
      word
        ? neighbours((await titled([{ word }]))[0].title ?? word, answer, linkTo, record)
        : frequent(await titled(answer.results), linkTo),
      h(
        "section.card.map-card",
        h("header", h("h2", word ? "Its neighbourhood" : "Map of the frequent words"), word && back),
        pending("Laying out the map…", () => map(answer.model)),
      ),
    );
  const failure = (error) => [errorNotice(error, linkTo), error.code === "word_not_found" && h("p", back)];
  return [
    h("h1.unseen", word ? `Near ${word}` : "Explore"),
    form,
    await call(listing).then(results, failure),
    commands(listing, mapping),
  ];
}

const neighbours = (word, answer, linkTo, of) =>
  card(
    ["Nearest to ", h("bdi.accent", word)],
    ranking(answer, linkTo, { of }),
    h("small", "Words are near when they are used alike. The score is the cosine, and 1 is the most."),
    answer.results[0]?.support != null &&
      h("small", "Support is how often a word stayed near when the model was trained again on a resample."),
  );

function frequent(results, linkTo) {
  const most = Math.max(1, ...results.map(({ count }) => count));
  const rows = results.map(({ word, title, count }) => ({
    word,
    title,
    note: title && word,
    share: count / most,
    text: count && compact(count),
  }));
  return card(
    "Frequent words",
    bars(rows, linkTo),
    h("small", "Pick a word here or on the map. Words that are used alike lie together and share a colour."),
  );
}
