# Millie: one drawing, her joints, and all that she can do.
import "gaffe:motions";
import "style.g";

# Cels of mouths.svg.
let agog = 4;
let smile = 8;
let grin = 9;
let flat = 10;
let frown = 11;
let gape = 12;

# Her origin is between her soles. She faces right, with the loaf in her right paw.
actor mouse(warm = false) {
  var lids = 0;
  var blink = 0;
  var gaze = (4, 0);
  var pupils = 9;
  var brows = 0deg;
  var slant = -28deg;
  var gale = 0;

  puppet body("art/mouse.svg", pivot: (230, 504), ground_shadow: true) {
    joint root(230, 384) {
      joint hip(230, 376) {
        joint torso(230, 292) {
          # Her paws reach for these two.
          group right_goal(at: (-14, 62));
          group left_goal(at: (78, 80));
          puppet scarf("art/scarf.svg", pivot: (124, 25), at: (-22, -26), scale: 0.85, z: -1) {
            joint knot(122, 25, angle: -24deg + gale * 40deg * noise(time / 70ms), spring: 0.4) {
              joint fold(72, 25, angle: -30deg, spring: 0.5) { joint fringe(14, 25); }
            }
          }
          joint neck(230, 256, z: 1) {
            joint nose(330, 200);
            joint right_ear(178, 150, spring: 0.3) { joint right_tip(112, 72); }
            joint left_ear(266, 128, spring: 0.3) { joint left_tip(292, 46); }
            for i in 0..2 {
              eye eye((36 - 4 * i, 46 - 4 * i), fur, max(lids, blink), gaze, pupils, at: (i * 41 - 2, -78 - 4 * i));
              path brow("M -11 1 Q 0 -5 11 1", at: (i * 41 - 4, -109 - 2 * i + 10 * lids),
                angle: brows * (2 * i - 1), stroke: ink, stroke_width: 4.5);
            }
            path whiskers("M -44 -40 L -96 -46 M -44 -32 L -92 -22 M 100 -42 L 138 -36 M 94 -35 L 126 -17",
              stroke: ink, stroke_width: 2.5);
            # When her brows are troubled, her lips take their shapes from the glum row.
            sprite mouth("art/mouths.svg", grid: (13, 2), cel: smile, visible: false);
            sprite lips("art/mouths.svg", grid: (13, 2), cel: mouth.cel + (abs(brows) > 10deg ? 13 : 0),
              at: (40, -31), pivot: (40, 20), angle: -8deg);
            group feathers(visible: false, z: -1) {
              sprite one("art/props.svg#feather", at: (-74, -16), angle: 155deg, tint: gold);
              sprite two("art/props.svg#feather", at: (-14, -168), angle: -100deg, tint: orange);
            }
            sprite beret("art/props.svg#beret", at: (-16, -144), angle: -14deg);
          }
          joint right_shoulder(194, 290, z: 2) {
            joint right_elbow(147, 304) {
              joint right_hand(100, 318) {
                sprite loaf("art/props.svg#loaf", at: (0, 0), pivot: (120, 44), scale: 0.9,
                  angle: slant - right_hand.world_angle) {
                  emitter steam("art/props.svg#steam", at: (170, -30), rate: warm ? 2.5 : 0, life: 1.3s, z: -1,
                    speed: 60..80, direction: -30deg, spread: 50deg, size: [34, 70], opacity: [0, 1, 0]);
                }
                sprite right_paw("art/props.svg#paw", at: (0, 0), scale: (-0.85, 0.85));
              }
            }
          }
          joint left_shoulder(266, 290, z: 1.5) {
            joint left_elbow(313, 304) {
              joint left_hand(360, 318) {
                sprite crumb("art/props.svg#crumb", at: (26, -8), visible: false, z: 2);
                sprite left_paw("art/props.svg#paw", at: (0, 0), scale: 0.85, z: 2);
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

  # All the while, she keeps her paws on their goals, blinks and breathes.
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

  # She bends at the waist and the neck. The head comes a little late.
  action leans(waist, head, over = 0.4s, ease = in_out) {
    thread(stagger: 2f, ease: ease) {
      to(hip, angle: waist, over: over);
      to(neck, angle: head, over: over);
    }
  }

  # Held behind her, it slides through her paw, so as not to sweep across her face.
  action holds_loaf(place, angle, over = 0.4s, ease = in_out) {
    thread(over, ease: ease) {
      to(right_goal, at: place);
      to(slant, angle);
      to(loaf, pivot: (angle > 0deg ? 196 : 120, 44));
    }
  }

  action says(line, words) {
    thread() {
      say(mouth, "sounds/" + line + ".opus", cues: "sounds/" + line + ".tsv", caption: words);
      cycle(0.5s) { rotate(neck, -4deg); }
    }
  }

  # A step to each beat of the music.
  action strolls(steps) {
    thread() {
      walk(self, 36 * (steps - 1), over: (steps + 1) * beat, steps: steps);
      loop(beat, times: steps, delay: beat / 2) { move(right_goal, 0, -6); }
      cycle(2 * beat, times: floor(steps / 2), delay: beat / 2) { move(left_goal, 34, -20); }
    }
  }

  action sniffs() {
    thread() { looks((5, 3), 1, 8deg); leans(3deg, 10deg, 0.3s); holds_loaf((0, 54), -32deg, 0.3s); }
    play("sounds/sniff.opus");
    cycle(0.2s, times: 2) { move(nose, 0, -9); }
    wears(grin);
    thread() {
      leans(-7deg, -14deg, 0.5s);
      holds_loaf((-14, 62), -28deg, 0.5s);
      cycle(0.35s, times: 2) { rotate(tail, 16deg); }
    }
  }

  action gloats(line, words) {
    thread() {
      says(line, words);
      pipe() {
        thread() {
          looks((7, 7));
          leans(-3deg, -5deg);
          holds_loaf((52, 34), -12deg, 0.4s, overshoot);
          to(left_goal, at: (130, 14), over: 0.4s, ease: overshoot);
          cycle(0.4s) { squash(body, -5%); }
        }
        nop(0.75s);
        thread() {
          looks((0, 0), 1);
          holds_loaf((-24, 66), -22deg);
          to(left_goal, at: (50, 40), over: 0.4s);
          leans(-4deg, 6deg);
        }
      }
    }
    wears(grin);
    loop(0.3s, times: 2) { rotate(hip, 6deg); rotate(tail, 14deg); squash(body, 4%); }
  }

  action opens_wide() {
    thread() {
      looks((3, 9));
      leans(4deg, 6deg, 0.3s);
      holds_loaf((-36, 60), -4deg, 0.3s);
      to(left_goal, at: (92, 52), over: 0.3s);
    }
    nop(0.15s);
    wears(gape);
    thread() {
      looks((3, 9), 1);
      leans(-7deg, -12deg, 0.4s, overshoot);
      holds_loaf((-44, 22), -8deg);
      to(left_goal, at: (96, 4), over: 0.4s);
    }
  }

  action refuses(line, words) {
    thread() { looks((8, 3)); nop(0.45s); }
    wears(frown);
    thread() {
      looks((8, 2), 0.35, -20deg);
      holds_loaf((-122, 40), 56deg, 0.35s, anticipate);
      to(left_goal, at: (92, 80), over: 0.3s);
      leans(-5deg, 0deg, 0.3s);
    }
    thread() {
      says(line, words);
      looks((8, 2), 1, -20deg);
      leans(-3deg, -14deg, 0.25s, overshoot);
    }
    wears(frown);
  }

  action peeks() {
    nop(0.2s);
    thread() { looks((9, 5), 0.4, 14deg); leans(-3deg, -8deg, 0.5s); }
    nop(0.25s);
  }

  action gives_in(line, words) {
    thread() {
      looks((1, -8), 0.3, 14deg);
      says(line, words);
      pipe() { leans(-7deg, -14deg, 0.4s); leans(6deg, 6deg, 0.7s); }
      pipe(delay: 0.5s) { holds_loaf((-62, 72), -6deg, 0.9s); }
      cycle(1s, delay: 0.5s) { squash(body, 5%); }
    }
  }

  action pinches_a_crumb() {
    thread() { looks((6, 8), 0.3); to(left_goal, at: (100, 54), over: 0.25s); }
    cycle(0.1s, times: 2) { move(left_goal, -7, 3); }
    play("sounds/pinch.opus");
    show(crumb);
    thread() { looks((8, 5)); to(left_goal, at: (126, -8), over: 0.3s, ease: overshoot); }
    nop(0.2s);
  }

  action offers_it(line, words) {
    thread() {
      holds_loaf((-122, 44), 50deg, 0.5s);
      says(line, words);
      looks((8, 1), 0, 6deg);
      pipe() {
        to(left_goal, at: (106, -8), over: 0.45s);
        thread() { to(left_goal, at: (132, -10), arc: 16, over: 0.4s, ease: overshoot); leans(9deg, -6deg); }
      }
    }
  }

  action sees_the_tree() {
    wears(flat);
    thread() { looks((4, -10), 0, 20deg); to(pupils, 5, over: 0.3s); leans(0deg, -14deg, 0.5s); }
  }

  action wilts(line, words) {
    thread() {
      says(line, words);
      pipe(delay: 0.6s) {
        looks((0, 0), 0, 22deg);
        thread(0.7s, ease: bounce) {
          to(right_ear, angle: -32deg);
          to(left_ear, angle: 34deg);
          to(tail, angle: -22deg);
        }
      }
    }
    wears(frown);
  }

  action is_mobbed() {
    wears(gape);
    thread() {
      to(gale, 1, over: 0.2s);
      looks((0, 0), 1, 20deg);
      cycle(0.25s, times: 8) { rotate(hip, -14deg); }
      pipe(delay: 0.9s) {
        detach(beret);
        thread(0.8s, ease: out) { move(beret, -120, -560); rotate(beret, 500deg); }
      }
    }
  }

  # As the birds have left her.
  action is_plucked() {
    hide(loaf);
    show(crumb);
    show(feathers);
    wears(flat);
    set(right_goal, at: (-126, 20));
    set(left_goal, at: (132, -10));
    set(right_ear, angle: -32deg);
    set(left_ear, angle: 4deg);
    set(pupils, 5);
    set(gaze, (0, 0));
    set(beret, y: -1300);
  }

  action gets_her_hat_back() {
    to(beret, at: (-10, -138), angle: 14deg, over: 0.5s, ease: in);
    play("sounds/plop.opus");
    thread() {
      cycle(0.25s, ease: out) { squash(neck, 12%); }
      cycle(0.25s) { to(blink, 1); }
      to(left_ear, angle: 34deg, over: 0.5s, ease: bounce);
    }
  }

  action makes_do(line, words) {
    thread() { looks((-8, 5), 0, 16deg); to(pupils, 9, over: 0.2s); leans(-3deg, -8deg, 0.2s); }
    cycle(0.22s, times: 2) { scale(right_hand, 0.7); }
    thread() {
      looks((8, 5), 0, 12deg);
      says(line, words);
      leans(0deg, 5deg);
      to(right_goal, at: (-82, 84), over: 0.6s);
      to(left_goal, at: (120, -6), over: 0.6s);
      thread(0.6s, delay: 0.6s, ease: overshoot) { to(right_ear, angle: 0deg); to(left_ear, angle: 0deg); }
    }
    wears(gape);
    thread() { looks((6, 6), 1); leans(-4deg, -8deg, 0.3s); to(left_goal, at: (106, -24), over: 0.4s); }
  }

  action is_interrupted() {
    wears(agog);
    thread() { looks((9, 1)); cycle(0.25s, ease: out) { squash(body, -7%); } }
  }

  action has_had_enough() {
    wears(flat);
    thread() { looks((0, 1), 0.45); leans(0deg, 0deg, 0.25s); to(left_goal, at: (124, 6), over: 0.4s); }
  }
}
