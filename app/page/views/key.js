// Asks for the API key, which is kept until the tab is closed.

import { apiKey, keepKey } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { labelled } from "../components/fields.js";
import { go, here, refresh } from "../lib/links.js";
import { errorNotice } from "../components/states.js";

/** `refusal` is the error that led here, if one did. */
export function keyForm(refusal) {
  const input = h("input", {
    id: "key",
    type: "password",
    required: true,
    pattern: "[ -~]+",
    autofocus: true,
  });
  function use(key) {
    keepKey(key);
    if (here().view === "key") go("");
    else refresh();
  }
  const onsubmit = (event) => {
    event.preventDefault();
    use(input.value.trim());
  };
  return h(
    "form.card.narrow",
    { onsubmit },
    h("h1", "Enter your key"),
    refusal && apiKey() && errorNotice(refusal),
    labelled(
      "API key",
      input,
      "The server's `WORDWELL_API_KEY`, or its read key. It is kept until you close this tab.",
    ),
    h(
      "p.actions",
      h("button.primary", "Continue"),
      apiKey() && h("button", { type: "button", onclick: () => use("") }, "Forget my key"),
    ),
  );
}
