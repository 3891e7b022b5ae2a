// The Scenery tool: places and drags points, and joins them into regions.

import { askPicture, latestOnly } from "./api.js";
import { byId, follow, html, once, setPressed } from "./dom.js";
import { on, save, store, tell } from "./store.js";
import * as viewer from "./viewer.js";

const isActive = () => document.body.dataset.tool === "scenery";
let isPickingColor = false;
let outline = [];
let chosenRegion = null;
let dragged = null;

const scenery = () => store.film.scenery;
const points = () => scenery().points.map((point) => (point.name === dragged?.name ? dragged : point));

const showArt = latestOnly(async () => {
  const picture = await askPicture("art");
  if (isActive()) viewer.show(picture, scenery().size);
});

function regionRow({ name, color, place }) {
  const recolor = (to) => save({ do: "color region", name, color: to });
  const isAuto = color === "auto";
  const swatch = { type: "color", value: isAuto ? "#808080" : color, "aria-label": `Colour of ${name}` };
  const choose = ({ target }) => {
    if (target.matches("input, button")) return;
    chosenRegion = name;
    tell("chosen", place);
    update();
  };
  return html(
    "div",
    { class: name === chosenRegion ? "chosen" : "", onclick: choose },
    html("input", { ...swatch, onchange: ({ target }) => recolor(target.value) }),
    name,
    html("button", { class: "end", "aria-pressed": isAuto, onclick: () => recolor("auto") }, "auto"),
    html("button", { "aria-label": `Delete ${name}`, onclick: once(() => save({ do: "remove region", name })) }, "×"),
  );
}

function update() {
  outline = outline.filter((name) => scenery().points.some((point) => point.name === name));
  byId("outline").textContent =
    outline.join(" → ") || "Click the corners in order. The region turns about its first, and its last stays put.";
  byId("region-save").disabled = outline.length < 3;
  setPressed(byId("dropper"), isPickingColor);
  byId("regions").replaceChildren(...scenery().regions.map(regionRow));
  viewer.redraw();
}

function marks() {
  if (!scenery()) return [];
  const byName = new Map(points().map((point) => [point.name, point]));
  const corners = (names) => names.map((name) => byName.get(name)).filter(Boolean);
  const lit = outline.length ? outline : (scenery().regions.find(({ name }) => name === chosenRegion)?.points ?? []);
  const kind = (name) => (name === lit[0] ? "hinge" : outline.includes(name) ? "chosen" : "");
  return [
    ...scenery().regions.map(({ name, points }) =>
      viewer.shape("polygon", name === chosenRegion ? "region chosen" : "region", corners(points)),
    ),
    viewer.shape("polyline", "draft", corners(outline)),
    ...points().flatMap((point) => viewer.handle(point, point.name, kind(point.name))),
  ];
}

function join({ name, place }) {
  if (name === outline[0] && outline.length > 2) byId("region-name").focus();
  else outline = outline.includes(name) ? outline.filter((each) => each !== name) : [...outline, name];
  chosenRegion = null;
  tell("chosen", place);
  update();
}

function pickColor(event) {
  byId("region-color").value = viewer.colorAt(viewer.unitsAt(event));
  byId("region-auto").checked = isPickingColor = false;
  update();
}

function press(down) {
  if (isPickingColor || down.altKey) return pickColor(down);
  const point = points()[viewer.nearest(points(), down)];
  const place = async () => {
    await save({ do: "add point", at: viewer.roundedAt(down) });
    join(scenery().points.at(-1));
  };
  if (!point) return follow(down, { click: place });
  follow(down, {
    click: () => join(point),
    move(event) {
      dragged = { ...point, ...viewer.roundedAt(event) };
      viewer.redraw();
    },
    async drop(event) {
      await save({ do: "move point", name: point.name, at: viewer.roundedAt(event) }).finally(() => {
        dragged = null;
        viewer.redraw();
      });
      tell("chosen", point.place);
    },
  });
}

function clear() {
  [outline, chosenRegion, isPickingColor] = [[], null, false];
  update();
}

function refresh() {
  update();
  showArt();
}

const removePoint = once(() => outline.length && save({ do: "remove point", name: outline.at(-1) }));

export const sceneryTool = {
  isUsable: (film) => film.scenery,
  enter: refresh,
  press,
  marks,
  keys: { escape: clear, delete: removePoint, backspace: removePoint },
};

byId("region-form").onsubmit = async (event) => {
  event.preventDefault();
  const name = byId("region-name").value.trim();
  const color = byId("region-auto").checked ? "auto" : byId("region-color").value;
  await save({ do: "add region", name, color, points: outline });
  [outline, chosenRegion, byId("region-name").value] = [[], name, ""];
  document.activeElement.blur();
  tell("chosen", scenery().regions.at(-1).place);
  update();
};
byId("region-color").oninput = () => (byId("region-auto").checked = false);
byId("outline-clear").onclick = clear;
byId("dropper").onclick = () => {
  isPickingColor = !isPickingColor;
  update();
};
on("film", () => isActive() && refresh());
