// The first step: upload a corpus, or pick one that is already here.

import { listAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { uploadForm } from "../components/dropzone.js";
import { fields } from "../components/fields.js";
import { bytes, date } from "../lib/format.js";
import { jobsCard } from "../components/jobs.js";
import { go, link } from "../lib/links.js";
import { card, folded, heading, steps, table } from "../components/parts.js";
import { optionsOf } from "../lib/schema.js";

export async function trainView(_, signal) {
  const [{ name, ...reading }, corpora, names] = await Promise.all([
    optionsOf("post", "/corpora"),
    listAll("/corpora"),
    listAll("/alias-names"),
  ]);
  const options = folded("Reading options", fields(reading));
  const request = (file, values) => ({
    method: "POST",
    path: "/corpora",
    query: { name: file.name, ...values },
    file,
  });
  const stored = new Map(); // so that when one file is refused, those before it are not sent again
  async function use(send, files, values, chosen) {
    const unsent = files.filter((file) => !stored.has(file));
    for (const file of unsent) {
      const isLikeRefused = endingOf(file) === endingOf(unsent[0]);
      const { id } = await send(request(file, { ...values, ...(isLikeRefused && chosen) })).catch((error) => {
        options.open ||= error.code !== "ambiguous_field"; // the way out is often one of them
        throw error;
      });
      stored.set(file, id);
    }
    if (!signal.aborted) await go("corpus", { id: files.map((file) => stored.get(file)) });
  }
  return [
    steps(0),
    heading(
      "Learn what your words mean",
      "Give wordwell some text in any language. It learns which words are used alike, with no labels or dictionary.",
      names.includes("demo") &&
        h("a.button", { href: link("explore", { model: "demo" }) }, "Explore the demo"),
      h("a.button", { href: link("import") }, "Import vectors"),
    ),
    uploadForm({
      title: "Drop files here, or choose them",
      hint: "Text, a table of texts or orders, or lists of items; compressed is fine. Several make one corpus.",
      example: "corpus.txt",
      multiple: true,
      options,
      instead: { "Read as events": { format: "events", field: null } },
      request,
      use,
    }),
    h(
      "div.columns",
      corpora.length > 0 && card("Your files", h("div.listing", table(null, corpora.map(corpusRow)))),
      await jobsCard(corpora, signal),
    ),
  ];
}

const endingOf = ({ name }) => name.split(".").at(-1);

const corpusRow = ({ id, name, format, bytes: size, created_at }) => [
  [h("a", { href: link("corpus", { id }) }, name || id), h("small", date(created_at))],
  h("span.badge", format),
  bytes(size),
];
