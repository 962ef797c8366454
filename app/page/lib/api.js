// Calls the API. A request is { method, path, query, json, file, form }; curl.js writes the same as a command.

const KEY = "wordwell.key";

/** Where the API is, with the path prefix of any proxy. */
export const ROOT = new URL(".", location).href.slice(0, -1);

export const apiKey = () => sessionStorage.getItem(KEY) ?? "";
export const keepKey = (key) => sessionStorage.setItem(KEY, key);

const pathIn =
  (collection) =>
  (name, rest = "") =>
    `/${collection}/${encodeURIComponent(name)}${rest}`;
export const [modelPath, corpusPath, jobPath, aliasPath, listPath] = [
  "models",
  "corpora",
  "jobs",
  "aliases",
  "lists",
].map(pathIn);

/** The pairs of `values` that have a value. A list gives a pair for each entry, even an empty one. */
export const given = (values = {}) =>
  Object.entries(values)
    .filter(([, value]) => value != null && value !== "")
    .flatMap(([name, value]) => [value].flat().map((entry) => [name, entry]));

/** For `catch`: an error with this code gives `value` instead. */
export const unless = (code, value) => (error) => (error.code === code ? value : Promise.reject(error));

export function address({ path, query }) {
  const search = String(new URLSearchParams(given(query)));
  return search ? `${path}?${search}` : path;
}

/** The answer's JSON. Throws an Error that has the fields of the API's error object. */
export async function call(request, options) {
  const text = await (await send(request, options)).response.text();
  return text ? JSON.parse(text) : null;
}

/** Every page of a list. */
export async function listAll(path, query) {
  const results = [];
  let cursor = null;
  do {
    const page = await call({ path, query: { ...query, cursor } });
    results.push(...page.results);
    cursor = page.next;
  } while (cursor);
  return results;
}

/** The finished XMLHttpRequest, with a Blob as its response. Unlike fetch, it tells how far an upload is. */
export async function send(request, { onUpload } = {}) {
  const exchange = new XMLHttpRequest();
  exchange.open(request.method ?? "GET", ROOT + address(request));
  exchange.responseType = "blob";
  if (apiKey()) exchange.setRequestHeader("Authorization", `Bearer ${apiKey()}`);
  if (request.json) exchange.setRequestHeader("Content-Type", "application/json");
  if (request.file) exchange.setRequestHeader("Content-Type", "application/octet-stream");
  if (onUpload) exchange.upload.onprogress = onUpload;
  await new Promise((resolve) => {
    exchange.onloadend = resolve;
    exchange.send(bodyOf(request));
  });
  if (exchange.status >= 200 && exchange.status < 300) return exchange;
  throw Object.assign(new Error(), await errorOf(exchange));
}

function bodyOf({ json, file, form }) {
  if (!form) return json ? JSON.stringify(json) : file;
  const body = new FormData();
  for (const [name, value] of given(form)) body.append(name, value);
  return body;
}

async function errorOf({ status, response }) {
  if (response?.type === "application/json") return JSON.parse(await response.text()).error;
  const cause = status ? `A proxy answered with status ${status}.` : "The server did not answer.";
  return { code: "unreachable", message: `${cause} Check that wordwell is running, and try again.` };
}
