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

export const field = (name, schema, initial, title = label(name)) =>
  labelled(title, control(name, schema, initial), schema.description);

export const fields = (schemas, initial = {}) =>
  h(
    "div.fields",
    Object.entries(schemas).map(([name, schema]) => field(name, schema, initial[name])),
  );

/** What was filled in. The rest is left out, for the server to choose. */
export function valuesOf(form) {
  const filled = [...form.elements].filter((element) => element.dataset.type && element.value !== "");
  return Object.fromEntries(filled.map((element) => [element.name, typed(element)]));
}

function typed({ value, selectedOptions, dataset: { type } }) {
  if (selectedOptions?.[0].dataset.none != null) return [""]; // sent as `name=`
  if (type === "boolean") return value === "true";
  if (type === "array") return value.split("\n").filter(Boolean);
  return type === "string" ? value : Number(value);
}

function control(name, schema, initial) {
  const shared = { name, "data-type": schema.type, required: schema.required, oninvalid: reveal };
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  const shown = (value) => (typeof value === "boolean" ? (value ? "yes" : "no") : String(value));
  const unset = schema.unset ?? shown(schema.default ?? "automatic");
  if (choices) {
    const option = (choice) =>
      h(
        "option",
        { value: String(choice), selected: choice === initial },
        schema.titles?.get(choice) ?? shown(choice),
      );
    return h(
      "select",
      shared,
      h("option", { value: "" }, unset),
      schema.mayBeNone && h("option", { "data-none": true, selected: initial === "" }, "no column"),
      choices.filter((choice) => choice !== schema.default).map(option),
    );
  }
  const text = { ...shared, autocomplete: "off", spellcheck: "false" };
  if (schema.type === "array") {
    return h("textarea", { ...text, rows: schema.rows, placeholder: "one a line" }, initial?.join("\n"));
  }
  if (schema.type === "string") return h("input", { ...text, value: initial, placeholder: schema.default });
  const step = schema.type === "integer" ? 1 : "any";
  const bounds = { min: schema.minimum, max: schema.maximum, step };
  const value = initial === schema.default ? null : initial;
  return h("input", { ...shared, ...bounds, type: "number", value, placeholder: unset });
}

/** The browser can point at a wrong value only if it is not folded away. */
const reveal = ({ target }) => target.closest("details")?.setAttribute("open", "");
