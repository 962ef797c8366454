// Carries the focus, the caret and what was typed meanwhile from a view to the one that replaces it.

const typedIn = new Set();

addEventListener("input", ({ target }) => hasCaret(target) && typedIn.add(target));

/** Call as a view starts to load: what was typed until now is in its URL, or has been given up. */
export const forgetTyping = () => typedIn.clear();

/** Calls `replace`, which puts fields with the same ids in place of the present ones. */
export function keepingTyping(replace) {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd, selectionDirection } = focused;
  replace();
  const successor = document.getElementById(focused.id);
  successor?.focus({ preventScroll: true });
  for (const { id, value } of [...typedIn]) {
    const field = document.getElementById(id);
    if (!field) continue;
    field.value = value;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (!hasCaret(successor)) return;
  const { value } = successor;
  if (value === focused.value) successor.setSelectionRange(selectionStart, selectionEnd, selectionDirection);
  else successor.setSelectionRange(value.length, value.length);
}

const hasCaret = (element) => element?.selectionStart != null;
