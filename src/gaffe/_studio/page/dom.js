// Makes elements. Strings among the children become text, never markup.

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const setPressed = (button, isPressed) => button.setAttribute("aria-pressed", isPressed);

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// For what deletes. The second click of a double click, or a held key, would hit the next thing.
export const once = (action) => (event) => event.detail > 1 || event.repeat || action(event);

// Follows the pointer until it is released. A tremor of the hand is still a click.
// `click` is also told whether it is the second of a double click, which only mouse events know.
// With `cancel`, Esc ends the drag, and does nothing else.
export function follow(press, { move = () => {}, drop = () => {}, click = () => {}, cancel }) {
  const over = new AbortController();
  let hasMoved = false;
  let isSecond = false;
  const on = (name, listener) => addEventListener(name, listener, { signal: over.signal, capture: true });
  on("mousedown", ({ detail }) => (isSecond = detail > 1));
  on("pointermove", (event) => {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 3;
    if (hasMoved) move(event);
  });
  on("pointerup", (event) => {
    over.abort();
    (hasMoved ? drop : click)(event, isSecond);
  });
  on("pointercancel", () => {
    over.abort();
    cancel?.();
  });
  on("keydown", (event) => {
    if (event.key !== "Escape" || !cancel) return;
    event.stopPropagation();
    over.abort();
    cancel();
  });
}
