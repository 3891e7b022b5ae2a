// Plays a motion or a mood on the chosen puppet, over and over, until it is stopped. Nothing is saved.

import { askPicture, latestOnly } from "./api.js";
import { byId, clamp, html, setPressed } from "./dom.js";
import { toast } from "./messages.js";
import { on, store, tell } from "./store.js";
import * as viewer from "./viewer.js";

const chosen = { motion: "", mood: "" };
let rig = null;
// When it began, from the moment that its first picture has come.
let began = null;

export const isTrying = () => !!(chosen.motion || chosen.mood);

const play = latestOnly(async () => {
  while (isTrying()) {
    const asked = { puppet: rig.key, ...chosen };
    const height = clamp(Math.round(byId("viewer").clientHeight * devicePixelRatio), 240, 1080);
    byId("viewer").ariaBusy = began === null;
    const picture = await askPicture("trial", { ...asked, height, seconds: began === null ? 0 : (performance.now() - began) / 1000 })
      .catch((failure) => {
        stopTrial();
        throw failure;
      })
      .finally(() => (byId("viewer").ariaBusy = false));
    if (asked.puppet !== rig.key || asked.motion !== chosen.motion || asked.mood !== chosen.mood) continue;
    if (began === null) {
      began = performance.now();
      tell("trial", picture.calls.map((call) => `${call}\n`).join(""));
      if (picture.notes.length) toast(picture.notes.join("\n"), "note");
    }
    viewer.show(picture, rig.size);
    await new Promise(requestAnimationFrame);
  }
});

function choose(changes) {
  Object.assign(chosen, changes);
  began = null;
  for (const chip of byId("trials").querySelectorAll("button")) setPressed(chip, chosen[chip.name] === chip.value);
  if (isTrying()) play();
  else tell("trial", "");
}

export const stopTrial = () => isTrying() && choose({ motion: "", mood: "" });

export function setPuppet(newRig) {
  const canAct = newRig?.joints.length > 1;
  if (!canAct) stopTrial();
  rig = newRig ?? rig;
  byId("trials").inert = !canAct;
}

const chip = (name) => (value) =>
  html("button", { name, value, onclick: () => choose({ [name]: chosen[name] === value ? "" : value }) }, value.replace("_", " "));

on("state", () => {
  if (byId("motions").children.length > 1) return;
  byId("motions").append(...store.state.motions.map(chip("motion")));
  byId("moods").append(...store.state.moods.map(chip("mood")));
});
