// How the files of a corpus were read, and the form that trains on them.

import { call, corpusPath, jobPath, listAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { uploadForm } from "../components/dropzone.js";
import { go, here, link } from "../lib/links.js";
import { card, confirmed, folded, heading, steps } from "../components/parts.js";
import { holdsItems, preview } from "../components/preview.js";
import { action } from "../components/states.js";
import { trainingCard } from "../components/training.js";

const SENTENCES = 5; // of all the previews together, so that the Train button stays in sight

const nameOf = ({ name, id }) => name || id;

export async function corpusView({ items, job }, signal) {
  const ids = here().all("id");
  const read = (id) => call({ path: corpusPath(id) });
  const [corpora, catalogue, earlier] = await Promise.all([
    Promise.all((ids.length ? ids : ["none"]).map(read)),
    items && read(items),
    job && call({ path: jobPath(job) }),
  ]);
  const isOne = corpora.length === 1;
  const title = isOne ? nameOf(corpora[0]) : `${corpora.length} files`;
  const change = (changes) => (signal.aborted ? null : go("corpus", { id: ids, items, job, ...changes }));
  const outcome = h("div.outcome");
  const remove = action(outcome, async () => {
    if (!(await confirmed(`Delete ${title}?`, "Models that were trained earlier stay."))) return;
    for (const id of ids) await call({ method: "DELETE", path: corpusPath(id) });
    await go("train");
  });
  const previewCard = async (corpus, at) =>
    card(
      isOne ? "How it was read" : nameOf(corpus),
      await preview(corpus, Math.ceil(SENTENCES / ids.length), ({ id }) => change({ id: ids.with(at, id) })),
    );
  const isCatalogue = corpora[0].format === "items";
  return [
    steps(1),
    heading(
      title,
      isCatalogue
        ? "This is a catalogue. To use it, open a file of events or item sequences, and choose it there."
        : `Check that the ${holdsItems(corpora[0]) ? "items" : "words"} came out right, then train.`,
      h("button.danger", { onclick: remove }, isOne ? "Delete file" : "Delete files"),
    ),
    outcome,
    await Promise.all(corpora.map(previewCard)),
    (catalogue || holdsItems(corpora[0])) && (await catalogueCard(catalogue, change)),
    !isCatalogue && (await trainingCard(corpora, catalogue, earlier)),
  ];
}

async function catalogueCard(catalogue, change) {
  if (catalogue) {
    return card(
      "Catalogue",
      h(
        "p.actions",
        h("a", { href: link("corpus", { id: catalogue.id }) }, nameOf(catalogue)),
        h("button", { onclick: () => change({ items: null }) }, "Train without it"),
      ),
    );
  }
  const stored = (await listAll("/corpora")).filter(({ format }) => format === "items");
  const choice = (each) => h("button", { onclick: () => change({ items: each.id }) }, `Use ${nameOf(each)}`);
  const request = (file, values) => ({
    method: "POST",
    path: "/corpora",
    query: { name: file.name, ...values, format: "items" },
    file,
  });
  const upload = uploadForm({
    title: "Drop a catalogue here, or choose one",
    hint: "A table with one item a row: its key, its title, its category and so on.",
    example: "products.csv",
    request,
    use: async (send, [file], _, chosen) => change({ items: (await send(request(file, chosen))).id }),
  });
  return card(
    null,
    folded(
      "Add a catalogue, to see titles",
      h("div.stack", stored.length > 0 && h("p.actions", stored.map(choice)), upload),
    ),
  );
}
