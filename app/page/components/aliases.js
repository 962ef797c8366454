// A model's aliases: adding and removing them, and each one's history and rollback.

import { aliasPath, call } from "../lib/api.js";
import { liveCommand } from "./curl.js";
import { h } from "../lib/dom.js";
import { labelled } from "./fields.js";
import { date } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { mayTake } from "./naming.js";
import { card, confirmed, folded, table } from "./parts.js";
import { action } from "./states.js";

const MOVES_SHOWN = 20;

export async function aliasCard({ id, aliases }) {
  const outcome = h("div.outcome");

  /** The alias may move while this page or its question is open, and is then left alone. */
  async function agreed(alias, ...question) {
    const checkStillHere = async () => {
      const { model } = await call({ path: aliasPath(alias) });
      if (model !== id) throw new Error(`${alias} now points at ${model}, so it was kept. Reload this page.`);
      return true;
    };
    return (await checkStillHere()) && (await confirmed(...question)) && checkStillHere();
  }

  function chip(alias) {
    const askers = alias === "default" ? "Queries that name no model" : "Programs that ask for it";
    const onclick = action(outcome, async () => {
      const consequence = `${askers} will no longer reach this model, and the alias's history is lost.`;
      if (!(await agreed(alias, `Remove the alias ${alias}?`, consequence, { yes: "Remove" }))) return;
      await call({ method: "DELETE", path: aliasPath(alias) });
      await go("model", { model: id });
    });
    return h(
      "span.chip",
      alias,
      h("button.quiet", { "aria-label": `Remove the alias ${alias}`, onclick }, "×"),
    );
  }

  async function history(alias) {
    const { results } = await call({ path: aliasPath(alias, "/history"), query: { limit: MOVES_SHOWN } });
    const onclick = action(outcome, async () => {
      const consequence = "Programs that ask for it will get the model before this one. This model stays.";
      if (!(await agreed(alias, `Roll back ${alias}?`, consequence, { yes: "Roll back" }))) return;
      const { model } = await call({ method: "POST", path: aliasPath(alias, "/rollback") });
      await go("model", { model });
    });
    return (
      results.length > 1 &&
      folded(
        `History of ${alias}`,
        h(
          "div.stack",
          h("div.listing", table(null, results.map(move))),
          h("button", { onclick }, `Roll back ${alias}`),
        ),
      )
    );
  }

  const input = h("input", { id: "alias", required: true, placeholder: "live", autocomplete: "off" });
  const request = () => ({
    method: "PUT",
    path: aliasPath(input.value || input.placeholder),
    json: { model: id },
  });
  const onsubmit = action(outcome, async () => {
    if (!aliases.includes(input.value) && !(await mayTake(input.value))) return;
    await call(request());
    await go("model", { model: id });
  });
  const form = h("form.inline", { onsubmit }, labelled("New alias", input), h("button", "Point it here"));
  return card(
    "Aliases",
    h("small", "Programs ask for a model by alias, so you can change the model without changing them."),
    aliases.length > 0 && h("p.chips", aliases.map(chip)),
    form,
    await Promise.all(aliases.map(history)),
    outcome,
    liveCommand(form, request),
  );
}

function move({ model, since, rolled_back, deleted }, at) {
  const note = deleted ? "deleted" : rolled_back ? "rolled back" : at === 0 && "present";
  return [
    [deleted ? model : h("a", { href: link("model", { model }) }, model), h("small", `From ${date(since)}`)],
    note && h("span.badge", note),
  ];
}
