// How an uploaded file was read, and the form that trains on it.

import { call, listAll } from "../lib/api.js";
import { liveCommand } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { field, fields, labelled, valuesOf } from "../components/fields.js";
import { bytes } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { card, confirmed, figures, folded, heading, steps } from "../components/parts.js";
import { optionsOf } from "../lib/schema.js";
import { action } from "../components/states.js";

const [SENTENCES, TOKENS] = [5, 32]; // of the preview, so that the Train button stays in sight

export async function corpusView({ id }) {
  const path = `/corpora/${encodeURIComponent(id)}`;
  const [corpus, aliases] = await Promise.all([call({ path }), listAll("/aliases")]);
  const name = corpus.name || corpus.id;
  const outcome = h("div.outcome");
  const remove = action(outcome, async () => {
    if (!(await confirmed(`Delete ${name}?`, "Models that were trained on it stay."))) return;
    await call({ method: "DELETE", path });
    go("train");
  });
  return [
    steps(1),
    heading(
      name,
      "Check that the words came out right, then train.",
      h("button.danger", { onclick: remove }, "Delete file"),
    ),
    outcome,
    card("How it was read", preview(corpus)),
    await trainingCard(corpus.id, freeAlias(name, aliases)),
  ];
}

function preview({ bytes: size, format, field, encoding, compression, sentences, skipped, hint }) {
  const sentence = (tokens) =>
    h(
      "li",
      tokens.slice(0, TOKENS).map((token) => h("bdi", token)),
      tokens.length > TOKENS && "…",
    );
  return [
    figures({
      Size: bytes(size),
      Format: format,
      Field: field,
      Encoding: encoding,
      Compression: compression,
    }),
    skipped.length > 0 && h("p", `Left out, as they hold no text: ${skipped.join(", ")}.`),
    hint && h("p", hint),
    h("ol.sentences", { "aria-label": "First sentences" }, sentences.slice(0, SENTENCES).map(sentence)),
    h(
      "small",
      "Each box is one word. Not right? ",
      h("a", { href: link("train") }, "Upload it with reading options"),
      ".",
    ),
  ];
}

async function trainingCard(id, initial) {
  const training = await optionsOf("post", "/jobs/train");
  const { corpus, alias, ...options } = training;
  const tuning = Object.entries(await optionsOf("post", "/jobs/tune")).filter(
    ([name]) => !(name in training),
  );
  const test = h("input", { type: "file" });
  const tunes = h("input", { type: "checkbox" });
  const searchFields = fields(Object.fromEntries(tuning));
  searchFields.append(labelled("Test file", test, "What to score each trial on."));
  const search = h("fieldset", { disabled: true }, searchFields);
  tunes.onchange = () => (search.disabled = !tunes.checked);
  const outcome = h("div.outcome");
  const naming = { ...alias, initial, description: null };
  const form = h(
    "form.stack",
    h("div.inline", field("alias", naming, "Name (alias)"), h("button.primary", "Train")),
    h("small", "The options are chosen to suit your file. A name that is in use moves to the new model."),
    outcome,
    folded("Training options", fields(options)),
    folded("Tuning", h("label.check", tunes, "Search for the options that score best"), search),
  );

  function request() {
    const values = Object.entries(valuesOf(form)).filter(([name]) => tunes.checked || name in training);
    const json = { corpus: id, ...Object.fromEntries(values) };
    const [file] = tunes.checked ? test.files : [];
    const body = file ? { form: { options: JSON.stringify(json), file } } : { json };
    return { method: "POST", path: tunes.checked ? "/jobs/tune" : "/jobs/train", ...body };
  }
  form.onsubmit = action(outcome, async () => go("job", { id: (await call(request())).id }));
  return [card("Train a model", form), liveCommand(form, request)];
}

/** A name like the file's that no model has, since training would take it from that model. */
function freeAlias(fileName, aliases) {
  const stem =
    fileName
      .split(".")[0]
      .match(/[a-z0-9]+/gi)
      ?.join("-")
      .slice(0, 40) ?? "mine";
  const taken = new Set(aliases.map(({ name }) => name));
  let alias = stem;
  for (let number = 2; taken.has(alias); number++) alias = `${stem}-${number}`;
  return alias;
}
