// The synonyms that a model proposes, to be rejected one by one. Rejected pairs stay out of every later export.

import { call, listPath, modelPath, send, unless } from "../lib/api.js";
import { rowsOf } from "../lib/csv.js";
import { commands } from "../components/curl.js";
import { fill, h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { count } from "../lib/format.js";
import { link } from "../lib/links.js";
import { card, heading, table } from "../components/parts.js";
import { errorNotice, pending } from "../components/states.js";

const REJECTED = listPath("rejected-synonyms");
const PAGE = 100;

const rejectedKeys = async () =>
  (await call({ path: REJECTED }).catch(unless("list_not_found", { keys: [] }))).keys;
const keysOf = ({ word, synonym }) => [`${word}\t${synonym}`, `${synonym}\t${word}`];

export async function synonymsView({ model = "default", strict }) {
  const query = { format: "synonyms-review", strict };
  const request = { path: modelPath(model, "/export"), query, flags: ["-OJ"] };
  const load = async () => review(rowsOf(await (await send(request)).response.text()));
  return [
    heading(
      "Review synonyms",
      "Reject the pairs that do not mean the same. They stay out of every later export, of any model.",
      strict
        ? h("a.button", { href: link("synonyms", { model }) }, "Show the usual pairs")
        : h("a.button", { href: link("synonyms", { model, strict: false }) }, "Show all close pairs"),
      h("a.button", { href: link("model", { model }) }, "Back to the export"),
    ),
    card(null, pending("Finding synonyms…", load)),
    commands(request),
  ];
}

function review(pairs) {
  if (!pairs.length)
    return h(
      "p.muted",
      "No pair is sure enough. Show all close pairs, or train on more text or with a teacher.",
    );
  const [list, outcome] = [h("div.stack.review"), h("div.outcome")];
  const search = h("input", { type: "search", dir: "auto", oninput: show });
  let limit = PAGE;
  let saving = Promise.resolve(); // the list is replaced whole, so changes go one after another

  function row(pair) {
    const { word, synonym, kind, score, reject } = pair;
    const box = h("input", {
      type: "checkbox",
      checked: Boolean(reject),
      "aria-label": `Reject ${word}, ${synonym}`,
    });
    const saved = (isRejected) => {
      pair.reject = isRejected;
      fill(outcome);
    };
    const failed = (error) => {
      box.checked = Boolean(pair.reject);
      fill(outcome, errorNotice(error)).scrollIntoView({ block: "nearest" });
    };
    box.onchange = () => {
      const { checked } = box;
      saving = saving.then(() => save(pair, checked)).then(() => saved(checked), failed);
    };
    return [box, h("bdi", word), h("bdi", synonym), kind, Number(score).toFixed(2)];
  }

  function show() {
    const wanted = search.value.toLowerCase();
    const found = pairs.filter((pair) => keysOf(pair)[0].toLowerCase().includes(wanted));
    fill(
      list,
      table(["Reject", "Word", "Synonym", "Kind", "Score"], found.slice(0, limit).map(row)),
      found.length > limit && h("button", { onclick: showMore }, `Show more of the ${count(found.length)}`),
    );
  }

  function showMore() {
    limit += PAGE;
    show();
  }

  show();
  return h("div.stack", h("div.inline", labelled("Find a word", search)), outcome, list);
}

async function save(pair, isRejected) {
  const others = (await rejectedKeys()).filter((key) => !keysOf(pair).includes(key));
  await call({
    method: "PUT",
    path: REJECTED,
    json: { keys: isRejected ? [...others, keysOf(pair)[0]] : others },
  });
}
