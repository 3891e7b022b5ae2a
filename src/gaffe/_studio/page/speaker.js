// Plays the film's sound, which comes in pieces, and the sound of a live show.

import { askSound } from "./api.js";
import { on, store } from "./store.js";

const RATE = 48000;
const PIECE_SECONDS = 10;
const PIECES_KEPT = 12;
const LIVE_LEAD = 0.06;

let context;
const pieces = new Map();
let run = null;
let liveUntil = 0;

// A browser lets a page sound only after a click or a key, so this waits until it is needed.
const audio = () => (context ??= new AudioContext({ sampleRate: RATE }));

function bufferOf(pairs) {
  if (!pairs.length) return null;
  const buffer = audio().createBuffer(2, pairs.length / 2, RATE);
  const [left, right] = [0, 1].map((channel) => buffer.getChannelData(channel));
  for (let i = 0; i < left.length; i++) {
    left[i] = pairs[2 * i];
    right[i] = pairs[2 * i + 1];
  }
  return buffer;
}

function sourceOf(buffer) {
  const source = new AudioBufferSourceNode(audio(), { buffer });
  source.connect(audio().destination);
  return source;
}

function piece(index) {
  if (!pieces.has(index)) {
    if (pieces.size >= PIECES_KEPT) pieces.delete(pieces.keys().next().value);
    pieces.set(index, askSound({ start: index * PIECE_SECONDS, seconds: PIECE_SECONDS }).then(bufferOf));
  }
  return pieces.get(index);
}

// A fault of the script shows when the picture gets there; until then the film is silent.
export const prepare = (time) => piece(Math.floor(time / PIECE_SECONDS)).catch(() => null);

async function schedule(index, own, end) {
  const buffer = await prepare(index * PIECE_SECONDS);
  if (!buffer || own !== run) return;
  const start = own.zero + index * PIECE_SECONDS;
  const late = Math.max(0, audio().currentTime - start);
  const source = sourceOf(buffer);
  source.start(start + late, late, Math.max(0, end - index * PIECE_SECONDS - late));
  own.sources.push(source);
}

// Call it often while the film plays, and `hush` whenever its time jumps.
// It gives the time in the film that is being heard, or null if nothing sounds.
export function keepUp(time, end) {
  if (!store.film.hasSound) return null;
  run ??= { zero: audio().currentTime - time, asked: new Set(), sources: [] };
  for (const ahead of [0, PIECE_SECONDS / 2]) {
    const index = Math.floor(Math.min(time + ahead, end) / PIECE_SECONDS);
    if (!run.asked.has(index)) schedule(index, run, end);
    run.asked.add(index);
  }
  const { state, currentTime, outputLatency = 0 } = audio();
  return state === "running" ? currentTime - outputLatency - run.zero : null;
}

export function hush() {
  run?.sources.forEach((source) => source.stop());
  run = null;
}

export function playNext(pairs) {
  const buffer = bufferOf(pairs);
  if (!buffer) return;
  if (liveUntil < audio().currentTime) liveUntil = audio().currentTime + LIVE_LEAD;
  sourceOf(buffer).start(liveUntil);
  liveUntil += buffer.duration;
}

on("film", () => {
  pieces.clear();
  hush();
});
