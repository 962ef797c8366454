// The URL of each view: #/VIEW?PARAMETERS.

import { address } from "./api.js";

export const link = (view, query) => address({ path: `#/${view}`, query });

export function here() {
  const [, view, search] = location.hash.match(/^#?\/?([^?]*)(.*)$/);
  return { view, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

export function go(view, parameters) {
  if (location.hash === link(view, parameters)) refresh();
  else location.hash = link(view, parameters);
}

export const refresh = () => dispatchEvent(new HashChangeEvent("hashchange"));
