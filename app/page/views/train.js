// The first step: upload a corpus, or pick one that is already here.

import { call, listAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { uploadForm } from "../components/dropzone.js";
import { fields } from "../components/fields.js";
import { bytes, date, label } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { card, folded, heading, steps, table } from "../components/parts.js";
import { findModel } from "../components/picker.js";
import { optionsOf } from "../lib/schema.js";

const RECENT_JOBS = 8;

export async function trainView(_, signal) {
  const [{ name, ...reading }, corpora, models, jobs] = await Promise.all([
    optionsOf("post", "/corpora"),
    listAll("/corpora"),
    listAll("/models"),
    call({ path: "/jobs", query: { limit: RECENT_JOBS } }),
  ]);
  const options = folded("Reading options", fields(reading));
  const request = (file, values) => ({
    method: "POST",
    path: "/corpora",
    query: { name: file.name, ...values },
    file,
  });
  async function use(send, file, values) {
    const { id } = await send(request(file, values)).catch((error) => {
      options.open = true; // the way out is often one of them
      throw error;
    });
    if (!signal.aborted) go("corpus", { id });
  }
  return [
    steps(0),
    heading(
      "Learn what your words mean",
      "Give wordwell some text in any language. It learns which words are used alike, with no labels or dictionary.",
      findModel(models, "demo") &&
        h("a.button", { href: link("explore", { model: "demo" }) }, "Explore the demo"),
      h("a.button", { href: link("import") }, "Import vectors"),
    ),
    uploadForm({
      title: "Drop a file here, or choose one",
      hint: "Text, a table with a text column, or lists of items; compressed is fine. More text gives better results.",
      example: "corpus.txt",
      options,
      request,
      use,
    }),
    h(
      "div.columns",
      corpora.length > 0 && card("Your files", table(null, corpora.map(corpusRow))),
      jobs.results.length > 0 &&
        card(
          "Recent jobs",
          table(
            null,
            jobs.results.map((job) => jobRow(job, corpora)),
          ),
        ),
    ),
  ];
}

const corpusRow = ({ id, name, bytes: size, created_at }) => [
  h("a", { href: link("corpus", { id }) }, name || id),
  bytes(size),
  date(created_at),
];

function jobRow({ id, kind, alias, corpus, status, created_at }, corpora) {
  const subject = alias ?? corpora.find((each) => each.id === corpus[0])?.name ?? "";
  return [
    h("a", { href: link("job", { id }) }, `${label(kind)} ${subject}`),
    h(`span.badge.${status}`, status),
    date(created_at),
  ];
}
