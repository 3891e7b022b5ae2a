// The script's params, and the shape of its frame. They act like `--set` and `--size`, and change no file.

import { byId, html } from "./dom.js";
import { change, on, store } from "./store.js";

const fields = byId("params");
let names;
// What has been set. A field that shows its default is not in it, so it follows a save.
let given = {};

const paramOf = (name) => store.film.params.find((param) => param.name === name);

function set(name, text) {
  const { usual, isText } = paramOf(name);
  const field = Object.assign(byId(`param-${name}`), { value: text || isText ? text : usual });
  field.defaultValue = field.value;
  given = { ...given, [name]: field.value === usual ? undefined : field.value };
  return change("params", { params: given });
}

const fieldOf = ({ name }) => [
  html("label", { for: `param-${name}` }, name),
  html(
    "div",
    { class: "group" },
    html("input", { id: `param-${name}`, autocomplete: "off", spellcheck: false, onchange: ({ target }) => set(name, target.value) }),
    html("button", { "aria-label": `Reset ${name}`, title: "Back to the script's value", onclick: () => set(name, paramOf(name).usual) }, "×"),
  ),
];

on("state", () => {
  const params = store.film?.params ?? [];
  byId("params-panel").hidden = !params.length;
  // The fields stay, so that a reload does not take the caret away.
  if (names !== (names = params.map(({ name }) => name).join())) fields.replaceChildren(...params.flatMap(fieldOf));
  given = Object.fromEntries(params.map(({ name, value }) => [name, value ?? undefined]));
  for (const { name, usual, value } of params) {
    const field = byId(`param-${name}`);
    const isBeingTyped = field.value !== field.defaultValue;
    if (!isBeingTyped) field.value = value ?? usual;
    field.defaultValue = value ?? usual;
    field.classList.toggle("changed", value !== null);
    field.nextSibling.hidden = value === null;
  }
  byId("shape").value = store.film?.isResized ? shapeOf(store.film.size) : "";
});

const shapeOf = ([width, height]) => (width > height ? "16:9" : width < height ? "9:16" : "1:1");

// The shorter side stays as it is, and the longer is even, as movies need.
byId("shape").onchange = ({ target }) => {
  const short = Math.min(...store.film.size);
  const long = 2 * Math.round((short * 8) / 9);
  const size = { "16:9": { x: long, y: short }, "9:16": { x: short, y: long }, "1:1": { x: short, y: short } }[target.value];
  target.blur();
  return change("size", { size });
};
