# A birthday card. One for each guest:
#   gaffe card.g --each guests.csv -o "out/{name}.mp4"

param name = "friend";
param candles = 4;
param color = "#e8566a";
param wish = "Have a wonderful day!";

fps = 30;
background = "#fff3df";
ease = in_out;

let ink = "#5b3a2e";
let party = [color, "#f5b83d", "#5fb7b0", "#f4a6a0"];

rect floor(size: (960, 80), at: (480, 500), fill: "#f7dfbc");

path cord("M0 6 Q480 86 960 6", fill: "none", stroke: ink, stroke_width: 3);
for i in 0..16 {
  let across = (i + 0.5) / 16;
  path flag("M-21 0 H21 L0 42 Z", at: (960 * across, 7 + 160 * across * (1 - across)),
    angle: (0.5 - across) / 3 + 2deg * sin(3 * time / 1s + i), fill: party[mod(i, 4)]);
}

group bear(at: (190, 492)) {
  group balloon(at: (-88, -100), angle: -4deg + 3deg * sin(2 * time / 1s)) {
    path string("M0 0 Q-14 -60 0 -150", fill: "none", stroke: ink, stroke_width: 3);
    path skin("M0 -158 C-74 -190 -56 -278 0 -278 C56 -278 74 -190 0 -158 L8 -146 H-8 Z",
      fill: color, stroke: ink, stroke_width: 5);
    ellipse shine(size: (13, 28), at: (-22, -244), angle: 28deg, fill: "#fff8");
  }
  rect holding(size: (66, 34), corner: 17, pivot: (60, 17), at: (-44, -98), angle: 4deg,
    fill: "#c98f5f", stroke: ink, stroke_width: 5);
  rect arm(size: (78, 34), corner: 17, pivot: (12, 17), at: (48, -96), angle: 40deg,
    fill: "#c98f5f", stroke: ink, stroke_width: 5);
  sprite body("bear.svg", pivot: (120, 298));
  group eyes(at: (0, -184)) {
    for side in [-1, 1] { ellipse eye(size: (13, 17), at: (31 * side, 0), fill: ink); }
  }
}

group table(at: (620, 492)) {
  for i in 0..candles {
    group candle(at: (min(40, 200 / candles) * (i - (candles - 1) / 2), -132)) {
      rect wax(size: (13, 46), corner: 4, at: (0, -19), fill: party[mod(i, 4)], stroke: ink, stroke_width: 3);
    }
    path flame("M0 0 C-13 -3 -9 -16 0 -28 C9 -16 13 -3 0 0 Z", at: candle.at + (0, -45), scale: 0,
      angle: 12deg * noise(3 * time / 1s + 7 * i), fill: "#ffb627", stroke: "#f08a24", stroke_width: 2);
  }
  sprite cake("cake.svg", pivot: (140, 138));
}

text greeting("Happy birthday,", at: (620, 128), size: 40, fill: ink, opacity: 0);
text guest(name + "!", at: (620, 200), size: 88, width: 560, height: 125, align: center, fill: color, scale: 0);
text message(wish, at: (620, 517), size: 24, width: 600, height: 36, align: center, fill: ink, reveal: 0);

action blink() {
  cycle() { to(eyes, scale: (1, 0.1), over: 0.08s); }
}

action hop() {
  cycle() { squash(bear, 0.1, over: 0.12s); }
  cycle(0.44s, ease: out) { move(bear, 0, -34); }
  cycle() { squash(bear, 0.07, over: 0.09s); }
}

anime("card", 960, 540) {
  thread(stagger: 0.9s / max(1, candles)) {
    for i in 0..candles { to(table.flame[i], scale: 1, over: 0.3s, ease: overshoot); }
  }
  thread() {
    to(greeting, opacity: 1, over: 0.4s);
    pipe(delay: 0.3s) { to(guest, scale: 1, over: 0.6s, ease: overshoot); }
    pipe() { blink(); hop(); }
  }
  thread() {
    to(message, reveal: 1, over: 1s, ease: linear);
    pipe() {
      to(arm, angle: -38deg, over: 0.3s);
      cycle(times: 3) { rotate(arm, 30deg, over: 0.18s); }
      to(arm, angle: 40deg, over: 0.4s);
    }
  }
  blink();
  nop(1.2s);
}
