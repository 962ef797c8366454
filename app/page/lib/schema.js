// Reads the options of a route from the OpenAPI document, which is the page's only list of them.

import { call } from "./api.js";

let openApi;

/** { name: JSON schema } for the route's query parameters and the fields of its JSON body. */
export async function optionsOf(method, path) {
  openApi ??= await call({ path: "/openapi.json" });
  const { parameters = [], requestBody } = openApi.paths[path][method];
  const inQuery = parameters.filter((each) => each.in === "query").map(({ name, schema }) => [name, schema]);
  const inBody = Object.entries(
    plain(requestBody?.content["application/json"]?.schema ?? {}).properties ?? {},
  );
  return Object.fromEntries([...inQuery, ...inBody].map(([name, schema]) => [name, plain(schema)]));
}

/** With a reference followed, and "X or null" as X. */
function plain(schema) {
  if (schema.$ref) return openApi.components.schemas[schema.$ref.split("/").pop()];
  return schema.anyOf ? { ...plain(schema.anyOf[0]), ...schema } : schema;
}
