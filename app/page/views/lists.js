// Stored lists of keys, such as what is in stock.

import { call, listAll, listPath } from "../lib/api.js";
import { commands } from "../components/curl.js";
import { h } from "../lib/dom.js";
import { field, valuesOf } from "../components/fields.js";
import { count, date } from "../lib/format.js";
import { go, link } from "../lib/links.js";
import { card, confirmed, heading, table } from "../components/parts.js";
import { action } from "../components/states.js";

export async function listsView({ name }) {
  const [lists, opened] = await Promise.all([listAll("/lists"), name && call({ path: listPath(name) })]);
  const outcome = h("div.outcome");
  const form = h(
    "form.stack",
    field("name", { type: "string", required: true }, name),
    field("keys", { type: "array", rows: 10 }, opened?.keys),
    h("button.primary", "Save"),
  );
  form.onsubmit = action(outcome, async () => {
    const { name: saved, keys = [] } = valuesOf(form);
    const replaces = saved !== name && lists.some((list) => list.name === saved);
    if (replaces && !(await confirmed(`Replace ${saved}?`, "Its keys are lost.", { yes: "Replace" }))) return;
    await call({ method: "PUT", path: listPath(saved), json: { keys } });
    await go("lists");
  });
  function row({ name, size, updated_at }) {
    const onclick = action(outcome, async () => {
      if (!(await confirmed(`Delete ${name}?`, "Queries that name it will be refused."))) return;
      await call({ method: "DELETE", path: listPath(name) });
      await go("lists");
    });
    return [
      [h("a", { href: link("lists", { name }) }, name), h("small", date(updated_at))],
      `${count(size)} keys`,
      h("button.quiet", { "aria-label": `Delete the list ${name}`, onclick }, "Delete"),
    ];
  }
  return [
    heading("Lists", "A list limits what may be recommended, for example to what is in stock."),
    outcome,
    h(
      "div.columns",
      lists.length > 0 && card("Your lists", h("div.listing", table(null, lists.map(row)))),
      card(name ? `Change ${name}` : "New list", form),
    ),
    commands({ path: name ? listPath(name) : "/lists" }),
  ];
}
