# The cast, and all that they can do.
import "gaffe:motions";

let ink = "#3d2b3d";
let cream = "#fff4dc";
let red = "#d24e3f";
let gold = "#f4b942";
let autumn = [red, "#ea8339", gold];

# The cels of mouths.svg that follow the shapes of speech.
let smile = 8;
let grin = 9;
let flat = 10;
let frown = 11;
let gape = 12;

# `lid` runs from 0, wide open, to 1, shut.
actor _eye(size, skin, lid, gaze, pupil) {
  group open(visible: lid < 0.9) {
    ellipse white(size, fill: "white");
    group inside(clip: white) {
      circle iris(pupil, at: gaze, fill: ink) {
        circle glint(pupil * 0.34, at: (0.3, -0.38) * pupil, fill: "white");
        circle gleam(pupil * 0.15, at: (-0.4, 0.42) * pupil, fill: "white");
      }
      rect shutter((60, 60), y: (lid - 0.5) * size.y - 32, fill: skin, stroke: ink, stroke_width: 3.5);
    }
    ellipse rim(size, stroke: ink, stroke_width: 3.5);
  }
  path shut("M -14 2 Q 0 16 14 2", scale: size.x / 34, stroke: ink, stroke_width: 4.5, visible: lid >= 0.9);
}

# Her origin is between her soles. She faces right, with the loaf in her right paw.
actor mouse() {
  var lids = 0;
  var blink = 0;
  var gaze = (4, 0);
  var pupils = 9;
  var brows = 0deg;
  var tilt = -28deg;
  var gale = 0;

  ellipse shade((190, 24), fill: "#3d2b3d22");
  puppet body("art/mouse.svg", pivot: (230, 504)) {
    joint root(230, 384) {
      joint hip(230, 376) {
        joint torso(230, 292) {
          # Her paws reach for these two.
          group right_goal(at: (-14, 62));
          group left_goal(at: (78, 80));
          puppet scarf("art/scarf.svg", pivot: (124, 25), at: (-22, -26), z: -1) {
            joint knot(122, 25, angle: -35deg + gale * (50deg + 30deg * noise(time / 70ms)), spring: 0.4) {
              joint fold(72, 25, angle: -20deg, spring: 0.5) { joint fringe(14, 25); }
            }
          }
          joint neck(230, 256, z: 1) {
            joint nose(330, 200);
            joint right_ear(178, 150, spring: 0.3) { joint right_tip(112, 72); }
            joint left_ear(266, 128, spring: 0.3) { joint left_tip(292, 46); }
            group face() {
              for i in 0..2 {
                _eye eye((36 - 4 * i, 46 - 4 * i), "#c9b7b4", max(lids, blink), gaze, pupils, at: (i * 41 - 2, -78 - 4 * i));
                path brow("M -11 1 Q 0 -5 11 1", at: (i * 41 - 4, -111 - 2 * i + 10 * lids), angle: brows * (2 * i - 1),
                  stroke: ink, stroke_width: 4.5);
              }
              path whiskers("M -44 -40 L -96 -46 M -44 -32 L -92 -22 M 100 -42 L 138 -36 M 94 -35 L 126 -17", stroke: ink, stroke_width: 2.5);
              sprite mouth("art/mouths.svg", grid: (13, 1), cel: smile, at: (40, -31), pivot: (40, 20), angle: -8deg);
            }
            sprite beret("art/props.svg#beret", at: (-16, -144), angle: -14deg);
            group souvenirs(visible: false, z: -1) {
              sprite one("art/props.svg#feather", at: (-110, -70), angle: 200deg, tint: gold);
              sprite two("art/props.svg#feather", at: (14, -160), angle: -70deg, tint: "#ea8339");
            }
          }
          joint right_shoulder(194, 290, z: 2) {
            joint right_elbow(147, 304) {
              joint right_hand(100, 318) {
                sprite loaf("art/props.svg#loaf", at: (0, 0), pivot: (120, 44), angle: tilt - right_hand.world_angle, scale: 0.9) {
                  emitter steam("art/props.svg#steam", at: (165, -36), rate: 3, life: 1.2s, speed: 50..70, direction: -90deg - tilt, size: [30, 64], opacity: [0, 1, 0]);
                }
                sprite right_paw("art/props.svg#paw", at: (0, 0), scale: (-0.85, 0.85));
              }
            }
          }
          joint left_shoulder(266, 290, z: 1) {
            joint left_elbow(313, 304) {
              joint left_hand(360, 318) {
                sprite crumb("art/props.svg#crumb", at: (24, -6), visible: false);
                sprite left_paw("art/props.svg#paw", at: (0, 0), scale: 0.85);
              }
            }
          }
        }
      }
      joint tail(168, 396, spring: 0.3, z: -2) {
        joint bend(112, 420, spring: 0.4) { joint curl(56, 406, spring: 0.5) { joint tail_tip(44, 352); } }
      }
      joint right_hip(202, 392, z: -1) { joint right_knee(203, 438) { joint right_foot(202, 482); } }
      joint left_hip(258, 392, z: -2) { joint left_knee(259, 438) { joint left_foot(258, 482); } }
    }
  }
  reach(right_hand, right_goal, bend: counterclockwise);
  reach(left_hand, left_goal, bend: counterclockwise);
  pipe(times: forever) {
    nop(random(1.6s, 3s));
    cycle(5f) { to(blink, 1); }
  }
  cycle(2.4s, times: forever) { move(neck, 0, 2.5); }

  action looks(where, half_shut = 0, worry = 0deg) {
    thread(4f) { to(gaze, where); to(lids, half_shut); to(brows, worry); }
  }

  action wears(shape) { set(mouth, cel: shape); }

  # She bends at the waist and the neck; the head comes a little late.
  action leans(waist, head, over = 0.4s, ease = in_out) {
    thread(stagger: 2f, ease: ease) {
      to(hip, angle: waist, over: over);
      to(neck, angle: head, over: over);
    }
  }

  action holds_loaf(place, slant, over = 0.4s, ease = in_out) {
    thread(over, ease: ease) { to(right_goal, at: place); to(tilt, slant); }
  }

  action says(line, words) {
    thread() {
      say(mouth, "sounds/" + line + ".opus", cues: "sounds/" + line + ".tsv", caption: words);
      cycle(0.5s) { rotate(neck, -4deg); }
    }
  }

  action sniffs() {
    thread() {
      looks((5, 3), 1, 8deg);
      leans(3deg, 10deg, 0.3s);
      holds_loaf((0, 50), -34deg, 0.3s);
    }
    play("sounds/sniff.opus");
    cycle(0.2s, times: 2) { move(nose, 0, -9); }
    wears(grin);
    thread() {
      leans(-7deg, -14deg, 0.5s);
      holds_loaf((-14, 62), -28deg, 0.5s);
      cycle(0.4s, times: 2) { rotate(tail, 16deg); }
    }
  }

  action gloats(line, words) {
    thread() {
      says(line, words);
      pipe() {
        thread() {
          looks((5, -3));
          leans(0deg, -3deg);
          to(left_goal, at: (128, -6), arc: -20, over: 0.5s, ease: overshoot);
        }
        nop(0.7s);
        thread() {
          looks((0, 0), 1);
          to(left_goal, at: (46, 34), over: 0.4s);
          leans(-4deg, 5deg);
        }
      }
    }
    wears(grin);
    cycle(0.3s, times: 2) { rotate(hip, 5deg); rotate(tail, 14deg); }
    thread() { wears(smile); looks((5, 0)); leans(0deg, 0deg, 0.25s); to(left_goal, at: (78, 80), over: 0.3s); }
  }

  action opens_wide() {
    thread() { looks((6, 4)); leans(3deg, 4deg, 0.2s); }
    wears(gape);
    thread() {
      looks((6, 4), 1);
      leans(-8deg, -14deg, 0.5s);
      holds_loaf((-20, 30), -24deg, 0.5s);
    }
  }

  action refuses(line, words) {
    thread() {
      looks((8, 0), 0.4, -18deg);
      holds_loaf((-104, 30), -118deg, 0.35s, anticipate);
      leans(-7deg, -6deg, 0.3s);
    }
    thread() {
      says(line, words);
      pipe() { looks((8, 0), 1, -18deg); leans(-5deg, -18deg, 0.25s, overshoot); }
    }
    wears(frown);
  }

  action gives_in(line, words) {
    thread() {
      looks((1, -8), 0.3, 14deg);
      says(line, words);
      pipe() { leans(-8deg, -12deg, 0.3s); leans(6deg, 6deg, 0.7s); }
      holds_loaf((-40, 70), -10deg, 1s);
    }
  }

  action pinches_a_crumb() {
    thread() { looks((6, 7), 0.3); to(left_goal, at: (128, 36), over: 0.3s); }
    cycle(0.12s) { move(left_goal, -8, 4); }
    play("sounds/pinch.opus");
    show(crumb);
  }

  action offers_it(line, words) {
    thread() {
      says(line, words);
      looks((8, 1), 0, 6deg);
      holds_loaf((-96, 36), -112deg, 0.6s);
      pipe() {
        to(left_goal, at: (104, 0), over: 0.25s, ease: out);
        thread() { to(left_goal, at: (132, -10), arc: 16, over: 0.4s, ease: overshoot); leans(9deg, -6deg); }
      }
    }
  }

  action sees_the_tree() {
    wears(flat);
    thread() { looks((4, -10), 0, 20deg); to(pupils, 5, over: 0.3s); leans(-3deg, -16deg, 0.5s); }
  }

  action droops() {
    thread(0.7s, ease: bounce) { to(right_ear, angle: -38deg); to(left_ear, angle: 36deg); to(tail, angle: -22deg); }
  }

  action is_buffeted() {
    wears(gape);
    thread() {
      to(gale, 1, over: 0.2s);
      looks((0, 0), 1, 20deg);
      cycle(0.25s, times: 8) { rotate(hip, -14deg); }
      pipe() { nop(0.5s); detach(beret); thread(0.6s, ease: out) { move(beret, -60, -600); rotate(beret, 500deg); } }
    }
  }

  # As the birds have left her.
  action is_plucked() {
    hide(loaf);
    show(crumb);
    wears(flat);
    set(right_goal, at: (-112, 10));
    set(left_goal, at: (132, -10));
    set(right_ear, angle: -38deg);
    set(left_ear, angle: 10deg);
    set(pupils, 5);
    set(gaze, (0, 0));
    set(beret, y: -1100);
    show(souvenirs);
  }

  action gets_her_hat_back() {
    to(beret, at: (-8, -140), angle: 16deg, over: 0.5s, ease: in);
    play("sounds/plop.opus");
    thread() {
      cycle(0.25s, ease: out) { squash(neck, 12%); }
      cycle(0.25s) { to(blink, 1); }
      to(left_ear, angle: 36deg, over: 0.5s, ease: bounce);
    }
  }

  action makes_do(line, words) {
    thread() { looks((-8, 4), 0, 14deg); to(pupils, 9, over: 0.2s); leans(-3deg, -6deg, 0.2s); }
    cycle(0.25s, times: 2) { scale(right_paw, 0.7); }
    thread() {
      looks((7, 6), 0.2, 12deg);
      says(line, words);
      leans(0deg, 5deg);
      to(right_goal, at: (-72, 86), over: 0.6s);
      to(left_goal, at: (108, -14), over: 0.6s);
      to(right_ear, angle: 0deg, over: 0.8s, ease: overshoot);
      to(left_ear, angle: 0deg, over: 0.8s, ease: overshoot);
    }
    wears(gape);
    thread() { looks((6, 6), 1); leans(-5deg, -10deg); to(left_goal, at: (92, -50), over: 0.5s); }
  }
}

# A leaf, until it opens its eyes. Its origin is between its feet, and it faces right.
actor bird(fat = false) {
  var lids = 0;
  var gaze = (3, 0);
  var pupils = 6;
  var brows = 0deg;
  var stare = 1;
  var agape = 0deg;
  let belly = fat ? 62 : 35;

  path legs("M -8 -18 V 0 H 1 M 12 -18 V 0 H 21", stroke: ink, stroke_width: 4.5);
  group body(y: fat ? -4 : -14) {
    sprite skin(fat ? "art/bird.svg#fat" : "art/bird.svg#slim", at: (0, 0), pivot: fat ? (92, 126) : (71, 73));
    sprite wing("art/bird.svg#wing", at: fat ? (-30, -62) : (-10, -32), pivot: (40, 12));
    group face(at: fat ? (22, -84) : (22, -42)) {
      for i in 0..2 {
        _eye eye((24 - 2 * i, 28 - 2 * i), red, lids, gaze, pupils, at: (i * 23 - 11, -1 - i) * stare - (0, 8) * (stare - 1), scale: stare);
        path brow("M -8 0 H 8", at: (i * 23 - 11, -20 - i + 12 * lids) * stare - (0, 8) * (stare - 1), angle: brows * (2 * i - 1),
          stroke: ink, stroke_width: 4.5, visible: abs(brows) > 1deg);
      }
      path jaw("M 0 0 H 18 L 2 9 Z", at: (2, 16), angle: agape, fill: gold, stroke: ink, stroke_width: 3.5);
      path beak("M -1 0 Q 0 -8 8 -7 Q 18 -5 26 1 Z", at: (2, 16), angle: -agape / 2, fill: gold, stroke: ink, stroke_width: 3.5);
    }
  }
  emitter notes("art/bird.svg#note", at: (60, -50), life: 0.9s, speed: 170..210, direction: -85deg..-50deg, drag: 1, size: [16, 36, 36], opacity: [1, 1, 0]);

  action looks(where, half_shut = 0, worry = 0deg) {
    thread(3f) { to(gaze, where); to(lids, half_shut); to(brows, worry); }
  }

  action plays_a_leaf() { hide(legs); hide(face); hide(wing); set(body, y: 0); }

  action flutters_to(perch) {
    play("sounds/flutter.opus");
    thread(1.8s) {
      to(self, at: perch - (0, 2), ease: linear);
      keys(body) {
        at(0.45s, x: 70, angle: -28deg); at(1s, x: -60, angle: 26deg); at(1.5s, x: 30, angle: -14deg); at(1.8s, x: 0, angle: 0deg);
      }
    }
  }

  action wakes() {
    to(body, scale: (1.2, 0.75), over: 0.2s);
    play("sounds/pop.opus");
    show(legs); show(face); show(wing);
    thread(0.45s, ease: elastic) { to(body, y: -14, scale: 1); }
  }

  action peeps(voice = "sounds/peep.opus") {
    play(voice);
    loop(0.25s, ease: out) { to(agape, 36deg); squash(body, -10%); }
  }

  action pleads(how_hard) {
    thread(0.5s, ease: overshoot) {
      looks((1, -1.5), 0, 20deg);
      to(stare, how_hard);
      to(pupils, 9.5);
      to(body, angle: -7deg * how_hard);
      to(wing, angle: -50deg * how_hard);
    }
    cycle(0.125s, times: 6) { to(pupils, 10.2); }
  }

  action weighs_it_up() {
    thread(0.2s) { to(stare, 1); to(pupils, 6); to(wing, angle: 0deg); to(body, angle: 14deg); looks((4, 5)); }
    nop(0.5s);
    thread(0.2s) { to(body, angle: -4deg); looks((5, -2)); }
    nop(0.5s);
    looks((4, 1), 0.4, -24deg);
    nop(0.4s);
  }

  action whistles() {
    thread(0.3s) { to(body, angle: 10deg, scale: (1.2, 0.85)); to(lids, 1); }
    play("sounds/whistle.opus");
    thread() {
      to(body, angle: -34deg, scale: (0.9, 1.15), over: 0.15s, ease: out);
      to(agape, 40deg, over: 0.1s);
      to(wing, angle: 50deg, over: 0.15s);
      pipe(0.2s, times: 3) { burst(notes, 1); }
    }
    thread(0.25s) { to(body, angle: 0deg, scale: 1); to(agape, 0deg); to(wing, angle: 0deg); to(lids, 0.4); }
  }

  action drops_onto(perch) {
    to(self, at: perch, over: 0.35s, ease: in);
    play("sounds/thud.opus");
  }
}

# One of the multitude, in one of three colours. `pose` is a column of birds.svg.
actor extra(color, pose) {
  sprite skin("art/birds.svg", grid: (5, 3), cel: 5 * color + pose);
}

# It keeps its back to the sky, whichever way it flies.
actor flier() {
  let beat = random(0, 2);
  extra wings(floor(random(0, 3)), 2 + mod(floor(time / 2f + beat), 2), scale: (1, cos(self.angle) < 0 ? -1 : 1));
}

# The loaf, with a bird at each end.
actor airlift() {
  sprite loaf("art/props.svg#loaf", at: (0, 0), angle: 5deg * sin(time / 1s * 400deg)) {
    for x in [-100, 0, 100] { flier porter(at: (x, -50), scale: 0.8); }
  }
}
