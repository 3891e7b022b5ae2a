// The playhead and its buttons. Playing follows the sound or else the clock, and leaves out frames that come too late.

import { byId, clamp, setPressed } from "./dom.js";
import * as speaker from "./speaker.js";
import { on, store, tell } from "./store.js";

export const playhead = { frame: 1, range: null, isPlaying: false, loop: true, onion: false, sound: true };
let start = null;
// The playhead and the range are times, so they outlast a change of rate, or a film that is shorter for a while.
const seconds = { frame: 0, range: null };

// The first frame that shows what begins at this time.
export const frameFrom = (time) => Math.ceil(time * store.film.fps - 1e-6) + 1;

export const stretch = () => playhead.range ?? [1, store.film.frames];

function update(changes) {
  if (!store.film) return;
  Object.assign(playhead, changes);
  const { frames, fps, hasSound } = store.film;
  playhead.frame = clamp(Math.round(playhead.frame) || 1, 1, frames);
  if ("frame" in changes) seconds.frame = (playhead.frame - 1) / fps;
  const [first, end] = seconds.range?.map(frameFrom) ?? [];
  playhead.range = seconds.range && [first, Math.max(first, end - 1)].map((frame) => clamp(frame, 1, frames));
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
  const now = performance.now();
  const byTheClock = own.time + (now - own.clock) / 1000;
  // A speaker starts late and has a clock of its own, so the picture follows what is heard.
  const time = Math.max(own.time, (playhead.sound ? speaker.keepUp(byTheClock, last / fps) : null) ?? byTheClock);
  Object.assign(own, { time, clock: now });
  const frame = Math.floor(time * fps + 1e-6) + 1;
  if (frame > last) return playhead.loop ? playFrom(first) : goTo(last);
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

export const pause = () => playhead.isPlaying && goTo(playhead.frame);

export function playOrPause() {
  if (playhead.isPlaying || !store.film) return pause();
  const [first, last] = stretch();
  playFrom(playhead.frame >= first && playhead.frame < last ? playhead.frame : first);
}

export const step = (frames) => goTo(playhead.frame + frames);

export function setRange(range) {
  const { frames, fps } = store.film;
  const ends = range?.map((frame) => clamp(frame, 1, frames));
  seconds.range = range && [(Math.min(...ends) - 1) / fps, Math.max(...ends) / fps];
  speaker.hush();
  update({});
}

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

on("film", () => {
  playhead.frame = 1 + seconds.frame * store.film.fps;
  update({});
});
