# Pip, and his relations.
import "style.g";

# A leaf, until he opens his eyes. His origin is between his feet, and he faces right.
actor bird(fat = false) {
  var lids = 0;
  var gaze = (3, 0);
  var pupils = 5.5;
  var brows = 0deg;
  var stare = 1;
  var agape = 0deg;

  path legs("M -10 -36 V 0 H -1 M 8 -36 V 0 H 17", stroke: ink, stroke_width: 3.6);
  group body(y: fat ? -7 : -12) {
    sprite skin(fat ? "art/bird.svg#fat" : "art/bird.svg#slim", at: (0, 0), pivot: fat ? (92, 124) : (70, 72));
    sprite wing("art/bird.svg#wing", at: fat ? (-28, -60) : (-16, -32), pivot: (36, 10));
    group face(at: fat ? (22, -70) : (21, -30)) {
      for i in 0..2 {
        let place = (i * 22 - 12, -13 - i) * stare;
        eye eye((23 - 2 * i, 27 - 2 * i) * stare, red, lids, gaze, pupils * stare, 2.6, at: place);
        path brow("M -7 1 Q 0 -1 7 1", at: place - (0, 14 * stare + 5 - 16 * lids), angle: brows * (2 * i - 1),
          stroke: ink, stroke_width: 3.6, visible: abs(brows) > 1deg);
      }
      path jaw("M 0 0 H 20 Q 14 10 2 9 Z", at: (4, 5), angle: agape, fill: orange, stroke: ink, stroke_width: 2.6);
      path beak("M -2 1 Q -1 -9 8 -8 Q 20 -7 29 3 Z", at: (4, 5), angle: -agape / 2, fill: gold, stroke: ink,
        stroke_width: 2.6);
    }
  }
  emitter notes("art/bird.svg#note", at: (50, -80), life: 0.9s, speed: 110..130, direction: -45deg..-10deg,
    drag: 1, size: [12, 28, 28], opacity: [1, 1, 0]);
  emitter sparkles("art/bird.svg#sparkle", y: -45, z: -1, life: 1s, speed: 170..300, drag: 2,
    size: [0, 20, 0]);

  action looks(where, half_shut = 0, worry = 0deg) {
    thread(3f) { to(gaze, where); to(lids, half_shut); to(brows, worry); }
  }

  action plays_a_leaf() { hide(legs); hide(face); hide(wing); set(body, y: 0); }

  action flutters_to(perch) {
    play("sounds/flutter.opus");
    thread(1.7s) {
      to(self, at: perch, ease: linear);
      keys(body) {
        at(0.45s, x: -70, angle: 28deg);
        at(0.95s, x: 50, angle: -26deg);
        at(1.4s, x: -30, angle: 14deg);
        at(1.7s, x: 0, angle: 0deg);
      }
    }
  }

  action wakes() {
    to(body, scale: (1.2, 0.75), over: 0.25s);
    play("sounds/pop.opus");
    show(legs);
    show(face);
    show(wing);
    to(body, y: -12, scale: 1, over: 0.45s, ease: elastic);
  }

  action peeps() {
    play(fat ? "sounds/parp.opus" : "sounds/peep.opus");
    loop(fat ? 0.4s : 0.25s, ease: out) { to(agape, 36deg); squash(body, -10%); }
  }

  action pleads(how_hard, sparkle = 0) {
    set(sparkles, rate: sparkle);
    thread(0.45s, ease: overshoot) {
      looks((1, -1), 0, 22deg);
      to(stare, how_hard);
      to(pupils, 8.6);
      to(body, angle: -5deg * how_hard);
      to(wing, angle: -40deg * how_hard);
    }
    loop(4f, times: 5) { to(pupils, 9.1); to(agape, 9deg); }
    set(sparkles, rate: 0);
  }

  action eyes_the_crumb() {
    thread(0.25s) { to(stare, 1.1); to(pupils, 5.5); to(wing, angle: 0deg); to(body, angle: 18deg); looks((4, 5)); }
    nop(0.6s);
  }

  action has_an_idea() {
    set(body, angle: 0deg);
    set(gaze, (5, 0));
    nop(0.2s);
    looks((5, 2), 0.42, -26deg);
    nop(0.45s);
  }

  action whistles() {
    thread(0.25s) { to(body, angle: 10deg, scale: (1.2, 0.85)); looks((5, 2), 1); }
    play("sounds/whistle.opus");
    thread() {
      to(body, angle: -30deg, scale: (1.05, 1.02), x: 12, over: 0.15s, ease: out);
      to(face, x: 33, over: 0.15s);
      to(agape, 40deg, over: 0.1s);
      to(wing, angle: 75deg, over: 0.15s);
      pipe(0.23s, times: 3) { burst(notes, 1); }
    }
    thread(0.2s) {
      to(body, angle: 0deg, scale: 1, x: 0);
      to(face, x: 21);
      to(agape, 0deg);
      to(wing, angle: 0deg);
      looks((5, 2), 0.42, -26deg);
    }
  }

  action drops_onto(perch) {
    show(self);
    thread(0.35s, ease: in) { to(self, at: perch); to(body, scale: (0.85, 1.2)); }
    play("sounds/thud.opus");
    set(body, scale: (1.35, 0.65));
  }

  action wobbles() { to(body, scale: 1, over: 0.6s, ease: elastic); }
}

# One of the multitude. `color` is a row of birds.svg, and `pose` a column.
actor extra(color, pose) {
  sprite skin("art/birds.svg", grid: (5, 3), cel: 5 * color + pose);
}

# It keeps its back to the sky, whichever way it flies.
actor flier() {
  let wingbeat = mod(floor(time / 2f + random(0, 2)), 2);
  extra wings(floor(random(0, 3)), 2 + wingbeat, scale: (1, cos(self.angle) < 0 ? -1 : 1));
}

# It passes for a leaf until it is called to dinner, and then it wheels round `table`.
actor _lodger(home, turn, color, table) {
  var awake = 0;
  var flying = 0;
  let orbit = 20 + 190 * pow(random(0, 1), 0.8);
  let bearing = random(0deg, 360deg) + time / 1s * random(420deg, 640deg);
  let wheeling = table + (cos(bearing) * 1.2, sin(bearing) * 0.85) * orbit;
  let rustling = turn + 3deg * sin(time / 1s * 140deg + home.x * 1deg);
  extra body(color, flying > 0 ? 2 + mod(floor(time / 2f + orbit), 2) : awake,
    at: lerp(home, wheeling, flying), scale: 0.56,
    angle: flying > 0.6 ? bearing + 90deg : flying > 0 ? heading(home, table) : rustling);

  # A few at first, and then all the rest.
  on signal("wake") {
    nop(pow(random(0, 1), 0.35) * 1.65s);
    set(awake, 1);
    cycle(4f) { scale(body, 1.25); }
  }
  on signal("dinner") {
    nop(random(0s, 0.8s));
    to(flying, 1, over: 0.45s, ease: anticipate);
  }
}

# Its origin is the tree's foot. Each clump is a sunflower's spiral, laid from the outside in.
actor foliage(table = (-266, -110)) {
  let clumps = [(0, -470), (-135, -430), (140, -430), (-235, -335), (240, -335), (-85, -320), (90, -325)];
  emitter fluff("art/props.svg#feather", at: table, life: 1.2s, speed: 500..1000, drag: 1.5, gravity: 200,
    spin: -500deg..500deg, size: 30..44, tint: orange, opacity: [1, 1, 1, 0]);
  for c in 0..7 {
    for i in 0..30 {
      let turn = i * 137.5deg + c * 40deg;
      let offset = (cos(turn) * 1.15, sin(turn) * 0.85) * 16 * sqrt(30 - i);
      _lodger leaf(clumps[c] + offset, turn + 180deg, mod(c + floor(random(0, 1.5)), 3), table);
    }
  }

  action wakes() {
    play("sounds/menace.opus");
    send("wake");
  }

  action dines() {
    send("dinner");
    nop(0.6s);
    set(fluff, rate: 45);
  }
}

actor airlift() {
  sprite loaf("art/props.svg#loaf", at: (0, 0), angle: 5deg * sin(time / 1s * 400deg)) {
    for x in [-105, 0, 105] {
      path legs("M -8 0 V 34 h 8 M 10 0 V 34 h 8", at: (x, -56), stroke: ink, stroke_width: 4);
      flier porter(at: (x, -72), scale: 0.8);
    }
    emitter trail("art/props.svg#crumb", rate: 9, life: 1.5s, speed: 20..90, gravity: 500, size: 10..16, z: -1);
  }
}
