// A place to drop or choose files, which are sent at once.

import { call } from "../lib/api.js";
import { liveCommand } from "./curl.js";
import { fill, h, svg } from "../lib/dom.js";
import { valuesOf } from "./fields.js";
import { bytes } from "../lib/format.js";
import { action, askingForColumns } from "./states.js";

const ARROW = "M12 15V4m0 0L8 8m4-4 4 4M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3";

/**
 * `request(file, values)` is shown as a command; `use(send, files, values, chosen)` sends it, and returns
 * what to show. `chosen` holds the columns that were clicked after a refusal. The files are kept, so that they
 * can be sent again with other `options`.
 */
export function uploadForm({ title, hint, example, multiple, options, instead, request, use }) {
  let files = [];
  let optionsAreSpent = false;
  const outcome = h("div.outcome");
  const again = h("button", { hidden: true });
  const form = h("form.stack", dropzone(title, hint, multiple, choose), outcome, options, again);
  options?.addEventListener("input", () => (optionsAreSpent = false));

  function choose(chosen) {
    if (form.ariaBusy || outcome.querySelector("progress") || !chosen.length) return;
    if (chosen.length > 1 && !multiple) {
      return fill(outcome, h("p.notice.error", { role: "alert" }, "Drop one file at a time here."));
    }
    if (optionsAreSpent) form.reset(); // they were set for the file before
    files = chosen;
    fill(again, `Send ${files.length > 1 ? "the files" : files[0].name} again`).hidden = false;
    form.dispatchEvent(new Event("input"));
    form.requestSubmit();
  }

  function send(what) {
    const { name } = what.file;
    function onUpload({ loaded, total }) {
      const sending = `Sending ${name}: ${bytes(loaded)} of ${bytes(total)}`;
      const bar = h("progress", {
        "aria-label": "Upload",
        max: total,
        value: loaded < total ? loaded : null,
      });
      fill(outcome, bar, h("p.muted", loaded < total ? sending : `Reading ${name}…`));
    }
    return call(what, { onUpload });
  }

  form.onsubmit = action(outcome, async () => {
    optionsAreSpent = true;
    const attempt = (chosen) => use(send, files, valuesOf(form), chosen);
    return files.length > 0 && askingForColumns(outcome, attempt, instead);
  });
  return h(
    "div.stack",
    form,
    liveCommand(form, () => request(files[0] ?? { name: example }, valuesOf(form))),
  );
}

function dropzone(title, hint, multiple, choose) {
  const input = h("input.unseen", { type: "file", multiple });
  input.onchange = () => {
    choose([...input.files]);
    input.value = ""; // or choosing the same file again would fire no event
  };
  const icon = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ARROW }));
  const zone = h("label.dropzone", input, icon, h("strong", title), h("span", hint));
  zone.ondragover =
    zone.ondragleave =
    zone.ondrop =
      (event) => {
        event.preventDefault();
        zone.classList.toggle("over", event.type === "dragover");
        if (event.type === "drop") choose([...event.dataTransfer.files]);
      };
  return zone;
}
