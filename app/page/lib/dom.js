// Builds elements. Strings always become text nodes, so no word is ever read as HTML.

/** `h("a.button", { href, onclick }, "Train")`. Attributes and children that are null or false are left out. */
export const h = (...description) => build("http://www.w3.org/1999/xhtml", ...description);

export const svg = (...description) => build("http://www.w3.org/2000/svg", ...description);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
    else element.removeAttribute(name);
  }
  return element;
}

function build(namespace, selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return set(fill(element, rest), attributes);
}

const isPresent = (value) => value != null && value !== false;
