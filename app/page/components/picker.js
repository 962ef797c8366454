// Which model a view is about, and the form that asks it a question.

import { call, corpusPath, listAll, unless } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { labelled } from "./fields.js";
import { bytes, compact, count, date } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { figures } from "./parts.js";
import { empty } from "./states.js";

const corpusNames = new Map();

/** What to call it in a request. */
export const nameOf = (model) =>
  model.aliases.find((name) => name !== "default") ?? model.aliases[0] ?? model.id;

/** What to call it for a reader. */
export const titleOf = (model) =>
  model.aliases.length ? nameOf(model) : `${model.source} · ${date(model.created_at, "medium")}`;

/** The model with its `source`: what it was made from, in words. */
export async function withSource(model) {
  const [first, ...others] = model.corpus;
  if (!first) return { ...model, source: "Imported vectors" };
  if (!corpusNames.has(first)) {
    const gone = { name: "A deleted file" };
    corpusNames.set(
      first,
      (await call({ path: corpusPath(first) }).catch(unless("corpus_not_found", gone))).name,
    );
  }
  const name = corpusNames.get(first) || first;
  return { ...model, source: others.length ? `${name} and ${others.length} more` : name };
}

export const allModels = async () => Promise.all((await listAll("/models")).map(withSource));

export const sizeOf = (model) =>
  figures({ Words: count(model.words), Dimensions: model.dim, Size: bytes(model.bytes) });

export const findModel = (models, ref) =>
  models.find(({ id, aliases }) => id === ref || aliases.includes(ref));

/** The models to choose from. With the read key, each is only an alias, and has no `id`. */
export const listModels = async () =>
  (await allModels().catch(unless("forbidden", null))) ??
  (await listAll("/alias-names")).map((name) => ({ aliases: [name] }));

export const usualModel = (models) => models[0] && nameOf(findModel(models, "default") ?? models[0]);

export const noModels = () =>
  empty(
    "No models yet",
    "Train one on a file of your own text, or import vectors that you already have.",
    h("a.button.primary", { href: link("train") }, "Train a model"),
    h("a.button", { href: link("import") }, "Import vectors"),
  );

export function modelPicker(models, name, ref, title = "Model") {
  const attributes = {
    id: name,
    name,
    onchange: ({ target }) => go(target.form.dataset.view, asked(target.form)),
  };
  const current = findModel(models, ref);
  const option = (model) =>
    h(
      "option",
      { value: model === current ? ref : nameOf(model), selected: model === current },
      titleOf(model),
      model.id && ` · ${compact(model.words)} words`,
    );
  return labelled(
    title,
    h("select", attributes, !current && h("option", { value: ref }, ref), models.map(option)),
  );
}

/** A form whose fields are the parameters in the URL of `view`. */
export function queryForm(view, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(view, asked(event.target));
  };
  return h("form.query", { role: "search", "data-view": view, onsubmit }, content);
}

function asked(form) {
  const data = new FormData(form);
  const values = (name) => data.getAll(name).map((value) => value.trim());
  return Object.fromEntries([...data.keys()].map((name) => [name, values(name).filter(Boolean)]));
}
