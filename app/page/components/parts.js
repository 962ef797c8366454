// The frames that views are put together from.

import { h } from "../lib/dom.js";

export const heading = (title, explanation, ...actions) =>
  h("header.heading", h("div", h("h1", title), h("p", explanation)), h("div.actions", actions));

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

export const folded = (title, ...content) => h("details", h("summary", title), content);

/** Headline figures, from { name: value }. */
export const figures = (values) =>
  h(
    "dl.figures",
    Object.entries(values).map(([name, value]) => value != null && h("div", h("dt", name), h("dd", value))),
  );

export const table = (headers, rows) =>
  h(
    "div.scrolls",
    h(
      "table",
      headers &&
        h(
          "thead",
          h(
            "tr",
            headers.map((header) => h("th", { scope: "col" }, header)),
          ),
        ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );

/** Asks before something is lost or replaced. */
export function confirmed(question, consequence, { yes = "Delete", no = "Keep it" } = {}) {
  const buttons = [h("button", { autofocus: true }, no), h("button.danger", { value: "yes" }, yes)];
  const dialog = h(
    "dialog",
    { "aria-label": question },
    h("h2", question),
    h("p", consequence),
    h("form.actions", { method: "dialog" }, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}

/** Where a newcomer is on the way from a file to a model. */
export const steps = (current) =>
  h(
    "ol.steps",
    ["Upload", "Check", "Train", "Explore"].map((name, at) =>
      h("li", { "aria-current": at === current && "step" }, name),
    ),
  );
