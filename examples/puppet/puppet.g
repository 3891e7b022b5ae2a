# A fox, bent from one drawing, walks in, picks a flower and waves.
import "gaffe:motions";

fps = 30;
background = linear(["#bfe6f2", "#fdf3d9"], from: (0, 0), to: (0, 420));
ease = in_out;

circle sun(46, at: (810, 100), fill: "#ffe28a");
ellipse far_hill((900, 300), at: (190, 450), fill: "#bfdfa6");
ellipse near_hill((800, 240), at: (800, 460), fill: "#aad591");
rect meadow((960, 120), at: (480, 480), fill: "#8cc474");

# The pivot is between the soles, so `at` is where the fox stands.
# These joint names are the ones that the motions know.
puppet fox("fox.svg", pivot: (222, 390), at: (-130, 478), ground_shadow: true) {
  joint root(222, 274) {
    joint hip(222, 274) {
      joint torso(222, 184) {
        joint neck(222, 150, z: 1) {
          joint right_ear(190, 66, spring: 0.25) { joint right_ear_tip(168, 14); }
          joint left_ear(254, 66, spring: 0.25) { joint left_ear_tip(276, 14); }
        }
        joint right_shoulder(188, 185, angle: -42deg, z: 2) {
          joint right_elbow(145, 196) { joint right_hand(102, 207); }
        }
        joint left_shoulder(256, 185, angle: 42deg, z: 2) {
          joint left_elbow(299, 196) { joint left_hand(342, 207); }
        }
      }
    }
    joint tail(178, 267, angle: 8deg, spring: 0.35, z: -2) {
      joint brush(124, 274, spring: 0.45) { joint tuft(70, 272, spring: 0.5) { joint tail_tip(16, 262); } }
    }
    joint right_hip(203, 284) { joint right_knee(201, 328) { joint right_foot(200, 372); } }
    joint left_hip(241, 284, z: -1) { joint left_knee(243, 328) { joint left_foot(244, 372); } }
  }
}

# Its origin is where the stalk is held.
group flower(at: (550, 380)) {
  path stalk("M 0 44 Q -5 0 0 -46", stroke: "#3f8a4b", stroke_width: 6, fill: "none");
  for i in 0..7 {
    ellipse petal((26, 17), at: (0, -52), pivot: (-6, 8.5), angle: i * 360deg / 7, fill: "#f0617f");
  }
  circle heart(10, y: -52, fill: "#ffd45c");
}
path tussock(
  "M -30 0 Q -26 -40 -34 -54 Q -14 -42 -10 -30 Q -8 -56 0 -66 Q 8 -50 9 -30 Q 16 -48 32 -56 Q 24 -34 30 0 Z",
  at: (550, 480), fill: "#5ea65a"
);

anime puppet("puppet", 960, 540) {
  walk(fox, 540, over: 4s);
  look(fox, flower);
  nod(fox, times: 1);
  take(fox, flower);
  thread() { look(fox); feel(fox, "happy"); }
  thread() {
    wave(fox);
    cycle(0.5s, times: 4) { rotate(tail, -14deg); }
  }
  idle(fox, 1.6s);
}
