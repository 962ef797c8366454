// A place to drop or choose a file, which is sent at once.

import { call } from "../lib/api.js";
import { liveCommand } from "./curl.js";
import { fill, h, svg } from "../lib/dom.js";
import { valuesOf } from "./fields.js";
import { bytes } from "../lib/format.js";
import { action } from "./states.js";

const ARROW = "M12 15V4m0 0L8 8m4-4 4 4M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3";

/**
 * `request(file, values)` is shown as a command; `use(send, file, values)` sends it, and returns what to show.
 * The file is kept, so that it can be sent again with other `options`.
 */
export function uploadForm({ title, hint, example, options, request, use }) {
  let file;
  const outcome = h("div.outcome");
  const again = h("button", { hidden: true });
  const form = h("form.stack", dropzone(title, hint, choose), outcome, options, again);

  function choose(chosen) {
    if (form.ariaBusy) return;
    file = chosen;
    fill(again, `Send ${file.name} again`).hidden = false;
    form.dispatchEvent(new Event("input"));
    form.requestSubmit();
  }

  function onUpload({ loaded, total }) {
    const sending = `Sending ${file.name}: ${bytes(loaded)} of ${bytes(total)}`;
    const bar = h("progress", { "aria-label": "Upload", max: total, value: loaded < total ? loaded : null });
    fill(outcome, bar, h("p.muted", loaded < total ? sending : `Reading ${file.name}…`));
  }

  const send = (what) => call(what, { onUpload });
  form.onsubmit = action(outcome, async () => file && use(send, file, valuesOf(form)));
  return h(
    "div.stack",
    form,
    liveCommand(form, () => request(file ?? { name: example }, valuesOf(form))),
  );
}

function dropzone(title, hint, choose) {
  const input = h("input.unseen", { type: "file" });
  input.onchange = () => {
    if (input.files[0]) choose(input.files[0]);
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
        if (event.type === "drop" && event.dataTransfer.files[0]) choose(event.dataTransfer.files[0]);
      };
  return zone;
}
