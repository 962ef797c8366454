// The list of jobs, kept up to date: every unfinished one, and then the latest.

import { call, jobPath, listAll } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { date, label } from "../lib/format.js";
import { link } from "../lib/links.js";
import { card, confirmed, table } from "./parts.js";
import { action, errorNotice } from "./states.js";

const PAGE = 8;
const MOST = 1000; // that the API gives at once
const REFRESH_MILLISECONDS = 2000;

export async function jobsCard(corpora, signal) {
  let [limit, shown] = [PAGE, null];
  const [list, outcome] = [h("div.listing"), h("div.outcome")];
  const more = h("button", "Show more");
  const whole = card("Jobs", list, outcome, more);
  const then = (act) => action(outcome, async () => void (await act(), await load()));
  more.onclick = then(() => (limit = Math.min(MOST, limit * 4)));

  async function load() {
    const unfinished = await listAll("/jobs", { unfinished: true });
    const { results, next } = await call({ path: "/jobs", query: { limit } });
    const jobs = [...new Map([...unfinished, ...results].map((job) => [job.id, job])).values()];
    whole.hidden = !jobs.length;
    more.hidden = !next || limit === MOST;
    const state = String(jobs.map(({ id, status }) => id + status));
    if (state !== shown) fill(list, table(null, jobs.map(row))); // or each refresh would take the focus away
    shown = state;
  }

  function row({ id, kind, alias, corpus, status, created_at, finished_at }) {
    const title = `${label(kind)} ${alias ?? corpora.find((each) => each.id === corpus[0])?.name ?? ""}`;
    const cancel = () => call({ method: "POST", path: jobPath(id, "/cancel") });
    const remove = async () =>
      (await confirmed(`Delete the job ${title}?`, "If it made a model, that stays.")) &&
      call({ method: "DELETE", path: jobPath(id) });
    const [verb, act] = finished_at ? ["Delete", remove] : ["Cancel", cancel];
    return [
      [h("a", { href: link("job", { id }) }, title), h("small", date(created_at))],
      h(`span.badge.${status}`, status),
      h("button.quiet", { "aria-label": `${verb} the job ${title}`, onclick: then(act) }, verb),
    ];
  }

  function showFailure(error) {
    shown = null;
    fill(list, errorNotice(error));
  }

  async function keepFresh() {
    if (signal.aborted) return;
    if (!document.hidden) await load().catch(showFailure);
    setTimeout(keepFresh, REFRESH_MILLISECONDS);
  }

  await load();
  setTimeout(keepFresh, REFRESH_MILLISECONDS);
  return whole;
}
