// The Puppets tool: places, names and drags joints, and tries a bend.
// The chosen puppet and joint are kept by their keys, since an editor may add others. "" is the puppet itself.

import { askPicture, latestOnly } from "./api.js";
import { byId, follow, html, once, setPressed } from "./dom.js";
import { change, on, save, store, tell } from "./store.js";
import * as viewer from "./viewer.js";

const isActive = () => document.body.dataset.tool === "puppets";
let isBending = false;
let puppet = null;
let chosen = "";
let dragged = null;
let angles = new Map();
// A click or a new name takes effect at once, so `chosen` may be a joint whose save is still under way.
let unsaved = 0;
let lastNumber = 0;
let nameShown = "";
const field = byId("joint-name");

const rig = () => store.state.puppets.find(({ key }) => key === puppet);
const chosenJoint = () => rig().joints.find(({ key }) => key === chosen);

const showArt = latestOnly(async () => {
  const picture = await askPicture("art", { puppet, angles: isBending ? Object.fromEntries(angles) : {} });
  if (isActive()) viewer.show(picture, rig().size);
});

// Each joint comes after its parent, so one pass places them all.
function posed() {
  const { joints } = rig();
  if (!isBending) return joints.map((joint) => (joint.key === dragged?.key ? dragged : joint));
  const places = [{ ...joints[0], turn: 0 }];
  for (const joint of joints.slice(1)) {
    const { x, y, turn } = places[joint.parent];
    const [across, down] = [joint.x - joints[joint.parent].x, joint.y - joints[joint.parent].y];
    places.push({
      ...joint,
      x: x + across * Math.cos(turn) - down * Math.sin(turn),
      y: y + across * Math.sin(turn) + down * Math.cos(turn),
      turn: turn + (angles.get(joint.key) ?? 0),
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
  const captioned = ({ key, name }) => {
    const degrees = isBending ? Math.round(((angles.get(key) ?? 0) * 180) / Math.PI) : 0;
    return degrees ? `${name} ${degrees}deg` : name;
  };
  return [
    ...places.flatMap((joint) => (joint.parent ? bone(places[joint.parent], joint, joint.key === chosen) : [])),
    ...places.flatMap((joint, index) => {
      const kind = joint.key === chosen ? "chosen" : captioned(joint) === joint.name ? "" : "hinge";
      return index ? viewer.handle(joint, captioned(joint), kind) : [];
    }),
  ];
}

function update() {
  const { joints, needs } = rig();
  if (!chosenJoint() && !unsaved) chosen = "";
  const depth = (index) => (index ? 1 + depth(joints[index].parent) : 0);
  const row = ({ key, name, x, y }, index) =>
    html(
      "div",
      { class: key === chosen ? "chosen" : "", onclick: () => choose(key) },
      html("span", { style: { "margin-left": `${12 * depth(index)}px` } }, name),
      html("span", { class: "end digits" }, index ? `${+x.toFixed(3)}, ${+y.toFixed(3)}` : ""),
    );
  byId("joints").replaceChildren(...joints.map(row));
  const { name, isListed } = chosenJoint() ?? { name: chosen };
  byId("puppet-hint").textContent = isBending
    ? "Drag a joint to swing its bone. A trial is not saved."
    : isListed
      ? `${name} comes from the skeleton file. Drag a joint to move it.`
      : `Click the picture to add a joint to ${name}, or drag one to move it.`;
  Object.assign(byId("needs"), { hidden: !needs.length, textContent: `The script needs ${needs.join(", ")}.` });
  byId("needed").replaceChildren(...needs.map((value) => html("option", { value })));
  if (field !== document.activeElement || name !== nameShown) field.value = nameShown = name;
  field.disabled = !chosen || isListed;
  byId("joint-remove").disabled = !chosen || isListed;
  setPressed(byId("place"), !isBending);
  setPressed(byId("bend"), isBending);
  viewer.redraw();
}

function choose(key) {
  chosen = key;
  update();
  byId("joints").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  if (chosenJoint()) tell("chosen", chosenJoint().place);
}

// Saves an edit of the chosen joint, which leaves the joint `name` chosen unless it is refused.
async function saveAs(name, fields) {
  const joint = chosen;
  unsaved++;
  choose(name);
  try {
    await save({ ...fields, puppet, joint, name });
  } catch (refusal) {
    if (chosen === name) chosen = joint;
    throw refusal;
  } finally {
    unsaved--;
    choose(chosen);
  }
}

function add(at) {
  let number = unsaved ? lastNumber + 1 : 1;
  while (rig().joints.some(({ name }) => name === `joint${number}`)) number++;
  lastNumber = number;
  saveAs(`joint${number}`, { do: "add joint", at });
  field.select();
}

function rename() {
  const name = field.value.trim();
  if (name && name !== nameShown && chosen) saveAs(name, { do: "rename joint" });
  else field.value = nameShown;
}

function swing(down) {
  const places = posed();
  const { parent } = chosenJoint();
  if (!parent) return;
  const hinge = places[parent];
  const heading = (event) => Math.atan2(viewer.unitsAt(event).y - hinge.y, viewer.unitsAt(event).x - hinge.x);
  const start = (angles.get(hinge.key) ?? 0) - heading(down);
  follow(down, {
    move(event) {
      const angle = start + heading(event);
      angles.set(hinge.key, Math.atan2(Math.sin(angle), Math.cos(angle)));
      viewer.redraw();
      showArt();
    },
  });
}

function drag(down) {
  const joint = chosenJoint();
  viewer.followEdit(down, {
    click: (_, isSecond) => isSecond && field.select(),
    show(event) {
      dragged = event && { ...joint, ...viewer.placeOnPicture(event) };
      viewer.redraw();
    },
    save: (event) => save({ do: "move joint", puppet, joint: joint.key, at: viewer.placeOnPicture(event) }),
  });
}

function press(down) {
  const index = 1 + viewer.nearest(posed().slice(1), down);
  if (index) {
    choose(rig().joints[index].key);
    (isBending ? swing : drag)(down);
  } else if (!isBending) {
    const at = viewer.placeOnPicture(down);
    const place = () => (chosenJoint()?.isListed ? choose("") : add(at));
    follow(down, { click: (_, isSecond) => (isSecond ? field.select() : at && place()) });
  }
}

function refresh() {
  const { puppets } = store.state;
  if (!rig()) [puppet, chosen, angles] = [(puppets.find(({ needs }) => needs.length) ?? puppets[0]).key, "", new Map()];
  byId("puppet").replaceChildren(...puppets.map(({ key }) => html("option", { value: key }, key)));
  byId("puppet").value = puppet;
  update();
  showArt();
}

function setBending(bending) {
  isBending = bending;
  refresh();
}

const remove = once(async () => {
  if (!chosen || !chosenJoint()) return;
  const parent = rig().joints[chosenJoint().parent];
  await save({ do: "remove joint", puppet, joint: chosen });
  choose(parent.key);
});

function letGo() {
  [chosen, angles] = ["", new Map()];
  refresh();
}

export const puppetTool = {
  margins: 4,
  isUsable: ({ puppets }) => puppets.length,
  enter: refresh,
  press,
  marks,
  keys: { b: () => setBending(!isBending), escape: letGo, delete: remove, backspace: remove },
};

byId("place").onclick = () => setBending(false);
byId("bend").onclick = () => setBending(true);
byId("joint-remove").onclick = remove;
field.onblur = rename;
field.onkeydown = (event) => {
  if (event.key === "Escape") field.value = nameShown;
  // With nothing typed, there is nothing for the field itself to undo.
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && field.value === nameShown) {
    event.preventDefault();
    field.blur();
    change("undo");
  }
};
byId("puppet").onchange = ({ target }) => {
  puppet = target.value;
  letGo();
};
on("state", () => isActive() && refresh());
