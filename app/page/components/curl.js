// Shows requests as curl commands that can be pasted into a shell.

import { ROOT, address, apiKey, given } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";

const isPlain = (text) => /^[\w@%+=:,./-]+$/.test(text);
const quote = (text) => (isPlain(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function command(request) {
  const { method = "GET", path, query, json, file, form, flags = [] } = request;
  // Words stay readable when curl encodes them, but it can do so only for a request with no body.
  const spelt = method === "GET" && given(query).some(([, value]) => !isPlain(String(value)));
  const words = [...flags];
  if (method !== "GET" && (method !== "POST" || !(json || file || form))) words.push("-X", method);
  if (json) words.push("--json", JSON.stringify(json));
  if (file) words.push("--data-binary", `@${file.name}`);
  for (const [name, value] of given(form)) {
    if (value instanceof File) words.push("-F", `${name}=@${JSON.stringify(value.name)}`);
    else words.push("--form-string", `${name}=${value}`);
  }
  if (spelt) words.push("-G", ...given(query).flatMap((pair) => ["--data-urlencode", pair.join("=")]));
  words.push(ROOT + (spelt ? path : address(request)));
  const key = apiKey() ? ['-H "Authorization: Bearer $WORDWELL_API_KEY"'] : [];
  return ["curl", ...key, ...words.map(quote)].join(" ");
}

export const commands = (...requests) =>
  h(
    "div.commands",
    { role: "group", "aria-label": "The same with curl" },
    requests.filter(Boolean).map(line),
  );

/** A command that follows what is typed into `form`. */
export function liveCommand(form, request) {
  const place = h("div", commands(request()));
  form.addEventListener("input", () => fill(place, commands(request())));
  return place;
}

function line(request) {
  const text = command(request);
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  };
  return h(
    "div.command",
    h("code", text),
    isSecureContext && h("button.quiet", { type: "button", "aria-live": "polite", onclick: copy }, "Copy"),
  );
}
