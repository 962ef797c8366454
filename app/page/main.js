// Shows the view that the URL names. A view is `async (parameters, signal) => content`.

import { apiKey } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { label } from "./lib/format.js";
import { here, link, refresh } from "./lib/links.js";
import { place } from "./lib/places.js";
import { forgetTyping, keepingTyping } from "./lib/typing.js";
import { listModels } from "./components/picker.js";
import { empty, errorNotice } from "./components/states.js";
import { analogyView } from "./views/analogy.js";
import { compareView } from "./views/compare.js";
import { contextView } from "./views/context.js";
import { corpusView } from "./views/corpus.js";
import { exploreView } from "./views/explore.js";
import { importView } from "./views/import.js";
import { jobView } from "./views/job.js";
import { keyForm } from "./views/key.js";
import { listsView } from "./views/lists.js";
import { modelView } from "./views/model.js";
import { modelsView } from "./views/models.js";
import { recommendView } from "./views/recommend.js";
import { synonymsView } from "./views/synonyms.js";
import { trainView } from "./views/train.js";

const TABS = {
  explore: { explore: exploreView },
  analogy: { analogy: analogyView },
  context: { context: contextView },
  recommend: { recommend: recommendView },
  compare: { compare: compareView },
  models: { models: modelsView, model: modelView, synonyms: synonymsView, lists: listsView },
  train: { train: trainView, corpus: corpusView, job: jobView, import: importView },
};
const ABOUT_A_MODEL = ["explore", "analogy", "context", "recommend", "compare"];
const VIEWS = new Map([...Object.values(TABS).flatMap(Object.entries), ["key", async () => keyForm()]]);

const main = document.querySelector("main");
let showing = new AbortController();
let shown = { place: {} };

async function show() {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  if (!main.ariaBusy) shown.place.scroll = scrollY;
  document.querySelector("dialog")?.close();
  forgetTyping();
  main.ariaBusy = "true";
  const content = await contentHere(signal).catch(failure);
  if (signal.aborted) return;
  const { view, parameters } = here();
  const replace = () => (fill(main, content).ariaBusy = null);
  if (view === shown.view) keepingTyping(replace);
  else replace();
  showTabs(view, parameters.model);
  document.title = `${main.querySelector("h1, h2")?.textContent ?? "Error"} · wordwell`;
  if (!main.contains(document.activeElement)) {
    (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  }
  const staysInPlace = view === "model" && view === shown.view; // as when an alias was changed
  shown = { view, place: place() };
  scrollTo(0, shown.place.scroll ?? (staysInPlace ? scrollY : 0));
  dispatchEvent(new Event("viewshown"));
}

async function contentHere(signal) {
  if (!here().view) {
    const isNewcomer = (await listModels()).every(({ id, aliases }) => id && aliases.includes("demo"));
    signal.throwIfAborted();
    history.replaceState(null, "", link(isNewcomer ? "train" : "explore"));
  }
  const { view, parameters } = here();
  if (VIEWS.has(view)) return VIEWS.get(view)(parameters, signal);
  return empty("There is no such view", "Check the address, or pick a view above.");
}

function failure(error) {
  if (error.code === "unauthorized" || (error.code === "forbidden" && apiKey())) return keyForm(error);
  const ways = [
    h("button", { onclick: refresh }, "Try again"),
    h("a.button", { href: link("models") }, "See all models"),
  ];
  return [errorNotice(error), h("p.actions", ways)];
}

function showTabs(view, model) {
  const tab = ([name, views]) => {
    const href = link(name, ABOUT_A_MODEL.includes(name) ? { model } : {});
    return h("a", { href, "aria-current": view in views && "page" }, label(name));
  };
  fill(document.querySelector("nav"), Object.entries(TABS).map(tab));
  document.getElementById("key-link").hidden = !apiKey();
}

addEventListener("hashchange", show);
// The second half of a double click must not press what has appeared under the pointer since the first.
let clicked;
function ignoreStrayClick(event) {
  const control = event.target.closest("a, button");
  if (event.detail < 2) clicked = control;
  else if (control && control !== clicked) {
    event.preventDefault();
    event.stopPropagation();
  }
}
addEventListener("click", ignoreStrayClick, { capture: true });
// A file dropped beside a dropzone would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
showTabs(here().view);
show();
