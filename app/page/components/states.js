// What stands in for a result: waiting, an error, or nothing yet.

import { fill, h } from "../lib/dom.js";
import { inPageWords } from "../lib/wording.js";

const EVENTS = { format: "events" };

/** `linkTo` gives the URL at which to try a suggested word. */
export function errorNotice(error, linkTo) {
  const suggestions = (linkTo && error.suggestions) || [];
  return h(
    "div.notice.error",
    { role: "alert" },
    h("p", prose(inPageWords(error))),
    suggestions.length > 0 &&
      h(
        "p.chips",
        suggestions.map((word) => h("a.chip", { href: linkTo(word) }, word)),
      ),
  );
}

export const warningNotices = ({ warnings }) =>
  warnings.map(({ message }) => h("p.notice.warning", { role: "status" }, prose(message)));

/**
 * What `attempt(chosen)` gives. If it needs to know a column: a button for each, which tries again in `place`.
 * `instead` is { title: options }, for ways to read a table that need no column of text.
 */
export const askingForColumns = (place, attempt, instead = {}, chosen = {}) =>
  attempt(chosen).catch((error) => {
    if (error.code !== "ambiguous_field") throw error;
    const isText = error.param === "field";
    const choice = ([title, options]) => {
      const again = () => askingForColumns(place, attempt, instead, { ...chosen, ...options });
      return h("button", { type: "button", onclick: action(place, again) }, title);
    };
    const columns = error.suggestions.map((name) => [name, { [error.param]: name, ...(!isText && EVENTS) }]);
    const others = isText ? Object.entries(instead) : [];
    const notice = errorNotice(error);
    notice.append(h("p.chips", columns.map(choice), others.length > 0 && ["or", others.map(choice)]));
    return notice;
  });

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
