// The Live tool: the script runs on without end, and hears the pointer and the keys.

import { askPicture, latestOnly } from "./api.js";
import { byId, follow, html, setPressed } from "./dom.js";
import { previewHeight } from "./film.js";
import { forgetRunningFaults, toast } from "./messages.js";
import { playNext } from "./speaker.js";
import { on, store } from "./store.js";
import * as viewer from "./viewer.js";

// A heavy show slows down rather than falling ever further behind.
const LONGEST_STEP = 0.1;
const SDL_NAMES = { " ": "space", control: "ctrl", meta: "gui" };
const SIDES = { 1: "left ", 2: "right ", 3: "keypad " };
// The server keeps a show for each page.
const page = crypto.randomUUID();

let isActive = false;
let isPaused = false;
let hasFailed = false;
let wantsRestart = false;
let hasKeys = true;
let events = [];
const held = new Map();

const play = latestOnly(async () => {
  let before = performance.now();
  while (isActive && store.film.isTimed) {
    const now = performance.now();
    const seconds = isPaused ? 0 : Math.min(LONGEST_STEP, (now - before) / 1000);
    const fields = { page, anew: wantsRestart, seconds, events: events.splice(0), height: previewHeight() };
    [before, wantsRestart] = [now, false];
    const picture = await askPicture("live", fields).catch(stop);
    hasFailed = false;
    if (!isActive) return;
    show(picture);
    if (isPaused) return;
    await new Promise(requestAnimationFrame);
  }
});

function stop(failure) {
  releaseAll();
  hasFailed = true;
  throw failure;
}

function show(picture) {
  const { note, sound, time, states } = picture;
  viewer.show(picture, store.film.size);
  if (note) toast(note, "refusal");
  if (store.film.hasSound) playNext(sound);
  byId("live-time").textContent = `${time.toFixed(1)}s`;
  byId("live-states").replaceChildren(...states.flatMap(({ of, name }) => [html("span", { class: "dim" }, of || "state"), html("b", {}, name)]));
}

function setPaused(paused) {
  isPaused = paused;
  setPressed(byId("live-pause"), paused);
  play();
}

function restart() {
  [wantsRestart, events] = [true, []];
  held.clear();
  forgetRunningFaults();
  setPaused(false);
}

function setHasKeys(has) {
  hasKeys = has;
  byId("live-keys").textContent = has
    ? "The pointer and the keys go to the script. Esc takes the keys back."
    : "The keys are the studio's. Esc, or a click on the picture, gives them to the script.";
  byId("viewer").classList.toggle("listening", has && isActive);
  if (!has) releaseAll();
}

function point(event, pointer) {
  if (events.at(-1)?.event === event) events.pop();
  events.push({ event, ...viewer.unitsAt(pointer) });
}

function nameOf({ key, code, location }) {
  if (/^Digit\d$/.test(code)) return code.at(-1);
  const word = key.toLowerCase().replace(/^arrow/, "");
  return (SIDES[location] ?? "") + (SDL_NAMES[word] ?? word);
}

function release(code) {
  if (held.has(code)) events.push({ event: "key_up", key: held.get(code) });
  held.delete(code);
}

const releaseAll = () => [...held.keys()].forEach(release);

function hear(event) {
  if (held.has(event.code) || hasFailed) return;
  held.set(event.code, nameOf(event));
  events.push({ event: "key", key: nameOf(event) });
}

// The script hears Esc either way, so a game may pause on it.
function escape(event) {
  if (event.repeat) return;
  setHasKeys(!hasKeys);
  if (hasKeys) document.activeElement.blur();
  hear(event);
}

export const liveTool = {
  isUsable: ({ film }) => film?.isTimed,
  enter() {
    isActive = true;
    setHasKeys(true);
    play();
  },
  leave() {
    isActive = false;
    setHasKeys(false);
  },
  hover: (event) => event.buttons & 1 || hasFailed || point("move", event),
  press(down) {
    setHasKeys(true);
    if (hasFailed) return;
    point("press", down);
    const lift = (event) => point("release", event);
    follow(down, { move: (event) => point("drag", event), drop: lift, click: lift });
  },
  keys: { escape, " ": () => setPaused(!isPaused) },
  get allKeys() {
    return hasKeys ? (event) => (event.key === "Escape" ? escape : hear)(event) : null;
  },
};

addEventListener("keyup", ({ code }) => release(code));
addEventListener("blur", releaseAll);
byId("live-pause").onclick = () => setPaused(!isPaused);
byId("live-restart").onclick = restart;
byId("quality").addEventListener("change", play);
on("film", play);
