// Ranked words, each with a bar.

import { h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { titleIn } from "./titles.js";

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

/**
 * The answer to a query of the model `of`, with a note if a word was not taken as typed.
 * `shareOf(score, best)` gives the length of a bar, for scores that are no cosines.
 */
export function ranking({ results, matched = {}, composed = [] }, linkTo, options = {}) {
  const { of, isMarked, shareOf = (score) => score } = options;
  const rows = results.map(({ word, score, attributes, support }) => {
    const title = titleIn(attributes, of);
    const notes = [title && word, support != null && `support ${percent(support)}`];
    const note = notes.filter(Boolean).join(" · ") || null;
    const share = shareOf(score, results[0].score);
    return { word, title, note, share, text: score.toFixed(2), marked: isMarked?.(word) };
  });
  const respelt = Object.entries(matched).filter(([typed, key]) => typed !== key);
  return [
    respelt.map(([typed, key]) => h("p.muted", `“${typed}” is “${key}” in this model.`)),
    composed.map((word) => h("p.muted", `“${word}” was not in the text, so it is guessed from its letters.`)),
    rows.length ? bars(rows, linkTo) : h("p.muted", "Nothing else in the model fits."),
  ];
}
