// Errors and warnings over the picture, and passing notes.

import { Failure } from "./api.js";
import { byId, html } from "./dom.js";
import { on, store, tell } from "./store.js";

let running = [];
let fading;

function showMessages() {
  const compiled = store.state.messages;
  const isBroken = compiled.some(({ severity }) => severity === "error");
  const message = ({ severity, text, place }) =>
    html("pre", { class: severity, onclick: () => tell("chosen", place) }, text);
  byId("messages").replaceChildren(...(isBroken || !running.length ? compiled : running).map(message));
}

// Faults that only running finds. They stand until a picture comes out well.
export function setRunningFaults(messages) {
  if (!running.length && !messages.length) return;
  running = messages;
  showMessages();
}

export function toast(text, kind = "") {
  Object.assign(byId("toast"), { textContent: text, className: kind, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (byId("toast").hidden = true), kind ? 6000 : 1200);
}

on("state", showMessages);
on("saved", () => toast("Saved"));

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Failure)) return;
  event.preventDefault();
  if (event.reason.messages) setRunningFaults(event.reason.messages);
  else toast(event.reason.message, "refusal");
});
