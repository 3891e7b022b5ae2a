# A flag is hoisted on a hilltop while the wind gets up. A balloon tugs at its string.
# Click to blow a gust from that side.
#   gaffe play flag.g
#   gaffe flag.g --input flag.jsonl
fps = 30;
background = linear(["#58b0ee", "#d9f2ff"]);

var breeze = 170;
var gust = 0;
var height = 0;

actor cloud() {
  ellipse base((190, 56), fill: "white");
  circle left(38, at: (-28, -24), fill: "white");
  circle right(28, at: (28, -20), fill: "white");
}
cloud near(at: (820 + 16 * time / 1s, 150));
cloud far(at: (90 + 9 * time / 1s, 260), scale: 0.6, opacity: 0.8);
path hills("M0 720V590Q220 500 520 600T1280 540V720Z", fill: "#9bd38a");
path hill("M0 720V680Q420 560 1280 690V720Z", fill: "#5fb865");

rect pole((14, 580), corner: 5, at: (420, 360), fill: linear(["#fffaf0", "#c9bda8"], from: (0, 0), to: (14, 0)));
circle knob(15, at: (420, 64), fill: radial(["#fff2b0", "#eba91f"], focus: (10, 9)));

# The flag hangs from five rings, which ride up the pole.
for i in 0..5 {
  circle ring(4, at: (430, 280 + i * 57.5 - height), stroke: "#7a5a3a", stroke_width: 2, z: 1);
}
rope halyard(from: (430, 84), to: (430, 570), length: 494, wind: breeze + gust, stroke: "#7a5a3a", stroke_width: 2);
cloth flag("flag.svg", pins: ring, wind: breeze + gust);
rope tail(from: (430, 570), length: 62, wind: breeze + gust, stroke: "#7a5a3a", stroke_width: 2);
rect cleat((9, 26), corner: 4, at: (430, 570), fill: "#4d4036");

# Gravity that pulls upwards makes a rope float, and the balloon is bound to its end.
rect peg((10, 34), corner: 3, at: (900, 648), fill: "#7a5a3a");
rope string(from: (900, 636), length: 200, gravity: -900, wind: (breeze + gust) * 0.7, stroke: "#fffaf0", stroke_width: 2);
group balloon(at: string.end, angle: (heading(string.from, string.end) + 90deg) * 0.8) {
  path knot("M-7 3L0-8 7 3Z", fill: "#7a4fd0");
  ellipse body((74, 90), y: -48, fill: radial(["#d9c4ff", "#8a5ce6"], focus: (22, 22)));
}

on press {
  to(gust, pointer.x < pole.x ? 400 : -1100, over: 0.4s, ease: out);
  to(gust, 0, over: 2.5s, ease: in);
}

anime windy("flag", 1280, 720) {
  thread() {
    to(height, 190, over: 3s, ease: in_out);
    to(breeze, 560, over: 4s, ease: in_out);
  }
  nop(3s);
  to(breeze, 340, over: 2s, ease: in_out);
  nop(1s);
}
