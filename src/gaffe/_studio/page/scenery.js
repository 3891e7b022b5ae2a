// The Scenery tool: places and drags points, and joins them into regions.

import { askPicture, latestOnly } from "./api.js";
import { byId, follow, html, once, setPressed } from "./dom.js";
import { on, save, store, tell } from "./store.js";
import * as viewer from "./viewer.js";

const isActive = () => document.body.dataset.tool === "scenery";
let isPickingColor = false;
// The points of the outline in progress, each with `isNew` if it was placed for this outline.
let outline = [];
let chosenRegion = null;
let dragged = null;

const scenery = () => store.film.scenery;
const points = () => scenery().points.map((point) => (point.name === dragged?.name ? dragged : point));

const names = (points) => points.map(({ name }) => name);
const isTaken = () => names(scenery().regions).includes(byId("region-name").value.trim());

function crossesItself(corners) {
  const side = (a, b, c) => Math.sign((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
  const straddles = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0;
  const edges = corners.map((corner, index) => [corners.at(index - 1), corner]);
  return edges.some((edge, index) => edges.slice(index + 2).some((other) => straddles(edge, other) && straddles(other, edge)));
}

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
    html("button", { "aria-label": `Redraw ${name}`, onclick: () => redraw(name, color) }, "Redraw"),
    html("button", { "aria-label": `Delete ${name}`, onclick: once(() => save({ do: "remove region", name })) }, "×"),
  );
}

function redraw(name, color) {
  [outline, chosenRegion, byId("region-name").value] = [[], name, name];
  byId("region-auto").checked = color === "auto";
  if (color !== "auto") byId("region-color").value = color;
  update();
}

// A point that an editor has renamed is known by its place.
function foundAgain({ name, x, y, isNew }) {
  const all = scenery().points;
  const found = all.find((point) => point.name === name) ?? all.find((point) => point.x === x && point.y === y);
  return found ? { ...found, isNew } : [];
}

function update() {
  outline = outline.flatMap(foundAgain);
  byId("outline").textContent =
    names(outline).join(" → ") || "Click the corners in order. The region turns about its first, and its last stays put.";
  byId("crossing").hidden = !crossesItself(outline);
  Object.assign(byId("region-save"), { disabled: outline.length < 3, textContent: isTaken() ? "Replace region" : "Save region" });
  setPressed(byId("dropper"), isPickingColor);
  byId("regions").replaceChildren(...scenery().regions.map(regionRow));
  viewer.redraw();
}

function marks() {
  if (!scenery()) return [];
  const byName = new Map(points().map((point) => [point.name, point]));
  const corners = (names) => names.map((name) => byName.get(name)).filter(Boolean);
  const drawn = names(outline);
  const lit = drawn.length ? drawn : (scenery().regions.find(({ name }) => name === chosenRegion)?.points ?? []);
  const kind = (name) => (name === lit[0] ? "hinge" : drawn.includes(name) ? "chosen" : "");
  const shape = (tag, kind, places) => viewer.shape(tag, crossesItself(places) ? `${kind} crossed` : kind, places);
  return [
    ...scenery().regions.map(({ name, points }) =>
      shape("polygon", name === chosenRegion ? "region chosen" : "region", corners(points)),
    ),
    shape("polyline", "draft", corners(drawn)),
    ...points().flatMap((point) => viewer.handle(point, point.name, kind(point.name))),
  ];
}

function join(point) {
  const others = outline.filter(({ name }) => name !== point.name);
  if (point.name === outline[0]?.name && outline.length > 2) byId("region-name").focus();
  else outline = others.length < outline.length ? others : [...outline, point];
  if (!isTaken()) chosenRegion = null;
  tell("chosen", point.place);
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
  const place = async (at) => {
    await save({ do: "add point", at });
    join({ ...scenery().points.at(-1), isNew: true });
  };
  const at = viewer.placeOnPicture(down);
  if (!point) return follow(down, { click: (_, isSecond) => at && !isSecond && place(at) });
  viewer.followEdit(down, {
    click: (_, isSecond) => isSecond || join(point),
    show(event) {
      dragged = event && { ...point, ...viewer.placeOnPicture(event) };
      viewer.redraw();
    },
    async save(event) {
      await save({ do: "move point", name: point.name, at: viewer.placeOnPicture(event) });
      tell("chosen", point.place);
    },
  });
}

function letGo() {
  [outline, chosenRegion, isPickingColor] = [[], null, false];
  update();
}

async function clear() {
  const used = scenery().regions.flatMap(({ points }) => points);
  const loose = names(outline.filter(({ name, isNew }) => isNew && !used.includes(name)));
  if (loose.length) await save({ do: "remove points", names: loose });
  letGo();
}

function refresh() {
  update();
  showArt();
}

const removePoint = once(() => outline.length && save({ do: "remove points", names: [outline.at(-1).name] }));

export const sceneryTool = {
  isUsable: ({ film }) => film?.scenery,
  enter: refresh,
  press,
  marks,
  keys: { escape: letGo, delete: removePoint, backspace: removePoint },
};

byId("region-form").onsubmit = async (event) => {
  event.preventDefault();
  const name = byId("region-name").value.trim();
  const color = byId("region-auto").checked ? "auto" : byId("region-color").value;
  await save({ do: isTaken() ? "redraw region" : "add region", name, color, points: names(outline) });
  [outline, chosenRegion, byId("region-name").value] = [[], name, ""];
  document.activeElement.blur();
  tell("chosen", scenery().regions.find((region) => region.name === name).place);
  update();
};
byId("region-color").oninput = () => (byId("region-auto").checked = false);
byId("region-name").oninput = update;
byId("outline-clear").onclick = once(clear);
byId("dropper").onclick = () => {
  isPickingColor = !isPickingColor;
  update();
};
on("film", () => isActive() && refresh());
