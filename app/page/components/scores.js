// Ranked words, each with a bar.

import { h } from "../lib/dom.js";

/** Rows of { word, share, text, marked }; `share` is the bar's length, from 0 to 1. */
export const bars = (rows, linkTo) =>
  h(
    "ol.scores",
    rows.map(({ word, share, text, marked }) =>
      h(
        marked ? "li.marked" : "li",
        h(
          "a",
          { href: linkTo(word), "--share": Math.max(0, share) },
          h("bdi", word),
          marked && h("span.unseen", "(only in this model)"),
          text != null && h("span.bar"),
          h("span.score", text),
        ),
      ),
    ),
  );

/** The answer to a query, with a note if a word was not taken as typed. */
export function ranking({ results, matched, composed }, linkTo, isMarked = () => false) {
  const rows = results.map(({ word, score }) => ({
    word,
    share: score,
    text: score.toFixed(2),
    marked: isMarked(word),
  }));
  const respelt = Object.entries(matched).filter(([typed, key]) => typed !== key);
  return [
    respelt.map(([typed, key]) => h("p.muted", `“${typed}” is “${key}” in this model.`)),
    composed.map((word) => h("p.muted", `“${word}” was not in the text, so it is guessed from its letters.`)),
    rows.length ? bars(rows, linkTo) : h("p.muted", "The model has no other words. Train it on more text."),
  ];
}
