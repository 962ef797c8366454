// The titles that a catalogue gives to items.

import { call } from "../lib/api.js";

/** With no title column, or with the read key, which cannot see a report, the longest attribute stands in. */
export function titleIn(attributes = {}, model) {
  const column = model?.report?.catalogue?.title;
  if (column) return attributes[column];
  const texts = Object.values(attributes).filter((text) => !text.includes("://"));
  return texts.sort((a, b) => a.length - b.length).at(-1);
}

/** A Map from key to title. Only rankings carry attributes, so the keys are ranked among themselves. */
export async function titlesOf(keys, ref, model) {
  if (!keys.length || (model?.report && !model.report.catalogue)) return new Map();
  const json = { model: ref, allow: keys, k: keys.length, queries: [{ items: [] }] };
  const { answers } = await call({ method: "POST", path: "/recommend", json }).catch(() => ({ answers: [] }));
  const results = answers[0]?.results ?? []; // the keys can stand in if this fails
  return new Map(results.map(({ word, attributes }) => [word, titleIn(attributes, model)]));
}
