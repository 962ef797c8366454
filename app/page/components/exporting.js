// Downloads a model in another tool's format.

import { modelPath, send } from "../lib/api.js";
import { liveCommand } from "./curl.js";
import { h } from "../lib/dom.js";
import { field, fields, valuesOf } from "./fields.js";
import { link } from "../lib/links.js";
import { card, folded } from "./parts.js";
import { optionsOf } from "../lib/schema.js";
import { action } from "./states.js";

export async function exportCard(ref) {
  const { format, ...others } = await optionsOf("get", "/models/{ref}/export");
  const outcome = h("div.outcome", { role: "status" });
  const form = h(
    "form.stack",
    h("div.inline", field("format", format), h("button", "Download")),
    folded("Export options", fields(others)),
    outcome,
  );
  const request = () => ({ path: modelPath(ref, "/export"), query: valuesOf(form), flags: ["-OJ"] });
  form.onsubmit = action(outcome, async () => {
    const answer = await send(request()); // a plain link could not send the key
    const [, name] = answer.getResponseHeader("Content-Disposition").match(/filename="(.*)"/);
    const href = URL.createObjectURL(answer.response);
    h("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
    return h("p.notice", `Downloaded ${name}. `, answer.getResponseHeader("Wordwell-Notes"));
  });
  const review = h("a", { href: link("synonyms", { model: ref }) }, "Review synonyms");
  return card(null, h("header", h("h2", "Export"), review), form, liveCommand(form, request));
}
