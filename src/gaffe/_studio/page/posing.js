// A pose of a puppet: a Map from the keys of the joints that were turned to their angles.

import { clamp } from "./dom.js";

const DEGREE = Math.PI / 180;
// A leg that is drawn bent by more than this shows which way its knee goes.
const PLAINLY_BENT = 20 * DEGREE;

const heading = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);
const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);
const nearest = (angle, near = 0) => angle - 2 * Math.PI * Math.round((angle - near) / (2 * Math.PI));
const allowed = ({ limits }, angle) => (limits ? clamp(angle, ...limits) : angle);

export const angleOf = (pose, joint) => allowed(joint, pose.get(joint.key) ?? joint.angle);
export const degrees = (angle) => Math.round(angle / DEGREE) + 0;

// Whole degrees, so that the text is the pose that shows.
const turn = (pose, joint, angle) => pose.set(joint.key, degrees(allowed(joint, nearest(angle, angleOf(pose, joint)))) * DEGREE);

// The joints where the pose puts them. Each comes after its parent, so one pass places them all.
export function posed({ joints }, pose) {
  const places = [{ ...joints[0], turned: 0 }];
  for (const joint of joints.slice(1)) {
    const { x, y, turned } = places[joint.parent];
    const [length, way] = [distance(joints[joint.parent], joint), heading(joints[joint.parent], joint) + turned];
    places.push({ ...joint, x: x + length * Math.cos(way), y: y + length * Math.sin(way), turned: turned + angleOf(pose, joint) });
  }
  return places;
}

// Turns a joint as far as the pointer has gone round it.
export function swing(rig, pose, index, from, to) {
  const hinge = posed(rig, pose)[index];
  turn(pose, hinge, angleOf(pose, hinge) + nearest(heading(hinge, to) - heading(hinge, from)));
}

// Bends the two bones above a hand or a foot, so that it comes as near to the target as it can.
// With `isFlipped`, the elbow or knee goes the less usual way.
export function reach(rig, pose, index, target, isFlipped) {
  const { joints, drawn } = rig;
  const end = joints[index];
  const middle = joints[end.parent];
  const top = joints[middle.parent];
  const start = posed(rig, pose)[middle.parent];
  const [upper, lower] = [distance(top, middle), distance(middle, end)];
  const drawnBend = nearest(heading(middle, end) - heading(top, middle));
  const size = Math.acos(clamp((distance(start, target) ** 2 - upper ** 2 - lower ** 2) / (2 * upper * lower || 1), -1, 1));

  // Elbows go out, and down. Knees go the way that the figure faces, or outwards if it is seen from the front.
  const out = Math.sign(top.x - joints[top.parent].x);
  const liked = end.endsLimb === "arm" ? { x: out, y: 0.3 } : { x: { right: 1, left: -1, front: out }[drawn], y: -0.3 };
  const isAsDrawn = end.endsLimb === "leg" && Math.abs(drawnBend) > PLAINLY_BENT;
  const [best] = [size, -size]
    .map((wanted) => {
      const bend = drawnBend + allowed(middle, wanted - drawnBend);
      const way = heading(start, target) - Math.atan2(lower * Math.sin(bend), upper + lower * Math.cos(bend));
      const merit = isAsDrawn ? Math.sign(drawnBend * wanted) : liked.x * Math.cos(way) + liked.y * Math.sin(way);
      return { bend, way, merit: (isFlipped ? -merit : merit) - 10 * Math.abs(bend - wanted) };
    })
    .sort((a, b) => b.merit - a.merit);
  pose.set(middle.key, degrees(best.bend - drawnBend) * DEGREE);
  turn(pose, top, best.way - heading(top, middle) - (start.turned - angleOf(pose, top)));
}

// Members for the script, which go to this pose from any other of the same joints.
export function poseText({ name, joints }, pose) {
  const turned = joints.filter(({ key }) => pose.has(key));
  const line = (joint) => `  to(${joint.key === joint.name ? `${name}.` : ""}${joint.key}, angle: ${degrees(angleOf(pose, joint))}deg);\n`;
  return turned.length ? `thread(0.5s, ease: in_out) {\n${turned.map(line).join("")}}\n` : "";
}
