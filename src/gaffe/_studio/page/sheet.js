// The exposure sheet: a ruler to scrub on, and a bar for each operation.

import { ask, latestOnly } from "./api.js";
import { byId, clamp, follow, html } from "./dom.js";
import { on, store, tell } from "./store.js";
import { goTo, playhead, setRange } from "./transport.js";

const HUES = [205, 150, 28, 275, 340, 180, 55, 235];
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600];
const sheet = byId("sheet");
const ruler = byId("ruler");
const head = html("div", { class: "head" });
let stretch = 1;
let loadedEdition;
let chosen;

const percent = (frames) => `${(100 * frames) / store.film.frames}%`;
const keyOf = ({ file, line }) => `${line} ${file}`;

function barOf({ text, start, end, back, place }, lane) {
  const { fps } = store.film;
  const kind = end === start ? "instant" : back ? "back" : "";
  const style = { left: percent(start * fps), "--lane": lane, ...(end > start && { width: percent((end - start) * fps) }) };
  const title = `${text}\n${+start.toFixed(3)}s to ${+end.toFixed(3)}s${back ? ", the way back" : ""}, line ${place.line}`;
  const events = { onclick: () => tell("chosen", place), ondblclick: () => goTo(start * fps + 1) };
  return html("div", { class: `bar ${kind}`, style, title, "data-place": keyOf(place), ...events }, end > start ? text : "");
}

// Each bar takes the first lane that is free.
function rowOf([name, bars], index) {
  const busyUntil = [];
  const placed = bars.map((bar) => {
    const free = busyUntil.findIndex((time) => time <= bar.start + 1e-9);
    const lane = free < 0 ? busyUntil.length : free;
    busyUntil[lane] = bar.end > bar.start ? bar.end : bar.end + 1e-6;
    return barOf(bar, lane);
  });
  const lanes = html("div", { class: "lanes", style: { "--lanes": busyUntil.length, "--hue": HUES[index % HUES.length] } });
  lanes.append(...placed);
  return html("div", { class: "row" }, html("span", { class: "label", title: name }, name), lanes);
}

// It waits for the picture, which matters more.
const loadBars = latestOnly(async () => {
  if (loadedEdition === store.film.edition) return;
  const { edition } = store.film;
  const { bars, done, isCut } = await ask("sheet");
  byId("sheet-note").textContent = !bars ? `Timing ${Math.round(100 * done)}%` : isCut ? "The first bars" : "Exposure sheet";
  if (!bars) return void loadBars();
  loadedEdition = edition;
  byId("rows").replaceChildren(...[...Map.groupBy(bars, ({ row }) => row)].map(rowOf));
  markChosen();
});

function markChosen() {
  for (const bar of sheet.querySelectorAll(".bar")) bar.classList.toggle("chosen", bar.dataset.place === chosen);
}

function drawRuler() {
  if (!store.film || !ruler.clientWidth) return;
  const { frames, fps } = store.film;
  const frameWidth = ruler.clientWidth / frames;
  const seconds = TICK_SECONDS.find((each) => each * fps * frameWidth >= 56) ?? TICK_SECONDS.at(-1);
  const ticks = (step, text) =>
    Array.from({ length: Math.ceil(frames / step) }, (_, index) =>
      html("div", { class: "tick", style: { left: percent(index * step) } }, text(index)),
    );
  const small = ticks(frameWidth >= 5 ? 1 : (seconds * fps) / 4, () => "");
  ruler.replaceChildren(...small, ...ticks(seconds * fps, (index) => `${index * seconds}s`), head);
}

function showPlayhead() {
  const { frame, range, isPlaying } = playhead;
  head.textContent = frame;
  head.style.left = `min(${percent(frame - 1)}, 100% - ${`${frame}`.length}ch - 10px)`;
  Object.assign(byId("playhead").style, { left: percent(frame - 1), width: percent(1) });
  const mark = Object.assign(byId("range-mark"), { hidden: !range });
  if (range) Object.assign(mark.style, { left: percent(range[0] - 1), width: percent(range[1] - range[0] + 1) });
  if (isPlaying && stretch > 1) {
    const ahead = head.offsetLeft - sheet.scrollLeft;
    if (ahead < 0 || ahead > sheet.clientWidth - ruler.offsetLeft) sheet.scrollLeft = head.offsetLeft;
  }
}

const shareAt = ({ clientX }) => (clientX - ruler.getBoundingClientRect().left) / ruler.clientWidth;
const frameAt = (event) => 1 + Math.floor(shareAt(event) * store.film.frames);

sheet.addEventListener("pointerdown", (down) => {
  if (!store.film || down.button || !down.target.matches(".lanes")) return;
  document.activeElement.blur();
  const first = frameAt(down);
  goTo(first);
  follow(down, { move: (event) => (down.shiftKey ? setRange([first, frameAt(event)]) : goTo(frameAt(event))) });
});
sheet.addEventListener("wheel", (event) => {
  if (!(event.ctrlKey || event.metaKey || event.target === ruler)) return;
  event.preventDefault();
  const share = shareAt(event);
  stretch = clamp(stretch * Math.exp(-clamp(event.deltaY, -120, 120) / 300), 1, 40);
  byId("tracks").style.setProperty("--stretch", stretch);
  sheet.scrollLeft += (share - shareAt(event)) * ruler.clientWidth;
});
new ResizeObserver(drawRuler).observe(ruler);
on("film", drawRuler);
on("shown", loadBars);
on("playhead", showPlayhead);
on("chosen", (place) => {
  chosen = keyOf(place);
  markChosen();
});
