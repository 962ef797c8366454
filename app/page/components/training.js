// The form that starts a training or tuning job.

import { call, listAll } from "../lib/api.js";
import { liveCommand } from "./curl.js";
import { h } from "../lib/dom.js";
import { field, fields, labelled, valuesOf } from "./fields.js";
import { go } from "../lib/links.js";
import { freeName, mayTake, takenNames } from "./naming.js";
import { card, folded } from "./parts.js";
import { allModels, nameOf, titleOf } from "./picker.js";
import { holdsItems } from "./preview.js";
import { optionsOf } from "../lib/schema.js";
import { action } from "./states.js";

/** `earlier` is a job whose options fill the form. */
export async function trainingCard(corpora, catalogue, earlier) {
  const [training, tunable, taken, teachers, models, uploads] = await Promise.all([
    optionsOf("post", "/jobs/train"),
    optionsOf("post", "/jobs/tune"),
    takenNames(),
    call({ path: "/teachers" }),
    allModels(),
    listAll("/corpora"),
  ]);
  const { corpus, items, alias, teacher, parent, align_to, promote, promote_test, keep_models, ...options } =
    training;
  const tuning = Object.fromEntries(Object.entries(tunable).filter(([name]) => !(name in training)));
  const suggest = (names) => freeName(corpora[0].name ?? "", names);
  const initial = earlier ? askedOf(earlier) : { alias: suggest(taken) };
  const named = models.map((model) => [nameOf(model), titleOf(model)]);
  const tests = uploads.map(({ id, name }) => [id, name || id]);
  const retraining = {
    parent: oneOf(parent, named, initial.parent),
    align_to: oneOf(align_to, named, initial.align_to),
    promote,
    promote_test: oneOf(promote_test, tests, initial.promote_test),
    keep_models: { ...keep_models, unset: "all" },
  };

  const test = h("input", { type: "file" });
  const tunes = h("input", { type: "checkbox", checked: earlier?.kind === "tune" });
  const searchFields = fields(tuning, initial);
  searchFields.append(labelled("Test file", test, "What to score each trial on."));
  const search = h("fieldset", { disabled: !tunes.checked }, searchFields);
  tunes.onchange = () => (search.disabled = !tunes.checked);
  const outcome = h("div.outcome");
  const takesTeacher = teachers.results.length > 0 && (catalogue || !holdsItems(corpora[0]));
  const form = h(
    "form.stack",
    h(
      "div.inline",
      field("alias", { ...alias, description: null }, initial.alias, "Name (alias)"),
      takesTeacher &&
        field("teacher", { type: teacher.type, enum: teachers.results, unset: "none" }, initial.teacher),
      h("button.primary", "Train"),
    ),
    h(
      "small",
      "The options are chosen to suit your file.",
      takesTeacher && " A teacher is a pretrained model that adds general knowledge. It is downloaded once.",
    ),
    outcome,
    folded("Training options", fields(options, initial)),
    folded("Retraining", fields(retraining, initial)),
    folded("Tuning", h("label.check", tunes, "Search for the options that score best"), search),
  );
  const filled = Object.keys(valuesOf(form));
  for (const name of filled) form.elements[name].closest("details")?.setAttribute("open", "");

  function request() {
    const values = Object.entries(valuesOf(form)).filter(([name]) => tunes.checked || name in training);
    const ids = corpora.map(({ id }) => id);
    const json = {
      corpus: ids.length > 1 ? ids : ids[0],
      items: catalogue?.id,
      ...Object.fromEntries(values),
    };
    const [file] = tunes.checked ? test.files : [];
    const body = file ? { form: { options: JSON.stringify(json), file } } : { json };
    return { method: "POST", path: tunes.checked ? "/jobs/tune" : "/jobs/train", ...body };
  }
  form.onsubmit = action(outcome, async () => {
    const name = form.elements.alias;
    const isSuggested = !earlier && name.value === name.defaultValue;
    if (isSuggested) name.value = name.defaultValue = suggest(await takenNames());
    else if (!(await mayTake(name.value))) return;
    await go("job", { id: (await call(request())).id });
  });
  return [card("Train a model", form), liveCommand(form, request)];
}

/** The schema with choices, from pairs of a value and its title. An earlier job may have used another value. */
function oneOf(schema, pairs, used) {
  const titles = new Map([...(used ? [[used, used]] : []), ...pairs]);
  return { ...schema, enum: [...titles.keys()], titles, unset: "none" };
}

/** The values that a job was sent with. */
export const askedOf = (job) => ({
  ...job,
  kind: null, // the job's own, and not the option of that name
  parent: job.updates_alias ? job.alias : job.parent,
  ...job.options,
});
