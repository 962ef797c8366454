// Scores one model, or two side by side, on a test file.

import { modelPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { uploadForm } from "./dropzone.js";
import { facts } from "./facts.js";
import { fields } from "./fields.js";
import { count, label, percent } from "../lib/format.js";
import { card, figures, folded } from "./parts.js";
import { besideBaselines } from "./quality.js";
import { titleOf } from "./picker.js";
import { optionsOf } from "../lib/schema.js";

/** By id, since an alias may have moved since the models were shown. */
export async function evaluationCard(...models) {
  const refs = models.map(({ id }) => id);
  const requestFor = (ref, file, query) => ({
    method: "POST",
    path: modelPath(ref, "/evaluate"),
    query,
    file,
  });
  async function use(send, [file], values, chosen) {
    const query = { ...values, ...chosen };
    const results = await Promise.all(refs.map((ref) => send(requestFor(ref, file, query))));
    return h(
      "div.columns",
      results.map((result, at) => outcome(result, `${titleOf(models[at])} on ${file.name}`)),
    );
  }
  return card(
    "Evaluate",
    uploadForm({
      title: "Drop a test file here, or choose one",
      hint: "Such as word pairs with ratings (cat, dog, 8.5) or analogies (man king woman queen), one a line.",
      example: "test.txt",
      options: folded("Test options", fields(await optionsOf("post", "/models/{ref}/evaluate"))),
      request: (file, query) => requestFor(refs[0], file, query),
      use,
    }),
  );
}

const LEAST_PAIRS = 3; // any two pairs correlate perfectly, and one pair not at all

function outcome({ kind, metric, score, interval, coverage, covered, total, missing, detail }, title) {
  const shown = metric === "spearman" ? (value) => value.toFixed(3) : percent;
  const scores = {
    [label(metric)]: shown(score),
    "95% interval": interval.map(shown).join(" to "),
    Coverage: percent(coverage),
  };
  const { baselines, ...rest } = detail;
  const hasScore = covered >= (metric === "spearman" ? LEAST_PAIRS : 1);
  const advice = covered ? `a correlation needs ${LEAST_PAIRS} pairs or more` : "try a test in its language";
  const known = `The model knows the words of ${count(covered)} of the ${count(total)} cases (${kind}).`;
  return h(
    "div.stack.evaluation",
    { role: "status" },
    h("h3", title),
    hasScore && figures(scores),
    hasScore && baselines && besideBaselines(score, baselines),
    h(hasScore ? "p.muted" : "p.notice", known, !hasScore && ` So there is no score: ${advice}.`),
    missing.length > 0 && h("p.muted", `Unknown words: ${missing.join(", ")}`),
    hasScore && folded("Detail", facts(rest)),
  );
}
