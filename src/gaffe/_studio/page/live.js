// The Live tool: the script runs on without end, and hears the pointer and the keys.

import { askPicture } from "./api.js";
import { byId, follow, setPressed } from "./dom.js";
import { previewHeight } from "./film.js";
import { setRunningFaults, toast } from "./messages.js";
import { playNext } from "./speaker.js";
import { on, store } from "./store.js";
import * as viewer from "./viewer.js";

// A heavy show slows down rather than falling ever further behind.
const LONGEST_STEP = 0.1;
const SDL_NAMES = { " ": "space", control: "ctrl", meta: "gui" };
const SIDES = { 1: "left ", 2: "right ", 3: "keypad " };

let run = null;
let events = [];
let isPaused = false;
const held = new Map();

async function play(anew) {
  const own = (run = {});
  let before = performance.now();
  while (own === run) {
    const now = performance.now();
    const seconds = isPaused ? 0 : Math.min(LONGEST_STEP, (now - before) / 1000);
    const picture = await askPicture("live", { anew, seconds, events: events.splice(0), height: previewHeight() });
    if (own !== run) return;
    [before, anew] = [now, false];
    viewer.show(picture, store.film.size);
    setRunningFaults([]);
    if (picture.note) toast(picture.note, "refusal");
    if (store.film.hasSound) playNext(picture.sound);
    byId("live-time").textContent = `${picture.time.toFixed(1)}s`;
    if (isPaused) return;
    await new Promise(requestAnimationFrame);
  }
}

function setPaused(paused, anew = false) {
  isPaused = paused;
  setPressed(byId("live-pause"), paused);
  events = anew ? [] : events;
  play(anew);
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

export const liveTool = {
  isUsable: ({ film }) => film?.isTimed,
  enter: () => setPaused(false, true),
  leave() {
    run = null;
    held.clear();
  },
  hover: (event) => event.buttons & 1 || point("move", event),
  press(down) {
    point("press", down);
    const lift = (event) => point("release", event);
    follow(down, { move: (event) => point("drag", event), drop: lift, click: lift });
  },
  hear(event) {
    if (held.has(event.code)) return;
    held.set(event.code, nameOf(event));
    events.push({ event: "key", key: nameOf(event) });
  },
};

addEventListener("keyup", ({ code }) => release(code));
addEventListener("blur", () => [...held.keys()].forEach(release));
byId("live-pause").onclick = () => setPaused(!isPaused);
byId("live-restart").onclick = () => setPaused(false, true);
on("film", () => run && store.film.isTimed && play(false));
