// One model: how it was made, and what can be done with it.

import { aliasCard } from "../components/aliases.js";
import { call, modelPath } from "../lib/api.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { evaluationCard } from "../components/evaluation.js";
import { exportCard } from "../components/exporting.js";
import { facts } from "../components/facts.js";
import { date } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { lossCard } from "../components/loss.js";
import { card, confirmed, folded, heading } from "../components/parts.js";
import { sizeOf, titleOf, withSource } from "../components/picker.js";
import { comparisonCard, heldOutCard } from "../components/quality.js";
import { action, warningNotices } from "../components/states.js";

export async function modelView({ model: ref = "default" }) {
  const request = { path: modelPath(ref) };
  const model = await withSource(await call(request));
  const path = modelPath(model.id);
  const outcome = h("div.outcome");
  const remove = action(outcome, async () => {
    const { aliases } = await call({ path });
    if (aliases.length) {
      const names = `the alias ${aliases.join(" and the alias ")}`;
      throw new Error(
        `This model cannot be deleted while it has ${names}. Remove or move that first, below.`,
      );
    }
    const title = titleOf({ ...model, aliases });
    if (!(await confirmed(`Delete ${title}?`, "Its vectors are lost, unless you have exported them.")))
      return;
    await call({ method: "DELETE", path });
    await go("models");
  });
  const details = (title, values) => Object.keys(values).length > 0 && folded(title, facts(values));
  const summary = card(
    null,
    sizeOf(model),
    details("Options that were used", model.options),
    details("Report", model.report),
    commands(request),
  );
  const visit = (view) => ({ href: link(view, { model: model.id }) });
  return [
    heading(
      titleOf(model),
      [model.id, model.aliases.length > 0 && ` · ${model.source} · ${date(model.created_at)}`],
      h("button.danger", { onclick: remove }, "Delete model"),
      model.report.held_out && h("a.button", visit("recommend"), "Try a basket"),
      h("a.button.primary", visit("explore"), "Explore"),
    ),
    outcome,
    warningNotices(model),
    heldOutCard(model.report),
    h(
      "div.columns",
      h("div.pile", summary, await aliasCard(model)),
      h("div.pile", model.loss.length > 0 && lossCard(model), await exportCard(model.id)),
    ),
    comparisonCard(model),
    await evaluationCard(model),
  ];
}
