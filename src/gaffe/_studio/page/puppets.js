// The Puppets tool: places, names and drags joints and faces, and poses a puppet.
// The chosen puppet and joint are kept by their keys, since an editor may add others. "" is the puppet itself.

import { askPicture, latestOnly } from "./api.js";
import { byId, follow, html, once, setPressed } from "./dom.js";
import { toast } from "./messages.js";
import { angleOf, degrees, posed, poseText, reach, swing } from "./posing.js";
import { change, on, save, store, tell } from "./store.js";
import { isTrying, setPuppet, stopTrial } from "./trials.js";
import * as viewer from "./viewer.js";

const isActive = () => document.body.dataset.tool === "puppets";
let isPosing = false;
let puppet = null;
let chosen = "";
let dragged = null;
let pose = new Map();
let trialText = "";
// The puppet whose own picture is up. Until that has come, places on the screen would be another picture's.
let shownPuppet = null;
// A click or a new name takes effect at once, so `chosen` may be a joint whose save is still under way.
let unsaved = 0;
let lastNumber = 0;
let nameShown = "";
const field = byId("joint-name");

const rig = () => store.state.puppets.find(({ key }) => key === puppet);
const isReady = () => rig() && shownPuppet === puppet && !isTrying();
const chosenJoint = () => rig().joints.find(({ key }) => key === chosen);
const features = () => rig().features.map((each, feature) => (feature === dragged?.feature ? dragged : { ...each, feature }));
const joints = () => (isPosing ? posed(rig(), pose) : rig().joints.map((joint) => (joint.key === dragged?.key ? dragged : joint)));

const showArt = latestOnly(async () => {
  if (!rig() || isTrying()) return;
  const angles = Object.fromEntries(isPosing ? rig().joints.map((joint) => [joint.key, angleOf(pose, joint)]) : []);
  const asked = puppet;
  const picture = await askPicture("art", { puppet, angles });
  if (!isActive() || !rig() || isTrying() || asked !== puppet) return;
  shownPuppet = puppet;
  viewer.show({ ...picture, fit: rig().box }, rig().size);
});

function bone(from, to, isChosen) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const flank = (side) => ({ x: from.x + across * 0.18 - down * side, y: from.y + down * 0.18 + across * side });
  return viewer.shape("polygon", isChosen ? "bone chosen" : "bone", [from, flank(0.06), to, flank(-0.06)]);
}

function jointHandle(joint) {
  const turned = isPosing && pose.has(joint.key) ? ` ${degrees(angleOf(pose, joint))}deg` : "";
  const isGrip = isPosing && joint.endsLimb;
  return viewer.handle(joint, joint.name + turned, joint.key === chosen ? "chosen" : isGrip ? "grip" : "", isGrip ? 8 : 4);
}

function marks() {
  if (!isReady()) return [];
  const places = joints();
  return [
    ...places.flatMap((joint) => (joint.parent ? bone(places[joint.parent], joint, joint.key === chosen) : [])),
    ...places.slice(1).flatMap(jointHandle),
    ...(isPosing ? [] : features()).flatMap((feature) => viewer.handle(feature, feature.name, "feature", 7)),
  ];
}

function hint({ name, from }) {
  if (isTrying()) return "This is a trial, and nothing is saved. Esc, or a click on the picture, ends it.";
  if (isPosing) return "Drag a hand or a foot; Alt bends the limb the other way. Drag another joint to swing its bone, or Shift+drag to turn the joint itself.";
  if (from === "file") return `${name} comes from the skeleton file. Drag a joint to move it.`;
  return `Drag a joint${rig().features.length ? ", an eye or the mouth" : ""} to move it. Click the picture to add a joint to ${name}.`;
}

function showText() {
  const text = isTrying() ? trialText : isPosing ? poseText(rig(), pose) : "";
  byId("copied").hidden = !text;
  byId("copied-text").textContent = text;
  byId("pose-reset").hidden = isTrying();
}

function update() {
  const { joints, needs, lacks, features } = rig();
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
  const { name, from = "script" } = chosenJoint() ?? { name: chosen };
  byId("puppet-hint").textContent = hint({ name, from });
  Object.assign(byId("needs"), { hidden: !needs.length, textContent: `The script needs ${needs.join(", ")}.` });
  byId("needed").replaceChildren(...[...new Set([...needs, ...lacks])].map((value) => html("option", { value })));
  if (field !== document.activeElement || name !== nameShown) field.value = nameShown = name;
  field.disabled = byId("joint-remove").disabled = !chosen || from !== "script";
  byId("joints-find").hidden = joints.length > 1;
  Object.assign(byId("face-add"), { hidden: features.at(-1)?.name === "mouth", textContent: features.length ? "Add a mouth" : "Add a face" });
  byId("rigging").hidden = isPosing || isTrying();
  setPressed(byId("place"), !isPosing && !isTrying());
  setPressed(byId("pose"), isPosing && !isTrying());
  showText();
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

function dragPose(down, index) {
  const { parent, endsLimb } = rig().joints[index];
  const hinge = down.shiftKey ? index : parent;
  if (!hinge) return;
  const before = pose;
  // Shift+drag starts on the hinge itself, so its turn counts from a little way out.
  let from = down.shiftKey ? null : viewer.unitsAt(down);
  const setPose = (newPose) => {
    pose = newPose;
    showText();
    viewer.redraw();
    showArt();
  };
  follow(down, {
    move(event) {
      const at = viewer.unitsAt(event);
      const isReach = endsLimb && !down.shiftKey;
      const newPose = new Map(isReach ? pose : before);
      if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 20) from ??= at;
      if (isReach) reach(rig(), newPose, index, at, event.altKey);
      else if (from) swing(rig(), newPose, hinge, from, at);
      setPose(newPose);
    },
    cancel: () => setPose(before),
  });
}

function dragPlace(down, thing, fields) {
  viewer.followEdit(down, {
    click: (_, isSecond) => isSecond && field.select(),
    show(event) {
      dragged = event && { ...thing, ...viewer.placeOnPicture(event) };
      viewer.redraw();
    },
    async save(event) {
      await save({ ...fields, puppet, at: viewer.placeOnPicture(event) });
      tell("chosen", (rig().features[thing.feature] ?? chosenJoint()).place);
    },
  });
}

function press(down) {
  if (!isReady()) return stopTrial();
  const handles = [...joints().slice(1), ...(isPosing ? [] : features())];
  const index = viewer.nearest(handles, down);
  const thing = handles[index];
  if (thing?.key) {
    choose(thing.key);
    if (isPosing) dragPose(down, index + 1);
    else dragPlace(down, thing, { do: "move joint", joint: thing.key });
  } else if (thing) {
    choose("");
    tell("chosen", thing.place);
    dragPlace(down, thing, { do: "move face", feature: thing.feature });
  } else if (!isPosing) {
    const at = viewer.placeOnPicture(down);
    const place = () => (chosenJoint()?.from === "file" ? choose("") : add(at));
    follow(down, { click: (_, isSecond) => (isSecond ? field.select() : at && place()) });
  }
}

function refresh() {
  const { puppets } = store.state;
  if (!rig()) [puppet, chosen, pose] = [(puppets.find(({ needs }) => needs.length) ?? puppets[0])?.key, "", new Map()];
  byId("no-puppets").hidden = !!rig();
  byId("puppet-panel").hidden = !rig();
  setPuppet(rig());
  if (!rig()) return viewer.clear();
  byId("puppet").replaceChildren(...puppets.map(({ key }) => html("option", { value: key }, key)));
  byId("puppet").value = puppet;
  update();
  showArt();
}

function setPosing(posing) {
  isPosing = posing;
  stopTrial();
  refresh();
}

function showPuppet(key) {
  [puppet, chosen, pose] = [key, "", new Map()];
  viewer.fit();
  refresh();
  if (rig()) choose("");
}

const remove = once(async () => {
  if (!chosen || !chosenJoint() || isPosing || isTrying()) return;
  const parent = rig().joints[chosenJoint().parent];
  await save({ do: "remove joint", puppet, joint: chosen });
  choose(parent.key);
});

const letGo = () => (isTrying() ? stopTrial() : rig() && choose(""));

export const puppetTool = {
  get margins() {
    return isTrying() ? 1 : 4;
  },
  isUsable: ({ film, puppets }) => film || puppets.length,
  enter: refresh,
  leave() {
    shownPuppet = null;
    stopTrial();
  },
  press,
  marks,
  keys: { p: () => setPosing(!isPosing), escape: letGo, delete: remove, backspace: remove },
};

byId("place").onclick = () => setPosing(false);
byId("pose").onclick = () => setPosing(true);
byId("pose-reset").onclick = () => {
  pose = new Map();
  refresh();
};
byId("copy").onclick = () => {
  navigator.clipboard.writeText(byId("copied-text").textContent).then(
    () => toast("Copied"),
    () => toast("The browser will not copy it, so select the text.", "refusal"),
  );
};
byId("joints-find").onclick = once(() => save({ do: "find joints", puppet }));
byId("face-add").onclick = once(() => save({ do: "add face", puppet }));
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
  target.blur();
  showPuppet(target.value);
};
on("state", () => isActive() && refresh());
on("puppet", (key) => {
  setPosing(false);
  showPuppet(key);
});
on("trial", (text) => {
  [trialText, shownPuppet] = [text, null];
  if (!isActive() || !rig()) return;
  update();
  showArt();
});
