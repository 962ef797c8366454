// Names for new models: one that is free, and a question before one is taken from another model.

import { listAll } from "../lib/api.js";
import { confirmed } from "./parts.js";

/** The aliases that exist, and those that unfinished jobs will set. */
export async function takenNames() {
  const jobs = await listAll("/jobs", { unfinished: true }); // first, as one may end and set its alias
  return new Set([...jobs.map(({ alias }) => alias), ...(await listAll("/alias-names"))]);
}

/** Like the file's name, in the letters that an alias may have. */
export function freeName(fileName, taken) {
  const plain = fileName.split(".")[0].normalize("NFKD").replace(/\p{M}/gu, "");
  const parts = plain.match(/[\p{L}\p{N}]+/gu)?.filter((part) => /^[a-z0-9]+$/i.test(part));
  const stem = parts?.join("-").slice(0, 40) || "mine";
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}

export const mayTake = async (name) =>
  !name ||
  !(await takenNames()).has(name) ||
  confirmed(
    `The name ${name} is in use`,
    "Programs that ask for it will get this model instead. The other model stays, and you can roll back to it.",
    { yes: "Move the name", no: "Choose another" },
  );
