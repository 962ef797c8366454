// a is to b as c is to what?

import { call } from "../lib/api.js";
import { wordBox } from "../components/completion.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { link } from "../lib/links.js";
import { card, heading } from "../components/parts.js";
import { listModels, modelPicker, noModels, queryForm, usualModel } from "../components/picker.js";
import { ranking } from "../components/scores.js";
import { empty, errorNotice } from "../components/states.js";

const EXAMPLE = { a: "man", b: "king", c: "woman" };

export async function analogyView({ model, a, b, c }) {
  const models = await listModels();
  if (models?.length === 0) return noModels();
  model ??= usualModel(models);
  const words = { a, b, c };
  const isAsked = Boolean(a && b && c);
  const request = { path: "/analogy", query: { ...(isAsked ? words : EXAMPLE), model } };
  const box = (name, title) =>
    labelled(
      title,
      wordBox(model, { id: name, name, value: words[name], placeholder: EXAMPLE[name], required: true }),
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
      ranking(answer, (word) => link("explore", { model, word })),
    );
  function failure(error) {
    const wrong = Object.keys(words).find((name) => words[name] === error.word);
    return errorNotice(error, wrong && ((word) => link("analogy", { ...words, [wrong]: word, model })));
  }
  const invitation = () =>
    empty(
      "Fill in three words",
      "The first two set a direction, such as from a country to its capital. It works best with a large text.",
      h("a.button", { href: link("analogy", request.query) }, "Try man, king, woman"),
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
