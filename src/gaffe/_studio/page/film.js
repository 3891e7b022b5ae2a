// The Film tool: shows the frame under the playhead; a click finds a line, and a drag moves a node.

import { ask, askPicture, latestOnly } from "./api.js";
import { byId, html } from "./dom.js";
import { toast } from "./messages.js";
import { zoomSheet } from "./ruler.js";
import { on, save, store, tell } from "./store.js";
import { goTo, pause, playOrPause, playhead, setRange, step, stretch, toggle } from "./transport.js";
import * as viewer from "./viewer.js";

const BYTES_KEPT = 400e6;
const TALLEST = 2160;
const kept = new Map();
let isActive = false;
let picked = null;
let shift = null;

export const previewHeight = () => +byId("quality").value || Math.min(store.film.size[1], TALLEST);

async function pictureOf(fields) {
  const key = JSON.stringify([store.film.build, fields]);
  const picture = kept.get(key) ?? (await askPicture("frame", fields));
  // Once it is full, it keeps what it has: a loop would push each frame out just before its turn.
  if (kept.size * picture.image.data.length < BYTES_KEPT) kept.set(key, picture);
  return picture;
}

const showFrame = latestOnly(async () => {
  if (!isActive || !store.film) return;
  const { frame, onion, isPlaying } = playhead;
  const fields = { frame, height: previewHeight(), onion: onion && !isPlaying };
  byId("viewer").ariaBusy = true;
  const stop = (failure) => {
    if (playhead.isPlaying) goTo(frame);
    tell("shown", failure.build);
    throw failure;
  };
  const picture = await pictureOf(fields).catch(stop).finally(() => (byId("viewer").ariaBusy = false));
  if (!isActive) return;
  viewer.show(picture, store.film.size);
  showSlots(picture.slots);
  Object.assign(byId("picture").dataset, { frame, build: picture.build });
  tell("shown", picture.build);
});

function showSlots(slots) {
  const line = ({ number, name, row, motion, place }) =>
    html(
      "div",
      { onclick: () => tell("chosen", place) },
      html("span", { class: "dim" }, `${number}`),
      row === name ? name : `${name} ${row}`,
      html("span", { class: "end" }, name === "nop" ? "" : motion),
    );
  byId("slots-panel").hidden = !slots;
  byId("slots").replaceChildren(...(slots ?? []).map(line));
}

function setPicked(found, by = null) {
  [picked, shift] = [found, by];
  viewer.redraw();
}

function press(down) {
  if (!store.film) return;
  pause();
  const [{ epoch }, { build }] = [store.state, store.film];
  const at = viewer.unitsAt(down);
  const where = { frame: playhead.frame, height: previewHeight() };
  const picking = ask("pick", { ...where, at, outermost: down.shiftKey });
  picking.then((found) => {
    setPicked(found);
    tell("chosen", found.place);
  });
  const moved = (event) => ({ x: viewer.unitsAt(event).x - at.x, y: viewer.unitsAt(event).y - at.y });
  viewer.followEdit(down, {
    // A save makes the outline stale.
    show: (event) => picking.then((found) => setPicked(build === store.film.build ? found : null, event && moved(event))),
    async save(event) {
      const { handle, name, outline } = await picking;
      if (!handle) return outline.length && toast(`${name} has no \`at\` of two plain numbers`, "refusal");
      await save({ do: "move node", ...where, row: handle.row, by: moved(event), epoch });
      tell("chosen", handle.place);
    },
  });
}

function marks() {
  const isDragged = shift && picked?.handle;
  const { name, outline = [] } = (isDragged ? picked.handle : picked) ?? {};
  const corners = isDragged ? outline.map(({ x, y }) => ({ x: x + shift.x, y: y + shift.y })) : outline;
  if (!corners.length) return [];
  return [viewer.shape("polygon", isDragged ? "picked dragged" : "picked", corners), viewer.label(viewer.keptInView(corners[0]), name)];
}

const stride = (event) => (event.shiftKey ? Math.round(store.film.fps) : 1);

export const filmTool = {
  isUsable: () => true,
  enter() {
    isActive = true;
    showFrame();
  },
  leave() {
    isActive = false;
    pause();
  },
  press,
  marks,
  keys: {
    " ": playOrPause,
    arrowleft: (event) => step(-stride(event)),
    arrowright: (event) => step(stride(event)),
    ",": () => step(-1),
    ".": () => step(1),
    home: () => goTo(stretch()[0]),
    end: () => goTo(stretch()[1]),
    i: () => setRange([playhead.frame, Math.max(playhead.frame, stretch()[1])]),
    o: () => setRange([Math.min(playhead.frame, stretch()[0]), playhead.frame]),
    x: () => setRange(null),
    l: () => toggle("loop"),
    k: () => toggle("onion"),
    m: () => toggle("sound"),
    "[": () => zoomSheet(0.5),
    "]": () => zoomSheet(2),
    escape: () => setPicked(null),
  },
};

on("film", () => kept.clear());
on("playhead", () => {
  picked = null;
  showFrame();
});
byId("quality").addEventListener("change", () => {
  kept.clear();
  showFrame();
});
