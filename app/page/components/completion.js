// A text box that completes words from a model's vocabulary.

import { call, modelPath } from "../lib/api.js";
import { fill, h, set } from "../lib/dom.js";
import { compact } from "../lib/format.js";

const SHOWN = 8;

/** `onPick` is called when a word is taken from the list. */
export function wordBox(model, attributes, onPick) {
  const list = h("ul.completions", { id: `${attributes.id}-list`, role: "listbox", "aria-label": "Words" });
  const input = h("input", {
    role: "combobox",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    ...attributes,
  });
  let words = [];
  let active = -1;
  let asked = 0;

  function show(entries) {
    asked += 1; // an answer that is still on its way is out of date
    words = entries.map(({ word }) => word);
    fill(list, entries.map(option)).hidden = !words.length;
    input.ariaExpanded = String(words.length > 0);
    activate(-1);
  }

  const option = ({ word, count }, at) =>
    h(
      "li",
      { id: `${list.id}-${at}`, role: "option", onclick: () => pick(word) },
      h("bdi", word),
      count != null && h("small", compact(count)),
    );

  function activate(at) {
    active = at;
    [...list.children].forEach((item, index) => (item.ariaSelected = String(index === at)));
    set(input, { "aria-activedescendant": list.children[at]?.id });
  }

  function pick(word) {
    input.value = word;
    show([]);
    onPick?.();
  }

  input.oninput = async () => {
    if (!input.value || input !== document.activeElement) return show([]);
    const turn = ++asked;
    const query = { prefix: input.value, loose: true, limit: SHOWN };
    const request = { path: modelPath(model, "/words"), query };
    const { results } = await call(request).catch(() => ({ results: [] })); // a search will tell the cause
    if (turn === asked) show(results.filter(({ trained }) => trained));
  };

  input.onkeydown = (event) => {
    if (event.isComposing) return; // these keys belong to the input method, as when typing Chinese
    if (event.key === "ArrowDown" && words.length) activate((active + 1) % words.length);
    else if (event.key === "ArrowUp" && words.length) activate((active < 1 ? words.length : active) - 1);
    else if (event.key === "Enter" && active >= 0) pick(words[active]);
    else return void (["Enter", "Escape"].includes(event.key) && show([]));
    event.preventDefault();
  };

  input.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // keeps the focus in the box
  show([]);
  return h("div.word-box", input, list);
}
