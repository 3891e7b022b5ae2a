# Run with the arrow keys, and jump for the star with space.
#   gaffe play hero.g
#   gaffe hero.g --input hero.jsonl --length 8s
import "gaffe:motions";
fps = 30;
background = linear(["#9fd6ee", "#fdf1d6"]);
var stars = 0;

ellipse hill((1100, 360), at: (300, 470), fill: "#b9dca2");
rect grass((960, 110), at: (480, 485), fill: "#8cc474");
path star("M 0 -26 L 7 -9 L 25 -8 L 11 4 L 15 21 L 0 11 L -15 21 L -11 4 L -25 -8 L -7 -9 Z",
  at: (570, 150), fill: "#ffc93c");
text tally(str(stars), at: (900, 50), size: 52, fill: "white", shadow: 2);

let way = (pressed("right") and hero.x < 820 ? 1 : 0) - (pressed("left") and hero.x > 140 ? 1 : 0);

puppet hero("hare.svg", height: 250, at: (200, 470), ground_shadow: true) {
  joint root(130, 272) {
    joint hip(130, 266) {
      joint torso(130, 196) {
        joint neck(130, 170, z: 1) {
          joint right_ear(114, 96, spring: 0.3) { joint right_tip(90, 18); }
          joint left_ear(145, 94, spring: 0.3) { joint left_tip(152, 14); }
        }
        joint right_shoulder(106, 196, angle: -50deg) {
          joint right_elbow(70, 207) { joint right_hand(34, 218); }
        }
        joint left_shoulder(154, 196, angle: 50deg) {
          joint left_elbow(190, 207) { joint left_hand(226, 218); }
        }
      }
    }
    joint tail(98, 266, z: -2) { joint puff(80, 268); }
    joint right_hip(111, 280) { joint right_knee(109, 326) { joint right_foot(108, 370); } }
    joint left_hip(149, 280, z: -1) { joint left_knee(151, 326) { joint left_foot(152, 370); } }
  }

  # One of these is active at a time, and the next fades in as it fades out.
  state resting(mix: 0.12s) { idle(hero); }
  state going_right(while: way > 0, mix: 0.1s) { turn(hero, right, over: 0s); run(hero, 150, halt: false); }
  state going_left(while: way < 0, mix: 0.1s) { turn(hero, left, over: 0s); run(hero, -150, halt: false); }
  state jumping(once: true, mix: 0.1s) { jump(hero, 130 * way, height: 110, over: 0.9s); }
}

on key("space") { go(hero.jumping); }
on hit(hero, star) { set(stars, stars + 1); set(star, x: (star.x > 480 ? 160 : 620) + random(0, 180)); }

anime("hero", 960, 540) { cycle(1.6s, times: forever, ease: in_out) { rotate(star, 25deg); } }
