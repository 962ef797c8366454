// Reads the CSV files that the server writes.

const CELL = /(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/gy;
const FORMULA_GUARD = /^'(?=\s*(?:"|[-+=@](?![\d.]*$)))/; // keeps a spreadsheet from running the cell

/** An object for each row, keyed by the header. */
export function rowsOf(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(CELL)) {
    rows.at(-1).push((bare ?? quoted.replaceAll('""', '"')).replace(FORMULA_GUARD, ""));
    if (end !== ",") rows.push([]);
  }
  const [header, ...body] = rows.slice(0, -1);
  return body.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
}
