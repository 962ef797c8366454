// Follows a job: its stage, progress and loss, and then its outcome.

import { call, jobPath } from "../lib/api.js";
import { commands } from "../components/curl.js";
import { fill, h, set } from "../lib/dom.js";
import { bytes, compact, date, duration, label, percent } from "../lib/format.js";
import { link } from "../lib/links.js";
import { lossCard } from "../components/loss.js";
import { card, figures, heading, steps } from "../components/parts.js";
import { comparisonCard } from "../components/quality.js";
import { action, errorNotice, warningNotices } from "../components/states.js";

const POLL_SECONDS = 0.4; // asked for with `wait`, because an EventSource could not send the key
const RETRY_MILLISECONDS = 2000;
const STAGES = {
  queued: "Waiting for a worker",
  fetch: "Fetching the file",
  read: "Reading the file",
  phrases: "Finding phrases",
  count: "Counting words",
  prepare: "Getting ready",
  choose: "Choosing the options",
  train: "Learning",
  download: "Downloading the teacher",
  teacher: "Asking the teacher",
  fit: "Learning from the teacher",
  tune: "Trying options",
  catalogue: "Learning from the catalogue",
  save: "Saving the model",
  compare: "Comparing with the present model",
  publish: "Publishing the model",
};
const ENDINGS = {
  succeeded: "Your model is ready",
  failed: "The job failed",
  canceled: "The job was canceled",
};

export async function jobView({ id }, signal) {
  const path = jobPath(id);
  let job = await call({ path });
  const stage = h("h2", { "aria-live": "polite" });
  const cancel = h("button", "Cancel");
  const bar = h("progress", { "aria-label": "Progress", max: 1 });
  const [numbers, trouble, chart] = [h("div.stack"), h("div.outcome"), h("div.outcome")];
  cancel.onclick = action(trouble, async () => void (await call({ method: "POST", path: `${path}/cancel` })));

  function show() {
    const { progress } = job;
    const expectsLoss = job.kind === "train" && !job.finished_at;
    fill(chart, comparisonCard(job), (expectsLoss || progress.loss.length > 0) && lossCard(progress));
    const title = ENDINGS[job.status] ?? STAGES[progress.stage] ?? label(progress.stage);
    if (stage.textContent !== title) fill(stage, title); // or a screen reader would say it at every poll
    cancel.hidden = bar.hidden = Boolean(job.finished_at);
    if (job.finished_at) return fill(numbers, warningNotices(job), ending(job));
    set(bar, { value: progress.total ? progress.done / progress.total : null });
    const note = h("small", "The job goes on if you leave. It is listed under Train.");
    fill(numbers, warningNotices(job), pace(progress), note);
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
  return h(
    "div.column",
    job.kind !== "import" && steps(2),
    heading(`${label(job.kind)} ${job.alias ?? "a model"}`, `${job.id} · ${date(job.created_at)}`),
    card(null, h("header", stage, cancel), bar, numbers, trouble),
    chart,
    commands({ path: `${path}/events`, flags: ["-N"] }),
  );
}

function pace({ done, total, unit, rate, seconds_left }) {
  const speed = unit === "bytes" ? `${bytes(rate)}/s` : `${compact(rate)} ${unit}/s`;
  return figures({
    Done: total ? percent(Math.min(1, done / total)) : null,
    Speed: rate && unit !== "seconds" ? speed : null,
    "Time left": seconds_left == null ? null : duration(seconds_left),
  });
}

function ending({ id, status, model, error, corpus, items, started_at, finished_at }) {
  if (status !== "succeeded") {
    const retry = corpus.length
      ? link("corpus", { id: corpus, items, job: id })
      : link("import", { job: id });
    return [
      error ? errorNotice(error) : h("p.muted", "No model was made."),
      h("p.actions", h("a.button.primary", { href: retry }, "Change something and try again")),
    ];
  }
  const seconds = (new Date(finished_at) - new Date(started_at)) / 1000;
  return [
    h("progress", { "aria-label": "Progress", max: 1, value: 1 }),
    h(
      "p.muted",
      `It took ${duration(seconds)}. Now look up a word that you know well, and see what lies near it.`,
    ),
    h(
      "p.actions",
      h("a.button.primary", { href: link("explore", { model }) }, "Explore the model"),
      h("a.button", { href: link("model", { model }) }, "Details and export"),
    ),
  ];
}
