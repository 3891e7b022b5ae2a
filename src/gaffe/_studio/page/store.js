// What the server last said of the script, and the saves that change it.

import { ask, latestOnly } from "./api.js";

// `faults` are the errors that stand: those of compiling, or else those that running has found.
export const store = { state: null, film: null, faults: [] };
const listeners = {};

// Topics: "state", "film" (a new compile), "chosen" (a place in a text), "playhead", "shown" (a build),
// "view" (another stretch of the sheet is in view), "faults", "saved", "export",
// "puppet" (the key of one to show) and "trial" (the text of the one that plays, or "").
export const on = (topic, listener) => (listeners[topic] ??= []).push(listener);
export const tell = (topic, detail) => listeners[topic]?.forEach((listener) => listener(detail));

export function take(state) {
  if (store.state && state.news < store.state.news) return;
  const isNewFilm = state.film?.build !== store.film?.build;
  Object.assign(store, { state, film: state.film });
  tell("state");
  if (isNewFilm) tell("film");
}

export const renew = latestOnly(async () => take(await ask("state")));

let queue = Promise.resolve();

// Changes go out in turn, so that quick clicks keep their order.
export async function change(name, fields, file) {
  const done = queue.then(async () => {
    const state = await ask(name, fields, file);
    take(state);
    return state;
  });
  queue = done.catch(() => {});
  return await done;
}

export async function save(fields) {
  await change("edit", fields);
  tell("saved");
}
