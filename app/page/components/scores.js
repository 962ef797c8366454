// Ranked words, each with a bar.

import { h } from "../lib/dom.js";
import { percent } from "../lib/format.js";

/** Rows of { word, title, note, share, text, marked, faint }; `share` is the bar's length, from 0 to 1. */
export const bars = (rows, linkTo) =>
  h(
    "ol.scores",
    rows.map(({ word, title, note, share, text, marked, faint }) =>
      h(
        marked ? "li.marked" : faint ? "li.faint" : "li",
        h(
          linkTo ? "a" : "div",
          { href: linkTo?.(word), "--share": Math.max(0, share) },
          h("span.name", h("bdi", title ?? word), note && h("small", note)),
          marked && h("span.unseen", "(only in this model)"),
          text != null && h("span.bar"),
          h("span.score", text),
        ),
      ),
    ),
  );

/** The read key cannot see a model's report, so for it the first attribute stands as the title. */
export const titleIn = (attributes, model) =>
  (model?.report ? attributes?.[model.report.catalogue?.title] : Object.values(attributes ?? {})[0]) || null;

/**
 * The answer to a query of the model `of`, with a note if a word was not taken as typed.
 * Scores that are no cosines are drawn `relative` to the best.
 */
export function ranking({ results, matched = {}, composed = [] }, linkTo, { of, isMarked, relative } = {}) {
  const full = relative && results[0]?.score > 0 ? results[0].score : 1;
  const rows = results.map(({ word, score, attributes, support }) => {
    const title = titleIn(attributes, of);
    const notes = [title && word, support != null && `support ${percent(support)}`];
    const note = notes.filter(Boolean).join(" · ") || null;
    const text = relative && Math.abs(score) < 1 ? score.toPrecision(2) : score.toFixed(2);
    return { word, title, note, share: score / full, text, marked: isMarked?.(word) };
  });
  const respelt = Object.entries(matched).filter(([typed, key]) => typed !== key);
  return [
    respelt.map(([typed, key]) => h("p.muted", `“${typed}” is “${key}” in this model.`)),
    composed.map((word) => h("p.muted", `“${word}” was not in the text, so it is guessed from its letters.`)),
    rows.length ? bars(rows, linkTo) : h("p.muted", "Nothing else in the model fits."),
  ];
}
