// Errors and warnings over the picture, and passing notes.

import { Failure } from "./api.js";
import { byId, html } from "./dom.js";
import { on, store, tell } from "./store.js";

// What running has found, by build. It stands until the script is compiled again.
const running = new Map();
let fading;
let listed;

function showMessages() {
  const compiled = store.state.messages;
  const isError = ({ severity }) => severity === "error";
  const messages = (!compiled.some(isError) && running.get(store.film?.build)) || compiled;
  // The same messages are left alone, so that they can be selected and the text panel can be scrolled.
  if (listed === (listed = JSON.stringify(messages))) return;
  const message = ({ severity, text, place }) =>
    html("pre", { class: severity, onclick: () => tell("chosen", place) }, text);
  byId("messages").replaceChildren(...messages.map(message));
  store.faults = messages.filter(isError);
  tell("faults");
}

export function forgetRunningFaults() {
  running.clear();
  showMessages();
}

// The kinds are "", "note", "refusal", and "waiting", which stays until the next.
export function toast(text, kind = "") {
  Object.assign(byId("toast"), { textContent: text, className: kind, hidden: false });
  clearTimeout(fading);
  if (kind !== "waiting") fading = setTimeout(() => (byId("toast").hidden = true), kind ? 6000 : 1200);
}

on("state", showMessages);
on("saved", () => toast("Saved"));

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Failure)) return;
  event.preventDefault();
  const { message, messages, build, place } = event.reason;
  if (messages) {
    byId("toast").hidden = true;
    running.set(build, messages);
    return showMessages();
  }
  toast(message, "refusal");
  if (place) tell("chosen", place);
});
