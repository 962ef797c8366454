// Follows a job: its stage, progress and loss, and then its outcome.

import { call } from "./api.js";
import { commands } from "./curl.js";
import { fill, h, set } from "./dom.js";
import { bytes, compact, date, duration, label, percent } from "./format.js";
import { link } from "./links.js";
import { lossCard } from "./loss.js";
import { card, figures, heading, steps } from "./parts.js";
import { action, errorNotice } from "./states.js";

const POLL_SECONDS = 0.4; // asked for with `wait`, because an EventSource could not send the key
const RETRY_MILLISECONDS = 2000;
const STAGES = {
  queued: "Waiting for a worker",
  fetch: "Fetching the file",
  read: "Reading the file",
  phrases: "Finding phrases",
  count: "Counting words",
  prepare: "Getting ready",
  train: "Learning",
  tune: "Trying options",
  save: "Saving the model",
  publish: "Publishing the model",
};

export async function jobView({ id }, signal) {
  const path = `/jobs/${encodeURIComponent(id)}`;
  let job = await call({ path });
  const stage = h("h2", { role: "status" });
  const bar = h("progress", { "aria-label": "Progress", max: 1 });
  const [numbers, trouble, chart] = [h("div"), h("div.outcome"), h("div.outcome")];
  const stop = action(trouble, async () => void (await call({ method: "POST", path: `${path}/cancel` })));
  const state = card(null, h("header", stage, h("button", { onclick: stop }, "Cancel")), bar, numbers, trouble);

  function show() {
    const { progress } = job;
    fill(chart, job.kind !== "import" && (progress.loss.length > 0 || !job.finished_at) && lossCard(progress));
    if (job.finished_at) return fill(state, ending(job));
    const title = STAGES[progress.stage] ?? label(progress.stage);
    if (stage.textContent !== title) fill(stage, title);
    set(bar, { value: progress.total ? progress.done / progress.total : null });
    fill(numbers, pace(progress), h("small", "The job goes on if you leave. It is listed under Train."));
  }

  async function follow() {
    while (!job.finished_at && !signal.aborted) {
      try {
        job = await call({ path, query: { wait: POLL_SECONDS } });
        show();
      } catch (error) {
        fill(numbers, errorNotice(error));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      }
    }
  }

  show();
  follow();
  return [
    job.kind !== "import" && steps(2),
    heading(`${label(job.kind)} ${job.alias ?? "a model"}`, `${job.id} · ${date(job.created_at)}`),
    h("div.columns", state, chart),
    commands({ path: `${path}/events`, flags: ["-N"] }),
  ];
}

function pace({ done, total, unit, rate, seconds_left }) {
  const speed = unit === "bytes" ? `${bytes(rate)}/s` : `${compact(rate)} ${unit}/s`;
  return figures({
    Done: total ? percent(Math.min(1, done / total)) : null,
    Speed: rate && unit !== "seconds" ? speed : null,
    "Time left": seconds_left == null ? null : duration(seconds_left),
  });
}

function ending({ status, model, error, corpus, started_at, finished_at }) {
  if (status !== "succeeded") {
    const retry = corpus.length ? link("corpus", { id: corpus[0] }) : link("import");
    return [
      h("h2", { role: "status" }, `The job ${status === "failed" ? "failed" : "was canceled"}`),
      error ? errorNotice(error) : h("p.muted", "No model was made."),
      h("p.actions", h("a.button.primary", { href: retry }, "Change something and try again")),
    ];
  }
  const seconds = (new Date(finished_at) - new Date(started_at)) / 1000;
  return [
    h("h2", { role: "status" }, "Your model is ready"),
    h("progress", { "aria-label": "Progress", max: 1, value: 1 }),
    h("p.muted", `It took ${duration(seconds)}. Now look up a word that you know well, and see what lies near it.`),
    h(
      "p.actions",
      h("a.button.primary", { href: link("explore", { model }) }, "Explore the model"),
      h("a.button", { href: link("model", { model }) }, "Details and export"),
    ),
  ];
}
