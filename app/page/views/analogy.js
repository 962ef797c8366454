// a is to b as c is to what?

import { call, modelPath, unless } from "../lib/api.js";
import { wordBox } from "../components/completion.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { link } from "../lib/links.js";
import { card, heading } from "../components/parts.js";
import { findModel, listModels, modelPicker, noModels, queryForm, usualModel } from "../components/picker.js";
import { ranking } from "../components/scores.js";
import { empty, errorNotice } from "../components/states.js";

const CLASSIC = { a: "man", b: "king", c: "woman" };
const FREQUENT_WORDS = 300; // the last of them is well trained, and no longer a word such as "the"

export async function analogyView({ model, a, b, c }) {
  const models = await listModels();
  model ??= usualModel(models);
  if (!model) return noModels();
  const words = { a, b, c };
  const isAsked = Boolean(a && b && c);
  const example = isAsked ? null : await exampleFrom(model).catch(unless("model_not_found", null));
  const request = { path: "/analogy", query: { ...(example ?? words), model } };
  const box = (name, title) =>
    labelled(
      title,
      wordBox(model, { id: name, name, value: words[name], placeholder: example?.[name], required: true }),
    );

  const results = (answer) =>
    card(
      null,
      answer.results.length > 0 &&
        h(
          "p.sentence",
          [h("bdi", a), " is to ", h("bdi", b), " as ", h("bdi", c), " is to "],
          h("bdi.accent", answer.results[0].word),
        ),
      ranking(answer, (word) => link("explore", { model, word }), { of: findModel(models, model) }),
    );
  function failure(error) {
    const wrong = Object.keys(words).find((name) => words[name] === error.word);
    return errorNotice(error, wrong && ((word) => link("analogy", { ...words, [wrong]: word, model })));
  }
  const invitation = () =>
    empty(
      "Fill in three words",
      "The first two set a direction, such as from a country to its capital. It works best with a large text.",
      example &&
        h("a.button", { href: link("analogy", request.query) }, `Try ${Object.values(example).join(", ")}`),
    );
  return [
    heading("Analogy", "Take the step from one word to another, and repeat it from a third."),
    queryForm(
      "analogy",
      [box("a", "This word"), box("b", "is to this"), box("c", "as this is to…")],
      modelPicker(models, "model", model),
      h("button.primary", "Solve"),
    ),
    isAsked ? await call(request).then(results, failure) : invitation(),
    commands(request),
  ];
}

/** Three words that the model knows: the classic ones, or a frequent word and its two nearest. */
async function exampleFrom(model) {
  const json = { model, queries: Object.values(CLASSIC).map((word) => ({ word })) };
  const { answers } = await call({ method: "POST", path: "/vector", json });
  if (answers.every(({ composed }) => composed?.length === 0)) return CLASSIC;
  const frequent = await call({ path: modelPath(model, "/words"), query: { limit: FREQUENT_WORDS } });
  const a = frequent.results.findLast(({ trained }) => trained).word;
  const [b, c] = (await call({ path: "/similar", query: { word: a, k: 2, model } })).results;
  return c && { a, b: b.word, c: c.word };
}
