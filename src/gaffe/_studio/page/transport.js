// The playhead and its buttons. Playing follows the clock, and leaves out frames that come too late.

import { byId, clamp, setPressed } from "./dom.js";
import * as speaker from "./speaker.js";
import { on, store, tell } from "./store.js";

export const playhead = { frame: 1, range: null, isPlaying: false, loop: true, onion: false, sound: true };
let start = null;

export const stretch = () => playhead.range ?? [1, store.film.frames];

function update(changes) {
  if (!store.film) return;
  Object.assign(playhead, changes);
  const { frames, fps, hasSound } = store.film;
  playhead.frame = clamp(Math.round(playhead.frame) || 1, 1, frames);
  playhead.range &&= playhead.range.map((frame) => clamp(frame, 1, frames)).sort((a, b) => a - b);
  byId("frame").value = playhead.frame;
  byId("time").textContent = `/ ${frames} · ${((playhead.frame - 1) / fps).toFixed(2)}s`;
  Object.assign(byId("range"), { hidden: !playhead.range, textContent: `${playhead.range?.join("–")} ×` });
  byId("sound").hidden = !hasSound;
  setPressed(byId("play"), playhead.isPlaying);
  for (const name of ["loop", "onion", "sound"]) setPressed(byId(name), playhead[name]);
  tell("playhead");
}

function tick(own) {
  if (own !== start) return;
  const { fps } = store.film;
  const [first, last] = stretch();
  const time = own.time + (performance.now() - own.clock) / 1000;
  const frame = Math.floor(time * fps + 1e-6) + 1;
  if (frame > last) return playhead.loop ? playFrom(first) : goTo(last);
  if (playhead.sound) speaker.keepUp(time, last / fps);
  if (frame !== playhead.frame) update({ frame });
  requestAnimationFrame(() => tick(own));
}

async function playFrom(frame) {
  speaker.hush();
  const own = (start = { time: (frame - 1) / store.film.fps });
  update({ frame, isPlaying: true });
  if (playhead.sound && store.film.hasSound) await speaker.prepare(own.time);
  own.clock = performance.now();
  tick(own);
}

export function goTo(frame) {
  start = null;
  speaker.hush();
  update({ frame, isPlaying: false });
}

export const pause = () => goTo(playhead.frame);

export function playOrPause() {
  if (playhead.isPlaying || !store.film) return pause();
  const [first, last] = stretch();
  playFrom(playhead.frame >= first && playhead.frame < last ? playhead.frame : first);
}

export const step = (frames) => goTo(playhead.frame + frames);
export const setRange = (range) => update({ range });

export function toggle(name) {
  speaker.hush();
  update({ [name]: !playhead[name] });
}

byId("play").onclick = playOrPause;
byId("first").onclick = () => goTo(stretch()[0]);
byId("last").onclick = () => goTo(stretch()[1]);
byId("back").onclick = () => step(-1);
byId("forth").onclick = () => step(1);
byId("range").onclick = () => setRange(null);
byId("frame").onfocus = pause;
byId("frame").onchange = ({ target }) => goTo(target.valueAsNumber);
for (const name of ["loop", "onion", "sound"]) byId(name).onclick = () => toggle(name);

let fps;
on("film", () => {
  // The place is a time, so it is kept through a change of rate.
  const frame = 1 + (playhead.frame - 1) * (store.film.fps / (fps ?? store.film.fps));
  fps = store.film.fps;
  update({ frame });
});
