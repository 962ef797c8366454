// Shows any JSON as tables, so that what the API adds to a report appears with no change here.

import { h } from "../lib/dom.js";
import { count, label, rounded } from "../lib/format.js";
import { table } from "./parts.js";

const isRecord = (value) => value?.constructor === Object;

export function facts(value) {
  if (value == null || value.length === 0) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return Number.isInteger(value) ? count(value) : rounded(value);
  if (isRecord(value)) return h("dl.facts", Object.entries(value).map(fact));
  if (!Array.isArray(value)) return value;
  if (!value.every(isRecord)) return value.map((item, at) => [at ? ", " : "", facts(item)]);
  const columns = [...new Set(value.flatMap(Object.keys))];
  return table(
    columns.map(label),
    value.map((row) => columns.map((column) => facts(row[column]))),
  );
}

function fact([name, value]) {
  const isNested = isRecord(value) || (Array.isArray(value) && value.some(isRecord));
  return h(isNested ? "div.nested" : "div", h("dt", label(name)), h("dd", facts(value)));
}
