# The character and the props that the principles share.
let ink = "#33283a";
let paper = "#fffaf0";
let coral = "#ee6c4d";
let teal = "#7cc0b5";

# Its origin is between its feet, so it squashes and leans from the ground.
actor chick(color = "#f6c453") {
  path legs("M -8 -16 V -2 H 1 M 8 -16 V -2 H 17", stroke: ink, stroke_width: 3);
  group body(y: -14) {
    path tuft("M -2 2 Q -16 -10 -11 -20 Q -3 -19 0 -8 Q 1 -24 10 -24 Q 15 -11 3 2 Z", y: -68,
      fill: coral, stroke: ink, stroke_width: 3);
    path tail("M 0 10 Q -14 3 -15 -13 Q -7 -9 2 -9 Z", at: (-31, -30), fill: color, stroke: ink, stroke_width: 3);
    ellipse belly((74, 70), y: -35, fill: color, stroke: ink, stroke_width: 3);
    path wing("M -2 -5 Q -13 -1 -24 -3 Q -22 15 -8 15 Q 2 14 3 5", at: (-15, -31), fill: color, stroke: ink, stroke_width: 3);
    circle cheek(5.5, at: (3, -30), fill: "#ee6c4d80");
    path beak("M 0 -6 L 15 -1 L 0 6 Q -4 0 0 -6 Z", at: (18, -33), fill: coral, stroke: ink, stroke_width: 2.5);
    group eyes(at: (16, -45)) {
      for x in [-9, 10] { ellipse eye((8, 11), x: x, fill: ink) { circle glint(1.6, at: (1.3, -2.3), fill: "white"); } }
    }
  }
}

actor skateboard() {
  rect deck((86, 7), y: -17, corner: 3.5, fill: teal, stroke: ink, stroke_width: 3);
  for x in [-26, 26] { circle wheel(6, at: (x, -7), fill: paper, stroke: ink, stroke_width: 3); }
}

actor ground() {
  path line("M 20 1 H 620", stroke: "#cdbfa8", stroke_width: 3);
}

# A crouch, and a jump on a parabola.
action hop(who, dx, height, length) {
  cycle(length / 3, ease: out) { squash(who, 25%); }
  to(who, x: who.x + dx, arc: height, over: length);
}

action blink(who) {
  cycle(0.2s) { scale(who.eyes, (1, 0.1)); }
}
