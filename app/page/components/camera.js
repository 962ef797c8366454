// Pans and zooms an element's view by drag, wheel, pinch and keyboard.

export const wholeView = () => ({ zoom: 1, left: 0, top: 0 });

const MOST_ZOOM = 40;
const DRAG_PIXELS = 4; // a shorter move is a click
const KEY_PIXELS = 60;

/**
 * A point at (x, y) in the whole view is drawn at (x * zoom + left, y * zoom + top).
 * `view` is changed in place, so a later camera can go on from it.
 */
export function camera(element, view, onChange) {
  const reset = () => zoomBy(1 / MOST_ZOOM);
  const pointers = new Map();
  let dragged = 0;

  function pan(x, y) {
    view.left = clamp(view.left + x, element.clientWidth * (1 - view.zoom), 0);
    view.top = clamp(view.top + y, element.clientHeight * (1 - view.zoom), 0);
    element.classList.toggle("zoomed", view.zoom > 1);
    onChange();
  }

  function zoomBy(factor, x = element.clientWidth / 2, y = element.clientHeight / 2) {
    const before = view.zoom;
    view.zoom = clamp(before * factor, 1, MOST_ZOOM);
    const growth = view.zoom / before - 1;
    pan((view.left - x) * growth, (view.top - y) * growth);
  }

  function place({ clientX, clientY }) {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  element.onwheel = (event) => {
    if (view.zoom === 1 && event.deltaY >= 0) return; // nothing to zoom out of, so the page scrolls
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), ...place(event)); // ctrl: a touchpad's pinch
  };

  element.ondragstart = (event) => event.preventDefault(); // a drag from a link moves the view, not the link
  element.onpointerdown = (event) => {
    pointers.set(event.pointerId, place(event));
    dragged = 0;
  };
  element.onpointerup =
    element.onpointercancel =
    element.onpointerleave =
      (e) => pointers.delete(e.pointerId);
  element.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), place(event)];
    if (!from) return;
    const other = [...pointers.values()].find((each) => each !== from);
    pointers.set(event.pointerId, to);
    dragged += distance(from, to);
    if (dragged > DRAG_PIXELS) element.setPointerCapture(event.pointerId); // so the drag ends in no link's click
    if (other) zoomBy(distance(to, other) / (distance(from, other) || 1), ...other);
    else pan(to[0] - from[0], to[1] - from[1]);
  };

  const keys = {
    "+": () => zoomBy(1.5),
    "=": () => zoomBy(1.5),
    "-": () => zoomBy(1 / 1.5),
    0: reset,
    ArrowLeft: () => pan(KEY_PIXELS, 0),
    ArrowRight: () => pan(-KEY_PIXELS, 0),
    ArrowUp: () => pan(0, KEY_PIXELS),
    ArrowDown: () => pan(0, -KEY_PIXELS),
  };
  element.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };

  new ResizeObserver(() => element.isConnected && pan(0, 0)).observe(element);
  return { zoomBy, reset };
}

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
