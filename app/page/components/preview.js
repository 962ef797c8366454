// How one uploaded file was read, and the ways to have it read otherwise.

import { call, corpusPath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { facts } from "./facts.js";
import { fields, valuesOf } from "./fields.js";
import { bytes } from "../lib/format.js";
import { figures, folded } from "./parts.js";
import { optionsOf } from "../lib/schema.js";
import { action, askingForColumns, warningNotices } from "./states.js";
import { firstSentence } from "../lib/wording.js";

const TOKENS = 32; // of a sentence, so that the Train button stays in sight
const ROLES = {
  group: "What belongs together, such as an order.",
  item: "What was bought or seen.",
  time: "When.",
  user: "Who.",
};
const OPTIONAL_ROLES = ["time", "user"];

export const holdsItems = ({ format }) => format === "sequences" || format === "events";

/** `use(corpus)` is given the new corpus when the file has been read otherwise. */
export async function preview(corpus, shownSentences, use) {
  const { format, field, encoding, compression, separator, columns, sentences, skipped, hint } = corpus;
  const outcome = h("div.outcome");
  const reread = (options) =>
    action(outcome, () =>
      askingForColumns(outcome, async (chosen) => {
        const query = { name: corpus.name, ...options(), ...chosen };
        return use(await call({ method: "POST", path: corpusPath(corpus.id, "/reread"), query }));
      }),
    );
  const readAs = (title, format) =>
    h("button", { onclick: reread(() => ({ format, encoding: corpus.options.encoding })) }, title);
  const optionsForm = (schemas, initial, title, fixed) => {
    const form = h("form.stack", fields(schemas, initial), h("button", title));
    form.onsubmit = reread(() => ({ ...fixed, ...valuesOf(form) }));
    return form;
  };
  const { name, ...reading } = await optionsOf("post", "/corpora");
  const roles = Object.keys(ROLES).map((role) => [role, columnChoice(role, reading[role], corpus)]);
  const sentence = (tokens) =>
    h(
      "li",
      tokens.slice(0, TOKENS).map((token) => h("bdi", token)),
      tokens.length > TOKENS && "…",
    );
  return [
    figures({
      Size: bytes(corpus.bytes),
      Format: format,
      Field: field,
      Separator: separator,
      Encoding: encoding,
      Compression: compression,
    }),
    format === "items" && facts(columns),
    skipped.length > 0 && h("p", `Left out, as they hold no text: ${skipped.join(", ")}.`),
    hint && h("p.notice", holdsItems(corpus) ? hint : firstSentence(hint)),
    warningNotices(corpus),
    h("ol.sentences", { "aria-label": "First sentences" }, sentences.slice(0, shownSentences).map(sentence)),
    h(
      "p.actions",
      h("small", `Each box is one ${holdsItems(corpus) ? "item" : "word"}. Not right?`),
      !holdsItems(corpus) && readAs("Read as items", "sequences"),
      field && readAs("Read as events", "events"),
      holdsItems(corpus) && readAs("Read as text", "text"),
    ),
    format === "events" &&
      optionsForm(Object.fromEntries(roles), { ...corpus.options, ...columns }, "Use these columns", {
        format,
        encoding: corpus.options.encoding,
      }),
    folded("Reading options", optionsForm(reading, corpus.options, "Read again")),
    outcome,
  ];
}

function columnChoice(role, schema, { headings = [], columns }) {
  const choices = [...new Set([...headings, ...Object.values(columns)])];
  return { ...schema, enum: choices, mayBeNone: OPTIONAL_ROLES.includes(role), description: ROLES[role] };
}
