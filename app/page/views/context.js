// The words that fit beside some words, or in a gap.

import { call } from "../lib/api.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { link } from "../lib/links.js";
import { card, heading } from "../components/parts.js";
import { findModel, listModels, modelPicker, noModels, queryForm, usualModel } from "../components/picker.js";
import { ranking } from "../components/scores.js";
import { empty, errorNotice } from "../components/states.js";

const GAP = /(?<!\S)_+(?!\S)/;
const shareOf = (score, best) => (best > 0 ? score / best : 0);

export async function contextView({ model, text = "" }) {
  const models = await listModels();
  model ??= usualModel(models);
  if (!model) return noModels();
  const [before, after] = text.split(GAP).map((side) => side.trim());
  const asked = after == null ? { word: before.split(/\s+/) } : { before, after };
  const request = { path: "/context", query: { ...asked, model } };
  const box = { id: "text", name: "text", value: text, dir: "auto", placeholder: "the quick _ fox" };
  const results = (answer) =>
    card(
      after == null ? "Found beside these words" : "Fits in the gap",
      ranking(answer, (word) => link("explore", { model, word }), { of: findModel(models, model), shareOf }),
    );
  return [
    heading("Context", "See which words are found together with yours."),
    queryForm(
      "context",
      labelled("Words", h("input", box)),
      modelPicker(models, "model", model),
      h("button.primary", "Search"),
    ),
    text
      ? [await call(request).then(results, errorNotice), commands(request)]
      : empty("Type one word or several", "To fill a gap in a sentence, put _ where the word is missing."),
  ];
}
