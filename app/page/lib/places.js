// Remembers where the reader was in each entry of the tab's history, so that Back returns there.

const places = new Map();

history.scrollRestoration = "manual"; // the browser would scroll before the view has loaded

/** An object that lasts as long as the present entry. Views may keep what they like in it. */
export function place() {
  if (!places.has(history.state)) {
    history.replaceState(`${performance.timeOrigin}-${places.size}`, "");
    places.set(history.state, {});
  }
  return places.get(history.state);
}
