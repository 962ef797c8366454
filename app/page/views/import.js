// Makes a model of a vector file.

import { call, jobPath } from "../lib/api.js";
import { uploadForm } from "../components/dropzone.js";
import { fields } from "../components/fields.js";
import { go } from "../lib/links.js";
import { mayTake } from "../components/naming.js";
import { card, heading } from "../components/parts.js";
import { optionsOf } from "../lib/schema.js";
import { askedOf } from "../components/training.js";

export async function importView({ job }, signal) {
  const initial = job ? askedOf(await call({ path: jobPath(job) })) : {};
  const options = await optionsOf("post", "/jobs/import");
  const request = (file, query) => ({ method: "POST", path: "/jobs/import", query, file });
  async function use(send, [file], query) {
    if (!(await mayTake(query.alias))) return;
    const { id } = await send(request(file, query));
    if (!signal.aborted) await go("job", { id });
  }
  return [
    heading("Import vectors", "Explore, compare and serve vectors that were trained elsewhere."),
    uploadForm({
      title: "Drop a vector file here, or choose one",
      hint: `${options.format.enum.join(", ")}; compressed is fine.`,
      example: "vectors.bin",
      options: card("Set these first, if you need them", fields(options, initial)),
      request,
      use,
    }),
  ];
}
