// The Puppets tool: places, names and drags joints, and tries a bend. Joint 0 is the puppet itself.

import { askPicture, latestOnly } from "./api.js";
import { byId, follow, html, setPressed } from "./dom.js";
import { on, save, store, tell } from "./store.js";
import * as viewer from "./viewer.js";

const isActive = () => document.body.dataset.tool === "puppets";
let isBending = false;
let puppet = 0;
let chosen = 0;
let dragged = null;
let angles = new Map();

const rig = () => store.film.puppets[puppet];
const edit = (verb, fields, epoch) => save({ do: `${verb} joint`, puppet, joint: chosen, ...fields }, epoch);

const showArt = latestOnly(async () => {
  const picture = await askPicture("art", { puppet, angles: isBending ? Object.fromEntries(angles) : {} });
  if (isActive()) viewer.show(picture, rig().size);
});

// Each joint comes after its parent, so one pass places them all.
function posed() {
  const { joints } = rig();
  if (!isBending) return joints.map((joint, index) => (index === chosen && dragged) || joint);
  const places = [{ ...joints[0], turn: 0 }];
  for (const joint of joints.slice(1)) {
    const { x, y, turn } = places[joint.parent];
    const [across, down] = [joint.x - joints[joint.parent].x, joint.y - joints[joint.parent].y];
    places.push({
      ...joint,
      x: x + across * Math.cos(turn) - down * Math.sin(turn),
      y: y + across * Math.sin(turn) + down * Math.cos(turn),
      turn: turn + (angles.get(joint.name) ?? 0),
    });
  }
  return places;
}

function bone(from, to, isChosen) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const flank = (side) => ({ x: from.x + across * 0.18 - down * side, y: from.y + down * 0.18 + across * side });
  return viewer.shape("polygon", isChosen ? "bone chosen" : "bone", [from, flank(0.06), to, flank(-0.06)]);
}

function marks() {
  if (!rig()) return [];
  const places = posed();
  const captioned = ({ name }) => {
    const degrees = isBending ? Math.round(((angles.get(name) ?? 0) * 180) / Math.PI) : 0;
    return degrees ? `${name} ${degrees}deg` : name;
  };
  return [
    ...places.flatMap((joint, index) => (joint.parent ? bone(places[joint.parent], joint, index === chosen) : [])),
    ...places.flatMap((joint, index) => {
      const kind = index === chosen ? "chosen" : captioned(joint) === joint.name ? "" : "hinge";
      return index ? viewer.handle(joint, captioned(joint), kind) : [];
    }),
  ];
}

function update() {
  const { joints } = rig();
  chosen = chosen < joints.length ? chosen : 0;
  const depth = (index) => (index ? 1 + depth(joints[index].parent) : 0);
  const row = ({ name, x, y }, index) =>
    html(
      "div",
      { class: index === chosen ? "chosen" : "", onclick: () => choose(index) },
      html("span", { style: { "margin-left": `${12 * depth(index)}px` } }, name),
      html("span", { class: "end digits" }, index ? `${+x.toFixed(3)}, ${+y.toFixed(3)}` : ""),
    );
  byId("joints").replaceChildren(...joints.map(row));
  const { name, isListed } = joints[chosen];
  byId("puppet-hint").textContent = isBending
    ? "Drag a joint to swing its bone. A trial is not saved."
    : isListed
      ? `${name} comes from the skeleton file. Drag a joint to move it.`
      : `Click the picture to add a joint to ${name}, or drag one to move it.`;
  Object.assign(byId("joint-name"), { value: name, disabled: !chosen || isListed });
  byId("joint-remove").disabled = !chosen || isListed;
  setPressed(byId("place"), !isBending);
  setPressed(byId("bend"), isBending);
  viewer.redraw();
}

function choose(index) {
  chosen = index;
  update();
  byId("joints").children[index].scrollIntoView({ block: "nearest" });
  tell("chosen", rig().joints[index].place);
}

async function add(event, epoch) {
  let number = 1;
  while (rig().joints.some(({ name }) => name === `joint${number}`)) number++;
  await edit("add", { name: `joint${number}`, at: viewer.roundedAt(event) }, epoch);
  choose(rig().joints.findIndex(({ name }) => name === `joint${number}`));
  byId("joint-name").select();
}

function swing(down) {
  const places = posed();
  const { parent } = places[chosen];
  if (!parent) return;
  const hinge = places[parent];
  const heading = (event) => Math.atan2(viewer.unitsAt(event).y - hinge.y, viewer.unitsAt(event).x - hinge.x);
  const start = (angles.get(hinge.name) ?? 0) - heading(down);
  follow(down, {
    move(event) {
      const angle = start + heading(event);
      angles.set(hinge.name, Math.atan2(Math.sin(angle), Math.cos(angle)));
      viewer.redraw();
      showArt();
    },
  });
}

function drag(down, epoch) {
  follow(down, {
    move(event) {
      dragged = { ...rig().joints[chosen], ...viewer.roundedAt(event) };
      viewer.redraw();
    },
    drop: (event) =>
      edit("move", { at: viewer.roundedAt(event) }, epoch).finally(() => {
        dragged = null;
        viewer.redraw();
      }),
  });
}

function press(down) {
  const { epoch } = store.state;
  const index = 1 + viewer.nearest(posed().slice(1), down);
  if (index) {
    choose(index);
    (isBending ? swing : drag)(down, epoch);
  } else if (!isBending) {
    follow(down, { click: () => (rig().joints[chosen].isListed ? choose(0) : add(down, epoch)) });
  }
}

function refresh() {
  const { puppets } = store.film;
  puppet = Math.min(puppet, puppets.length - 1);
  byId("puppet").replaceChildren(...puppets.map(({ name }) => html("option", {}, name)));
  byId("puppet").selectedIndex = puppet;
  update();
  showArt();
}

function setBending(bending) {
  isBending = bending;
  refresh();
}

async function remove() {
  if (!chosen) return;
  const { parent } = rig().joints[chosen];
  await edit("remove");
  choose(parent);
}

function letGo() {
  [chosen, angles] = [0, new Map()];
  refresh();
}

export const puppetTool = {
  margins: 4,
  isUsable: (film) => film.puppets.length,
  enter: refresh,
  press,
  marks,
  keys: { b: () => setBending(!isBending), escape: letGo, delete: remove, backspace: remove },
};

byId("place").onclick = () => setBending(false);
byId("bend").onclick = () => setBending(true);
byId("joint-remove").onclick = remove;
byId("joint-name").onchange = ({ target }) => edit("rename", { name: target.value.trim() }).finally(update);
byId("puppet").onchange = ({ target }) => {
  puppet = target.selectedIndex;
  letGo();
};
on("film", () => isActive() && refresh());
