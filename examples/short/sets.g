# The places, and the lettering.
import "birds.g";
import "style.g";

# A picture on the multiplane stand. With the camera at rest, its top is `top` pixels down the frame.
actor _plane(picture, top, far, shift = 0) {
  sprite cel(picture, pivot: (0, 0), at: (640, 360) + (shift - 640, top - 360) * far, scale: far, depth: far, tile: x);
}

actor valley() {
  _plane clouds("art/clouds.svg", 0, 14, -time / 1s * 5);
  _plane far("art/far.svg", 300, 9);
  _plane fields("art/fields.svg", 380, 4);
}

actor village() {
  valley view();
  sprite street("art/street.svg", pivot: (100, -20));
  text name("BAKERY", font: bold, size: 38, at: (445, 311), fill: red);
  sprite door("art/door.svg", pivot: (3, 3), at: (530, 356), scale: (0.2, 1));
  emitter smoke(circle(10, fill: "#fffaec"), at: (612, 40), rate: 5, life: 2s, speed: 20..40, direction: -80deg..-40deg,
    gravity: (30, 0), size: [14, 40, 50], opacity: [1, 0.8, 0], z: -1);

  play("sounds/bell.opus");
  pipe(delay: 1.2s) { to(door, scale: 1, over: 0.8s, ease: bounce); }
}

actor lane() {
  valley view();
  _plane woods("art/woods.svg", 280, 1.8);
  _plane ground("art/ground.svg", 560, 1);
  _plane ferns("art/ferns.svg", 600, 0.75);
  notice first("DO NOT FEED THE BIRDS", at: (580, 616), angle: -2deg, scale: 1.15);
  notice second("NOT EVEN ONE CRUMB", at: (850, 616), angle: 3deg, scale: 1.15);
  notice third("WE MEAN IT", at: (1120, 616), angle: -4deg, scale: 1.15);
}

actor hilltop() {
  valley view();
  _plane ground("art/ground.svg", 560, 1);
  _plane ferns("art/ferns.svg", 600, 0.75);
}

actor notice(wording) {
  sprite board("art/sign.svg", pivot: (65, 140));
  text words(wording, font: bold, size: 19, width: 84, height: 60, y: -90, fill: red);
}

actor oak() {
  sprite wood("art/tree.svg", pivot: (330, 520));
}

# A backdrop for strong feelings. It is there for one shot.
actor glory(color) {
  circle wash(160, fill: radial([cream, (color, 60%)]));
  for i in 0..14 {
    path ray("M 0 0 L 160 -17 V 17 Z", angle: i * 360deg / 14 + time / 1s * 14deg, fill: cream, opacity: 0.35);
  }
  hide(self);
}

actor open_sky() {
  valley view();
  _plane woods("art/woods.svg", 420, 1.8);
  rect airway((5000, 520), at: (1500, 300), visible: false);
}

# Lettering that writes itself, in outlined strokes.
actor lettering(strokes, color) {
  var written = 0;
  path edge(strokes, stroke: ink, stroke_width: 19, trim: written);
  path face(strokes, stroke: color, stroke_width: 13, trim: written);
}

actor title() {
  lettering first("M10-80H50M34-80V-22C34 6-2 6-2-20M62-50V-20C62 6 98 6 98-22M98-50V0"
    + "M150-44C140-56 118-50 120-37C122-24 152-28 152-13C152 2 128 4 118-6M182-72V-14Q182 4 202-2M170-50H202"
    + "M284-80C238-80 238 0 284 0C330 0 330-80 284-80M342-50V0M342-28C342-56 378-56 378-30V0"
    + "M402-26H440C440-58 400-58 400-25C400 2 428 4 440-6", red, at: (-178, -50), scale: 0.8);
  lettering second("M62-70C36-94 0-74 0-40C0-4 38 12 62-10M86-50V0M86-28Q90-54 112-49"
    + "M134-50V-20C134 6 170 6 170-22M170-50V0M194-50V0M194-30C194-56 224-56 224-30V0M224-30C224-56 254-56 254-30V0"
    + "M278-84V0M278-26C278-58 320-58 320-25C320 8 278 8 278-26", gold, at: (-216, 90), scale: 1.35);
  action appears() { pipe(1.3s, ease: linear) { to(first.written, 1); to(second.written, 1); } }
}

actor credits() {
  lettering end("M0-80H56M28-80V0M74-84V0M74-28C74-56 110-56 110-30V0M134-26H172C172-58 132-58 132-25C132 2 160 4 172-6"
    + "M262-80H218V0H262M218-42H254M284-50V0M284-28C284-56 320-56 320-30V0"
    + "M384-84V0M384-26C384-58 342-58 342-25C342 8 384 8 384-26", gold, at: (-211, 0), scale: 1.1);
  text small("Made with gaffe. Voice by the Piper synthesiser.", size: 26, y: 56, fill: cream, opacity: 0);
  text smaller("No birds were fed on purpose.", font: bold, size: 26, y: 96, fill: cream, opacity: small.opacity);
  action roll() { to(end.written, 1, over: 1s, ease: linear); to(small, opacity: 1, over: 0.5s); }
}

actor roost() {
  circle sun(190, at: (640, 520), fill: "#ffe3a1");
  group dusk(y: 200, tint: "#b48cb0") {
    sprite far("art/far.svg", pivot: (0, 0), at: (-80, 340));
    sprite woods("art/woods.svg", pivot: (0, 0), at: (-120, 200), scale: 0.9, brightness: 0.7);
  }
  group bough(at: (-160, 540)) { sprite wood("art/bough.svg", pivot: (0, 100)); }
  group row(at: bough.at) {
    for i in 0..7 {
      extra sleeper(mod(i * 2 + 1, 3), 4, at: (270 + i * 122, -90 + i * 1.5), scale: 1 + 0.025 * sin(time / 1s * 170deg + i * 70deg));
    }
  }

  # The bough goes first. The sleepers take a moment to notice.
  action gives_way(under) {
    attach(under, bough);
    thread() {
      under.wobbles();
      loop(0.5s, ease: out) { rotate(bough, 2.5deg); rotate(row, 2.5deg); }
    }
    play("sounds/snap.opus");
    rotate(bough, 60deg, over: 0.45s, ease: in);
    nop(0.2s);
    thread(stagger: 2f) {
      for i in 0..7 { move(sleeper[6 - i], 0, 400, over: 0.35s, ease: in); }
    }
    thread(0.6s) {
      pipe(0.2s, times: 3) { play("sounds/thud.opus", volume: 0.5); }
      shake(camera, 6);
    }
  }
}
