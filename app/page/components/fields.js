// Form fields made from JSON schemas, and the values that were put into them.

import { h } from "../lib/dom.js";
import { label } from "../lib/format.js";
import { prose } from "./states.js";

let made = 0;

export function labelled(title, control, help) {
  const input = control.querySelector("input") ?? control;
  input.id ||= `field-${++made}`;
  if (help) input.setAttribute("aria-describedby", `${input.id}-help`);
  return h(
    "div.field",
    h("label", { for: input.id }, title),
    control,
    help && h("small", { id: `${input.id}-help` }, prose(help)),
  );
}

export const field = (name, schema, title = label(name)) =>
  labelled(title, control(name, schema), schema.description);

export const fields = (schemas) =>
  h(
    "div.fields",
    Object.entries(schemas).map(([name, schema]) => field(name, schema)),
  );

/** What was filled in. The rest is left out, for the server to choose. */
export function valuesOf(form) {
  const filled = [...form.elements].filter((element) => element.dataset.type && element.value !== "");
  return Object.fromEntries(filled.map((element) => [element.name, typed(element)]));
}

function typed({ value, dataset: { type } }) {
  if (type === "boolean") return value === "true";
  return type === "string" ? value : Number(value);
}

function control(name, schema) {
  const shared = { name, "data-type": schema.type, oninvalid: reveal };
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  const shown = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : String(value));
  const unset = shown(schema.default ?? "automatic");
  if (choices) {
    const others = choices.filter((choice) => choice !== schema.default);
    const options = others.map((choice) => h("option", { value: String(choice) }, shown(choice)));
    return h("select", shared, h("option", { value: "" }, unset), options);
  }
  if (schema.type === "string") {
    return h("input", { ...shared, value: schema.initial, autocomplete: "off", spellcheck: "false" });
  }
  const step = schema.type === "integer" ? 1 : "any";
  const bounds = { min: schema.minimum, max: schema.maximum, step };
  return h("input", { ...shared, ...bounds, type: "number", placeholder: unset });
}

/** The browser can point at a wrong value only if it is not folded away. */
const reveal = ({ target }) => target.closest("details")?.setAttribute("open", "");
