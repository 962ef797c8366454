// How good a model is: beside its baselines, and beside the model that it was to replace.

import { h } from "../lib/dom.js";
import { count, label, percent } from "../lib/format.js";
import { facts } from "./facts.js";
import { link } from "../lib/links.js";
import { card, table } from "./parts.js";
import { bars } from "./scores.js";

const BASELINES = { counts: "Counting pairs", most_popular: "Most popular items", tf_idf: "TF-IDF" };
const TASKS = {
  item: "From one item",
  basket: "From a basket",
  customer: "From a customer's past",
  next_item: "The next item",
};

/** `baselines` is { name: score }. */
export function besideBaselines(score, baselines) {
  const named = Object.entries(baselines).map(([name, value]) => [BASELINES[name] ?? label(name), value]);
  const scores = [["This model", score], ...named];
  const best = Math.max(...scores.map(([, value]) => value)) || 1;
  return bars(
    scores.map(([word, value], at) => ({ word, share: value / best, text: percent(value), faint: at })),
  );
}

export const heldOutCard = ({ held_out }) =>
  Object.keys(held_out?.tasks ?? {}).length > 0 &&
  card(
    "Score on held-out data",
    h(
      "div.tiles",
      Object.entries(held_out.tasks).map(([task, { cases, model, counts, most_popular }]) =>
        h(
          "div.stack.baselines",
          h("h3", `${TASKS[task] ?? label(task)} · ${count(cases)} cases`),
          besideBaselines(model, { counts, most_popular }),
        ),
      ),
    ),
    h("small", `How often a hidden item was among ${held_out.k} recommendations, beside two simple methods.`),
  );

/** `made` is a job or its model. */
export const comparisonCard = ({ comparison }) =>
  comparison?.figures.length > 0 &&
  card(
    "Beside the model before",
    table(
      [
        "Higher is better",
        h("a", { href: link("model", { model: comparison.present }) }, "Before"),
        "This model",
      ],
      comparison.figures.map((figure) => [label(figure.name), facts(figure.present), facts(figure.new)]),
    ),
  );
