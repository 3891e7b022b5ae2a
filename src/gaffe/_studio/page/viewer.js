// The picture with its zoom, and the marks that a tool draws over it.
// Tools work in units: frame pixels for the film, and the picture's own pixels for rigging.

import { byId, clamp, follow, svg } from "./dom.js";

const viewer = byId("viewer");
const overlay = byId("overlay");
const canvas = byId("picture");
const paper = canvas.getContext("2d", { willReadFrequently: true });
const MARGIN = 18;
const NEAR_THE_EDGE = 6;

let tool = null;
let subject = [1, 1];
const NOTHING = { box: [0, 0, 0, 0], fit: [0, 0, 1, 1] };
let shown = NOTHING;
let view = { zoom: 1, x: 0, y: 0 };
let isFitted = true;

export function setTool(newTool) {
  tool = newTool;
  isFitted = true;
}

export function unitsAt({ clientX, clientY }) {
  const { left, top } = viewer.getBoundingClientRect();
  return { x: (clientX - left - view.x) / view.zoom, y: (clientY - top - view.y) / view.zoom };
}

// Whole units, or tenths once a unit is large on the screen.
function roundedAt(event) {
  const { x, y } = unitsAt(event);
  const steps = view.zoom > 6 ? 10 : 1;
  return { x: Math.round(x * steps) / steps, y: Math.round(y * steps) / steps };
}

// The place of a click on the picture, or null in its margin. One that just misses lands on the edge.
export function placeOnPicture(event) {
  if (!viewer.contains(document.elementFromPoint(event.clientX, event.clientY))) return null;
  const at = roundedAt(event);
  const on = { x: clamp(at.x, 0, subject[0]), y: clamp(at.y, 0, subject[1]) };
  return Math.hypot(on.x - at.x, on.y - at.y) * view.zoom <= NEAR_THE_EDGE ? on : null;
}

// Follows a drag that changes a file. `show` gets each event over the picture, and null when there is nothing to show.
// Esc cancels it, and so does a drop outside the picture.
export function followEdit(press, { show, save, click }) {
  const drop = async (event) => placeOnPicture(event) && save(event);
  follow(press, {
    click,
    move: (event) => show(placeOnPicture(event) && event),
    drop: (event) => drop(event).finally(() => show(null)),
    cancel: () => show(null),
  });
}

export const onScreen = ({ x, y }) => ({ x: view.x + x * view.zoom, y: view.y + y * view.zoom });

export const shape = (tag, kind, corners) =>
  svg(tag, { class: kind, points: corners.map(onScreen).map(({ x, y }) => `${x},${y}`).join(" ") });

export function label(at, text) {
  const { x, y } = onScreen(at);
  return svg("text", { x: x + 8, y: y - 7 }, text);
}

// The nearest place at which a label can be read.
export const keptInView = ({ x, y }) => ({ x: Math.max(x, -view.x / view.zoom), y: Math.max(y, (22 - view.y) / view.zoom) });

export function handle(at, name, kind, radius = 4) {
  const { x, y } = onScreen(at);
  return [svg("circle", { cx: x, cy: y, r: radius, class: kind, "data-name": name }), label(at, name)];
}

// The index of the nearest place within reach of the pointer, or -1. Of equals, the last.
export function nearest(places, event) {
  const at = unitsAt(event);
  const distances = places.map(({ x, y }) => Math.hypot(x - at.x, y - at.y) * view.zoom);
  const least = Math.min(...distances);
  return least <= 9 ? distances.lastIndexOf(least) : -1;
}

export function colorAt({ x, y }) {
  const [left, top, width, height] = shown.box;
  const column = clamp(((x - left) / width) * canvas.width, 0, canvas.width - 1);
  const row = clamp(((y - top) / height) * canvas.height, 0, canvas.height - 1);
  const rgb = paper.getImageData(column, row, 1, 1).data.slice(0, 3);
  return `#${[...rgb].map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

// `size` is what should fit the window; the picture's `box` may reach beyond it.
// A picture may name another box to `fit`.
export function show(picture, size) {
  const { image } = picture;
  if (canvas.width !== image.width || canvas.height !== image.height) {
    Object.assign(canvas, { width: image.width, height: image.height });
  }
  paper.putImageData(image, 0, 0);
  shown = { box: picture.box ?? [0, 0, ...size], fit: picture.fit ?? [0, 0, ...size], worldFromFrame: picture.worldFromFrame };
  subject = size;
  layOut();
}

export function clear() {
  canvas.width = 0;
  shown = NOTHING;
  layOut();
}

export const redraw = () => overlay.replaceChildren(...(tool?.marks?.() ?? []));

function layOut() {
  if (isFitted) {
    const room = [viewer.clientWidth, viewer.clientHeight];
    const margin = MARGIN * (tool?.margins ?? 1);
    const [corner, size] = [shown.fit.slice(0, 2), shown.fit.slice(2)];
    const zoom = Math.max(0.01, Math.min(...room.map((side, axis) => Math.max(side * 0.7, side - 2 * margin) / size[axis])));
    const [x, y] = room.map((side, axis) => Math.round((side - size[axis] * zoom) / 2 - corner[axis] * zoom));
    view = { zoom, x, y };
  }
  const [x, y, width, height] = shown.box;
  const corner = onScreen({ x, y });
  const sides = { left: corner.x, top: corner.y, width: width * view.zoom, height: height * view.zoom };
  for (const [name, length] of Object.entries(sides)) canvas.style[name] = `${length}px`;
  canvas.classList.toggle("coarse", sides.width > 3 * canvas.width);
  byId("zoom").textContent = canvas.width ? `${Math.round(view.zoom * 100)}%` : "";
  redraw();
}

function setView(newView) {
  view = newView;
  isFitted = false;
  layOut();
}

export function zoomBy(factor, about = { x: viewer.clientWidth / 2, y: viewer.clientHeight / 2 }) {
  const zoom = clamp(view.zoom * factor, 0.02, 64);
  const kept = (axis) => about[axis] - ((about[axis] - view[axis]) * zoom) / view.zoom;
  setView({ zoom, x: kept("x"), y: kept("y") });
}

export const actualSize = () => zoomBy(1 / view.zoom);

export function fit() {
  isFitted = true;
  layOut();
}

function showCoordinates(event) {
  const { x, y } = unitsAt(event);
  const [xx, xy, dx, yx, yy, dy] = shown.worldFromFrame ?? [1, 0, 0, 0, 1, 0];
  const digits = view.zoom > 6 ? 1 : 0;
  const text = [xx * x + xy * y + dx, yx * x + yy * y + dy].map((part) => +part.toFixed(digits)).join(", ");
  const note = Object.assign(byId("coordinates"), { textContent: text, hidden: !canvas.width });
  const at = onScreen({ x, y });
  note.style.left = `${Math.min(at.x + 14, viewer.clientWidth - note.offsetWidth)}px`;
  note.style.top = `${Math.min(at.y + 18, viewer.clientHeight - note.offsetHeight)}px`;
}

overlay.addEventListener("pointerdown", (press) => {
  document.activeElement.blur();
  if (press.button === 0) return tool?.press(press);
  const start = view;
  follow(press, {
    move: ({ clientX, clientY }) =>
      setView({ ...start, x: start.x + clientX - press.clientX, y: start.y + clientY - press.clientY }),
  });
});
overlay.addEventListener("pointermove", (event) => {
  showCoordinates(event);
  tool?.hover?.(event);
});
overlay.addEventListener("pointerleave", () => (byId("coordinates").hidden = true));
overlay.addEventListener("contextmenu", (event) => event.preventDefault());
overlay.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-clamp(event.deltaY, -120, 120) / 500), onScreen(unitsAt(event)));
});
byId("fit").onclick = fit;
byId("zoom").onclick = actualSize;
new ResizeObserver(layOut).observe(viewer);
