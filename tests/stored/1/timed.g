# Every form, value, compound and option of a timed script.
import "library.g";
fps = 10;
seed = 7;
background = "rgb(0 0 255 / 100%)";
param who = 'Ada';
let spots = [(10, 10), (20, 10)] + [(30, 10)];
var score = 0;

actor lamp(tone = "gold") {
  var heat = 0;
  circle bulb(2, fill: tone);
  action warm(by) { to(heat, heat + by, over: 1s); }
  on signal("cool") { set(heat, 0); }
  pipe(1s, times: forever) { move(self, 0, 1); }
}

lamp hall(at: (55, 2), opacity: 50%);
group cart(at: (5, 30)) {
  rect body((4, 4), fill: "#f00", angle: time / 1s * 90deg);
}
text title("Hi, " + who, visible: score > 99 and not false or 1 >= 2);
for i in 0..3 {
  if i != 1 { circle dot(1, at: spots[i]); } else { circle dot(2, at: spots[i] * 2 - (1, 1)); }
}

action step(node, far = stride) { move(node, far, 0, over: 10f); }

anime("timed", 60, 40) {
  step(cart);                                                   # 0 to 1
  pipe(2s) { move(cart, 8, 0); move(cart, 0, -8, over: 500ms); } # to 3
  cycle(1s) { to(score, 4); }                                   # to 4
  loop(1s) { move(cart, 2, 0); to(score, 2); }                  # to 5
  thread(stagger: 0.5s) { hall.warm(3); to(score, 6, over: 1s); } # to 6.5
  repeat(0.5s, times: 2, delay: 0.5s) { move(cart, -4, 0); }    # to 8
  hold(1s, ease: steps(2), exposure: 1) { move(cart, 0, 4); }   # to 9
  pipe(while: score < 8) { set(score, score + 1); nop(0.5s); }  # to 10
  let reached = score;
  if reached == 8 { move(cart, 6, 8, speed: 10); } else { nop(9s); } # to 11
  keys(cart) { at(0.5s, x: 1); at(1s, x: score > 0 ? 11 : -11); } # to 12
  send("cool");
  scene night(background: "black", enter: dissolve(0.5s)) {
    circle moon(3, at: (10 + time / 1s, 5));
    nop(1s);
  }                                                             # to 13
  shot("counted.g");                                            # 15 frames at 12 a second
}
