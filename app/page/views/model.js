// One model: how it was made, and what can be done with it.

import { call, modelPath } from "../lib/api.js";
import { commands, liveCommand } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { evaluationCard } from "../components/evaluation.js";
import { exportCard } from "../components/exporting.js";
import { facts } from "../components/facts.js";
import { labelled } from "../components/fields.js";
import { date } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { lossCard } from "../components/loss.js";
import { card, confirmed, folded, heading } from "../components/parts.js";
import { nameOf, sizeOf } from "../components/picker.js";
import { action } from "../components/states.js";

export async function modelView({ model: ref = "default" }) {
  const request = { path: modelPath(ref) };
  const model = await call(request);
  const name = nameOf(model);
  const outcome = h("div.outcome");
  const remove = action(outcome, async () => {
    if (!(await confirmed(`Delete ${name}?`, "Its vectors are lost, unless you have exported them."))) return;
    await call({ method: "DELETE", path: modelPath(model.id) });
    go("models");
  });
  return [
    heading(
      name,
      `${model.id} · ${date(model.created_at)}`,
      h("button.danger", { onclick: remove }, "Delete model"),
      h("a.button.primary", { href: link("explore", { model: name }) }, "Explore"),
    ),
    outcome,
    h(
      "div.columns",
      card(null, sizeOf(model), facts(model.options), commands(request)),
      model.loss.length > 0 && lossCard(model),
    ),
    h("div.columns", aliasCard(model), await exportCard(model.id)),
    await evaluationCard(model),
    Object.keys(model.report).length > 0 && card(null, folded("Report", facts(model.report))),
  ];
}

function aliasCard({ id, aliases }) {
  const outcome = h("div.outcome");
  const pathOf = (alias) => `/aliases/${encodeURIComponent(alias)}`;
  const change = (request, check) =>
    action(outcome, async () => {
      await check?.();
      await call(request());
      go("model", { model: id }); // the URL may have named it by an alias that is now gone
    });
  const chip = (alias) => {
    const stillHere = async () => {
      const { model } = await call({ path: pathOf(alias) });
      if (model !== id) throw new Error(`${alias} now points at ${model}, so it was kept. Reload this page.`);
    };
    const onclick = change(() => ({ method: "DELETE", path: pathOf(alias) }), stillHere);
    return h(
      "span.chip",
      alias,
      h("button.quiet", { "aria-label": `Remove the alias ${alias}`, onclick }, "×"),
    );
  };
  const input = h("input", { id: "alias", required: true, placeholder: "live", autocomplete: "off" });
  const request = () => ({
    method: "PUT",
    path: pathOf(input.value || input.placeholder),
    json: { model: id },
  });
  const form = h(
    "form.inline",
    { onsubmit: change(request) },
    labelled("New alias", input),
    h("button", "Point it here"),
  );
  return card(
    "Aliases",
    h("small", "Programs ask for a model by alias. One that is in use moves here at once."),
    aliases.length > 0 && h("p.chips", aliases.map(chip)),
    form,
    outcome,
    liveCommand(form, request),
  );
}
