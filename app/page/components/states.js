// What stands in for a result: waiting, an error, or nothing yet.

import { fill, h } from "../lib/dom.js";

/** `linkTo` gives the URL at which to try a suggested word. */
export function errorNotice(error, linkTo) {
  const suggestions = (linkTo && error.suggestions) || [];
  return h(
    "div.notice.error",
    { role: "alert" },
    h("p", prose(error.message)),
    suggestions.length > 0 &&
      h(
        "p.chips",
        suggestions.map((word) => h("a.chip", { href: linkTo(word) }, word)),
      ),
  );
}

/** The API's messages and help put names in backticks. */
export const prose = (text = "") =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

export const empty = (title, advice, ...actions) =>
  h("div.empty", h("h2", title), h("p", advice), actions.length > 0 && h("p.actions", actions));

/** A place that waits, and then shows what `make` gives, or its error. */
export function pending(waiting, make, explain = errorNotice) {
  const place = h("div.pending", h("p.waiting", { role: "status" }, waiting));
  make()
    .catch(explain)
    .then((content) => fill(place, content));
  return place;
}

/** An event handler that runs one `act` at a time, and shows its outcome or error in `place`. */
export function action(place, act) {
  return async (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    fill(place);
    fill(place, await act(event).catch(errorNotice));
    control.ariaBusy = null;
  };
}
