// The exposure sheet: a bar for each scene, shot, line, state and operation, and a cell for each slot of a counted script.

import { ask, latestOnly } from "./api.js";
import { byId, html, svg } from "./dom.js";
import { inView, percent, zoomSheet } from "./ruler.js";
import { on, store, tell } from "./store.js";
import { frameFrom, goTo, playhead } from "./transport.js";

const HUES = [205, 150, 28, 275, 340, 180, 55, 235];
const NARROWEST_CELL = 3;
const LETTERED_CELL = 26;
let hues = new Map();
let shownBuild;
let loadedBuild;
let checkpointedBuild;
let chosen;
// The shots and states, which light up under the playhead.
let lasting = [];

const keyOf = ({ file, line }) => `${line} ${file}`;

// Each word stands at its time. Where there is no room for that, they close up into a sentence,
// which may run on until the next line begins.
function speechOf({ text, start, end, length, peaks, words }, next = store.film.frames / store.film.fps) {
  const share = (seconds, of = length) => `${(100 * seconds) / of}%`;
  const edge = (side) => peaks.map((peak, index) => `${index + 0.5},${side * (peak + 2)}`);
  const outline = svg("polygon", { points: [...edge(-1), ...edge(1).reverse()].join(" ") });
  const wave = svg("svg", { viewBox: `0 -102 ${(peaks.length * (end - start)) / length} 204`, preserveAspectRatio: "none" }, outline);
  const timed = [["", 0], ...words].map(([word, time], index) =>
    html("span", { style: { "flex-basis": share((words[index]?.[1] ?? length) - time) } }, word),
  );
  const style = { width: share(length, end - start), "clip-path": `inset(0 ${share(length - (Math.max(next, end) - start))} 0 0)` };
  return [wave, html("div", { class: "words", style }, ...(words.length ? timed : [text]))];
}

function barOf(bar, lane, next) {
  const { kind, text, start, end, back, place, peaks } = bar;
  const { fps } = store.film;
  const look = end === start ? "instant" : back ? "back" : "";
  const style = { left: percent(start * fps), "--lane": lane, ...(end > start && { width: percent((end - start) * fps) }) };
  const title = `${text}\n${+start.toFixed(3)}s to ${+end.toFixed(3)}s${back ? ", the way back" : ""}, line ${place.line}`;
  const events = { onclick: () => tell("chosen", place), ondblclick: () => goTo(frameFrom(start)) };
  const inside = end === start ? [] : peaks ? speechOf(bar, next?.start) : [html("span", {}, text)];
  const element = html("div", { class: `bar ${kind} ${look}`, style, title, "data-place": keyOf(place), ...events }, ...inside);
  if (kind === "state" || kind === "shot") lasting.push({ element, first: frameFrom(start), after: frameFrom(end) });
  return element;
}

function markActive() {
  for (const { element, first, after } of lasting) element.classList.toggle("active", first <= playhead.frame && playhead.frame < after);
}

// Each bar takes the first lane that is free.
function rowOf(bars) {
  const [{ row: name, kind }] = bars;
  const busyUntil = [];
  const placed = bars.map((bar, index) => {
    const free = busyUntil.findIndex((time) => time <= bar.start + 1e-9);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = bar.end > bar.start ? bar.end : bar.end + 1e-6;
    return barOf(bar, lane, bars[index + 1]);
  });
  const lanes = html("div", { class: "lanes", style: { "--lanes": busyUntil.length, "--hue": hues.get(name) } });
  lanes.append(...placed);
  return html("div", { class: `row ${kind}s` }, html("span", { class: "label", title: name }, name), lanes);
}

function cellOf({ number, name, motion, row, start, end, place }) {
  const style = { left: percent(start), width: percent(end - start), "--lane": 0, "--hue": hues.get(row) ?? 0 };
  const text = name === "nop" ? name : `${name} ${motion}`;
  const frame = Math.floor(start + 1e-9) + 1;
  const title = `slot ${number}: ${text}${row === name ? "" : ` of ${row}`}\nframe ${frame}, line ${place.line}`;
  const kind = `bar cell ${name === "nop" ? "idle" : ""} ${Number.isInteger(end) ? "last" : ""}`;
  const events = { onclick: () => tell("chosen", place), ondblclick: () => goTo(frame) };
  return html("div", { class: kind, style, title, "data-slot": number, "data-place": keyOf(place), ...events }, html("span", {}, text));
}

// There may be millions of slots, so only those in view are asked for.
const loadCells = latestOnly(async () => {
  byId("slots-row").hidden = !store.film.mostSlots;
  if (!store.film.mostSlots) return;
  const { start, end, frameWidth } = inView();
  const { cells } = await ask("slots", { start, end, most: Math.min(((end - start) * frameWidth) / NARROWEST_CELL, 5000) });
  byId("cells").replaceChildren(...(cells ?? []).map(cellOf));
  byId("slots-zoom").hidden = !!cells;
  markChosen();
});

// The bars, and then the checkpoints, are made a little at a time. Both wait for the picture, which matters more.
const workOn = latestOnly(async () => {
  const { build } = store.film;
  if (build !== shownBuild || build === checkpointedBuild) return;
  await (build === loadedBuild ? lookAhead : loadBars)(build);
  workOn();
});

async function loadBars(build) {
  const { bars, done, isCut } = await ask("sheet");
  byId("sheet-note").textContent = !bars ? `Timing ${Math.round(100 * done)}%` : isCut ? "The first bars" : "Exposure sheet";
  if (!bars) return;
  loadedBuild = build;
  const rows = Map.groupBy(bars, ({ kind, row }) => `${kind} ${row}`);
  hues = new Map([...new Set(bars.map(({ row }) => row))].map((name, index) => [name, HUES[index % HUES.length]]));
  lasting = [];
  byId("rows").replaceChildren(...[...rows.values()].map(rowOf));
  markActive();
  markChosen();
  loadCells();
}

async function lookAhead(build) {
  const { done } = await ask("look-ahead");
  byId("checkpointed").style.width = `${done < 1 ? 100 * done : 0}%`;
  if (done === 1) byId("sheet").dataset.build = checkpointedBuild = build;
}

function markChosen() {
  for (const bar of byId("sheet").querySelectorAll(".bar")) bar.classList.toggle("chosen", bar.dataset.place === chosen);
}

byId("slots-zoom").onclick = () => zoomSheet(((LETTERED_CELL + 1) * store.film.mostSlots) / inView().frameWidth);
on("shown", (build) => {
  shownBuild = build;
  workOn();
});
on("playhead", markActive);
on("view", () => loadedBuild === store.film.build && loadCells());
on("chosen", (place) => {
  chosen = keyOf(place);
  markChosen();
});
