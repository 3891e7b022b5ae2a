// The time line of the exposure sheet: its ruler, its playhead, scrubbing and zoom.

import { byId, clamp, follow, html } from "./dom.js";
import { on, store, tell } from "./store.js";
import { goTo, playhead, setRange } from "./transport.js";

const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 300, 600, 1800, 3600];
const WIDEST_SLOT = 100;
// Browsers lay out nothing much wider.
const WIDEST_SHEET = 16e6;
const sheet = byId("sheet");
const ruler = byId("ruler");
const ticks = html("div");
const head = html("div", { class: "head" });
let stretch = 1;

export const percent = (frames) => `${(100 * frames) / store.film.frames}%`;
const roomForTime = () => sheet.clientWidth - byId("sheet-note").offsetWidth;

// The times at both edges, in frames from 0.
export function inView() {
  const frameWidth = ruler.clientWidth / store.film.frames || 1;
  return { start: sheet.scrollLeft / frameWidth, end: (sheet.scrollLeft + roomForTime()) / frameWidth, frameWidth };
}

function drawRuler() {
  if (!store.film || !ruler.clientWidth) return;
  const { fps } = store.film;
  const { start, end, frameWidth } = inView();
  const seconds = TICK_SECONDS.find((each) => each * fps * frameWidth >= 56) ?? TICK_SECONDS.at(-1);
  const every = (step, kind, text) =>
    Array.from({ length: Math.ceil((end - start) / step) + 1 }, (_, count) => {
      const index = Math.floor(start / step) + count;
      return html("div", { class: `tick ${kind}`, style: { left: percent(index * step) } }, text(index));
    });
  const small = every(frameWidth >= 5 ? 1 : (seconds * fps) / 4, "small", (index) => (frameWidth >= 40 ? `${index + 1}` : ""));
  ticks.replaceChildren(...small, ...every(seconds * fps, "", (index) => `${index * seconds}s`));
  byId("sheet-out").disabled = stretch === 1;
  tell("view");
}

function showPlayhead() {
  const { frame, range } = playhead;
  head.textContent = frame;
  head.style.left = `min(${percent(frame - 1)}, 100% - ${`${frame}`.length}ch - 10px)`;
  Object.assign(byId("playhead").style, { left: percent(frame - 1), width: percent(1) });
  const mark = Object.assign(byId("range-mark"), { hidden: !range });
  if (range) Object.assign(mark.style, { left: percent(range[0] - 1), width: percent(range[1] - range[0] + 1) });
}

let followed;
function followPlayhead() {
  if (stretch === 1 || followed === playhead.frame) return;
  const { start, end, frameWidth } = inView();
  followed = playhead.frame;
  if (followed <= start || followed - 1 >= end) sheet.scrollLeft = (followed - 1) * frameWidth - roomForTime() / 10;
}

// The time `about`, in frames from 0, stays where it is, or comes into view.
export function zoomSheet(factor, about = playhead.frame - 1) {
  const { frames, mostSlots } = store.film;
  const { start, end, frameWidth } = inView();
  const offset = about >= start && about <= end ? (about - start) * frameWidth : roomForTime() / 2;
  const widest = Math.min(frames * WIDEST_SLOT * (mostSlots || 0.6), WIDEST_SHEET);
  stretch = clamp(stretch * factor, 1, widest / sheet.clientWidth);
  byId("tracks").style.setProperty("--stretch", stretch);
  sheet.scrollLeft = about * inView().frameWidth - offset;
}

const timeAt = ({ clientX }) => ((clientX - ruler.getBoundingClientRect().left) / ruler.clientWidth) * store.film.frames;
const frameAt = (event) => 1 + Math.floor(timeAt(event));

sheet.addEventListener("pointerdown", (down) => {
  if (!store.film || down.button || !down.target.matches(".lanes")) return;
  document.activeElement.blur();
  const first = frameAt(down);
  goTo(first);
  follow(down, { move: (event) => (down.shiftKey ? setRange([first, frameAt(event)]) : goTo(frameAt(event))) });
});
sheet.addEventListener("wheel", (event) => {
  if (!store.film || !event.deltaY || !(event.ctrlKey || event.metaKey || event.target === ruler)) return;
  event.preventDefault();
  zoomSheet(Math.exp(-clamp(event.deltaY, -120, 120) / 300), timeAt(event));
});
sheet.addEventListener("scroll", drawRuler);
byId("sheet-in").onclick = () => zoomSheet(2);
byId("sheet-out").onclick = () => zoomSheet(0.5);
ruler.append(ticks, head);
new ResizeObserver(drawRuler).observe(ruler);
on("film", drawRuler);
on("playhead", showPlayhead);
on("playhead", followPlayhead);
