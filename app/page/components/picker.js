// Which model a view is about, and the form that asks it a question.

import { listAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { labelled } from "./fields.js";
import { bytes, compact, count } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { figures } from "./parts.js";
import { empty } from "./states.js";

export const nameOf = (model) =>
  model.aliases.find((name) => name !== "default") ?? model.aliases[0] ?? model.id;

export const sizeOf = (model) =>
  figures({ Words: count(model.words), Dimensions: model.dim, Size: bytes(model.bytes) });

export const findModel = (models, ref) =>
  models?.find(({ id, aliases }) => id === ref || aliases.includes(ref));

/** All models, or null with a read key, which may query them but not list them. */
export const listModels = () =>
  listAll("/models").catch((error) => (error.code === "forbidden" ? null : Promise.reject(error)));

export const usualModel = (models) =>
  models ? nameOf(findModel(models, "default") ?? models[0]) : "default";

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
  if (!models) return labelled(title, h("input", { ...attributes, value: ref }));
  const current = findModel(models, ref);
  const option = (model) =>
    h(
      "option",
      { value: model === current ? ref : nameOf(model), selected: model === current },
      `${nameOf(model)} · ${compact(model.words)} words`,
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

const asked = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]));
