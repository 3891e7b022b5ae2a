# A fish pond. Hold the button down: ripples spread, and the koi comes to look. Drag to lead it about.
#   gaffe play pond.g
#   gaffe pond.g --input pond.jsonl --length 16s
fps = 30;
param minnows = 24;
background = radial(["#2a9aa6", ("#14607e", 55%), "#0a2a4d"], center: (330, 220), radius: 520);

# Each segment holds the next, so their bends add up along the body. The last is the tail.
actor segment(n, color, bend) {
  if n < 4 {
    sprite skin("scale.svg", scale: 1 - n * n * 0.035 - n * 0.09, tint: color);
    segment next(n + 1, color, bend, x: n * 3 - 23, angle: bend, z: -1);
  } else {
    sprite tail("fin.svg", pivot: (54, 30), tint: color);
  }
}

actor fish(color, stroke = 1s) {
  var wag = -10deg;
  for side in [-1, 1] {
    sprite fin("fin.svg", at: (-10, side * 17), pivot: (58, 30), angle: side * -50deg + wag, scale: (0.6, 0.4), tint: color);
  }
  segment head(0, color, wag);
  sprite eyes("eyes.svg", x: 12);

  cycle(2 * stroke, times: forever, delay: random(0s, stroke), ease: glide) { to(wag, 10deg); }

  action go_to(place) {
    if distance(self.at, place) > 1 {
      thread() {
        to(self, at: place, speed: 100);
        to(self, heading: heading(self.at, place), over: 0.5s, ease: out);
      }
    }
  }
}

actor ripple() {
  circle ring(0, stroke: "#dff6ff", stroke_width: 2);
  thread() {
    to(ring, radius: 100, over: 3s);
    pipe() { nop(1s); to(ring, opacity: 0, over: 2s); }
  }
}

# Minnows school and flee the perch that chase them. The dreamers go their own ways.
flock school(fish("#ffe08a", 0.2s, scale: 0.2), count: minnows, speed: 70..90, wander: 0.2, flee: hunters);
flock dreamers(fish("#ffc2d4", 0.6s, scale: 0.36), count: 3, speed: 25..40, wander: 1, flee: koi);
flock hunters(fish("#8fd6a8", 0.45s, scale: 0.5), count: 2, speed: 55..65, wander: 0.8, chase: school);
fish koi("#ff8a3d", at: (260, 280), angle: -20deg, scale: 0.9);

sprite near("lily.svg", at: (95, 425), angle: noise(time / 5s) * 8deg, z: 1);
sprite far("lily.svg", at: (715, 70), angle: 160deg + noise(time / 5s + 9) * 8deg, scale: 0.8, z: 1);

on press {
  send("call");
  pipe(0.5s, while: pointer.down) { spawn(ripple(), at: pointer.at, life: 3s); }
}
on drag { send("call"); }

# Each call cancels the one before. Left alone, the koi wanders off.
on signal("call") {
  koi.go_to(pointer.at);
  pipe(while: true) {
    nop(3s);
    if not pointer.down { koi.go_to((random(100, 700), random(100, 400))); }
  }
}

anime("pond", 800, 500) {}
