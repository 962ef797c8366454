// The URL of each view: #/VIEW?PARAMETERS.

import { address } from "./api.js";

export const link = (view, query) => address({ path: `#/${view}`, query });

export function here() {
  const [, view, search] = location.hash.match(/^#?\/?([^?]*)(.*)$/);
  const query = new URLSearchParams(search);
  return { view, parameters: Object.fromEntries(query), all: (name) => query.getAll(name) };
}

/** Resolves once the view is shown, so that the control that led there stays busy until it is gone. */
export function go(view, parameters) {
  if (location.hash !== link(view, parameters)) history.pushState(null, "", link(view, parameters));
  return refresh();
}

export function refresh() {
  dispatchEvent(new HashChangeEvent("hashchange"));
  return new Promise((resolve) => addEventListener("viewshown", () => resolve(), { once: true }));
}
