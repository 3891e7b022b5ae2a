// The script's params as fields. They act like `--set`, and change no file.

import { byId, html } from "./dom.js";
import { change, on, store } from "./store.js";

const fields = byId("params");
let names;

function apply() {
  const changed = [...fields.querySelectorAll("input")].filter(({ value, placeholder }) => value && value !== placeholder);
  return change("params", { params: Object.fromEntries(changed.map(({ name, value }) => [name, value])) });
}

const fieldOf = ({ name }) => [
  html("label", { for: `param-${name}` }, name),
  html("input", { id: `param-${name}`, name, autocomplete: "off", spellcheck: false, onchange: apply }),
];

on("state", () => {
  const params = store.film?.params ?? [];
  byId("params-panel").hidden = !params.length;
  // The fields stay, so that a reload does not take the caret away.
  if (names !== (names = params.map(({ name }) => name).join())) fields.replaceChildren(...params.flatMap(fieldOf));
  for (const { name, usual, value } of params) {
    const field = Object.assign(byId(`param-${name}`), { placeholder: usual });
    if (field !== document.activeElement || !field.value) field.value = value ?? usual;
    field.classList.toggle("changed", value !== null);
  }
});
