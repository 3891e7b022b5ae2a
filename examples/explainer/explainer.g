# Why a ball can bounce infinitely often, and still stop: a narrator, a clip, a chart, a diagram, formulas and code.
# ball.mp4 is a render of ../ball/ball.g. The lines in voices/ are by a voice that is in the public domain.
import "gaffe:charts";
import "gaffe:effects";

fps = 30;
background = "#fffaf0";
ease = in_out;

let ink = "#33283a";
let red = "#ee6c4d";
let teal = "#2a8c8c";
let slide = push(0.6s, ease: in_out);

voice narrator("en_US-ljspeech-medium");
subtitles subs(size: 26, fill: ink, backing: "none");

# Bounce n, from 0, lasts (3/4)^n seconds. Its height goes with the square of that.
let lasts(n) = pow(3 / 4, n);
let starts(n) = 4 * (1 - lasts(n));
let bounce_at(t) = floor(log(max(1 - t / 4, 1e-9), 3 / 4));
let arch(share) = 4 * share * (1 - share);
let height_in(n, t) = lasts(2 * n) * arch(clamp((t - starts(n)) / lasts(n), 0, 1));
let height(t) = height_in(bounce_at(t), t);

# Runs a clock on to 4 in real time, with a tap and a squash for each landing that can be noticed.
action bounce(who, clock) {
  thread() {
    for n in 1..14 {
      let lands = (starts(n) - clock) * 1s;
      play("tap.wav", volume: sqrt(lasts(n)), delay: lands);
      cycle(3f, delay: lands - 1.5f) { squash(who, 35% * lasts(n)); }
    }
    to(clock, 4, over: (4 - clock) * 1s, ease: linear);
  }
}

# In the diagram, the first bounce is this wide and this high.
let unit = 250;
for n in 0..24 { let arc = " q " + str(unit * lasts(n) / 2) + " " + str(-2 * unit * lasts(2 * n)) + " " + str(unit * lasts(n)) + " 0"; }

actor ball() {
  var awake = 1;
  circle body(30, y: -30, fill: red, stroke: ink, stroke_width: 4);
  for side in [-1, 1] { ellipse eye((7, 2 + 9 * awake), at: (4 + side * 9, -36), fill: ink); }
  path smile("M -4 -23 q 8 8 16 0", stroke: ink, stroke_width: 3);
}

# The ball on an axis of time, at `clock` seconds. It leaves its path behind it.
actor track() {
  var clock = 0;
  arrow axis((-40, 0), (4.4 * unit, 0), stroke: ink, z: 1);
  for s in 0..5 { text tick(str(s) + " s", size: 24, at: (s * unit, 26), fill: ink); }
  rect past((clock * unit, 3 * unit), anchor: left, visible: false);
  path trail("M 0 0" + sum(arc), fill: "#ee6c4d33", stroke: red, stroke_width: 4, clip: past);
  ball hero(at: (clock * unit, -unit * height(clock)), z: 1);
}

anime("explainer", 1280, 720) {
  scene opening() {
    var clock = 0.5;
    column heading(at: (640, 420)) {
      text title("The last bounce", size: 120, weight: 800, fill: ink);
      text tagline("and why there isn’t one", size: 48, fill: teal);
    }
    let nest = title.letters[9];
    ball hero(at: nest.world - (0, 27 + 260 * height(clock)), scale: 1.5);
    thread() {
      appear(title.words, "rise");
      bounce(hero, clock);
      say(narrator, "Can a ball bounce infinitely often, and still stop?", delay: 0.7s) { until("stop"); appear(tagline); }
    }
    nop(0.8s);
  }

  scene measuring(enter: slide) {
    row both(gap: 50, at: (640, 320)) {
      column screen(x: 345, scale: 1.6, pad: 4, corner: 6, fill: ink) { video clip("ball.mp4", size: (480, 270)); }
      column figure(gap: 10) {
        text caption("Seconds in the air, bounce by bounce", size: 30, weight: 700, fill: ink);
        bar_chart chart(table("bounces.csv"), label: "Bounce", value: "Seconds", size: (640, 440),
          fill: red, ink: ink, text_size: 22, format: ".2f");
      }
    }
    play(clip, delay: 0.4s);
    say(narrator, "Drop one, and each bounce is quicker than the last.", delay: 0.6s);
    to(screen, x: 0, scale: 1, over: 0.7s);
    say(narrator, "Say the first takes a second, and each takes three quarters as long as the one before.") {
      appear(figure);
      chart.grow(over: 1.6s);
      until("three");
      thread(stagger: 0.2s) { for n in 1..8 { to(chart.bars[n], fill: teal, over: 0.4s); } }
    }
    say(narrator, "On paper, there is always one more.");
    nop(0.4s);
  }

  scene adding(enter: slide) {
    track hops(at: (110, 520)) {
      path copy("M 0 0" + sum(arc), pivot: (4 * unit, 0), x: 4 * unit, fill: "#c4e3dfe8", stroke: teal, stroke_width: 4);
    }
    let one = "\textcolor{" + red + "}{1}";
    let rest(terms) = "\textcolor{" + teal + "}{" + terms + "}";
    for step in ["T =" + one + "+" + rest("\frac34 + \frac{9}{16} + \frac{27}{64} + \cdots"),
      "T =" + one + "+" + rest("\frac34 T"), "T -" + rest("\frac34 T") + "=" + one, "\frac14 T =" + one, "T = 4"] {
      math total(step, size: 60, at: (800, 160), fill: ink);
    }
    thread(delay: 0.6s) {
      bounce(hops.hero, hops.clock);
      say(narrator, "So lay them end to end, and add them up.") { until("add"); appear(total[0], "write", over: 2s); }
    }
    say(narrator, "Look! What follows the first is a copy of the whole, three quarters as long.") {
      until("copy");
      appear(hops.copy);
      to(hops.copy, scale: (lasts(1), lasts(2)), over: 2s, delay: 0.5s);
    }
    say(narrator, "So the total is one second, plus three quarters of itself.") { until("plus"); morph(total[0], total[1], over: 1.2s); }
    say(narrator, "That second must be the other quarter.") { for n in 1..3 { morph(total[n], total[n + 1], over: 1.1s); nop(0.4s); } }
    say(narrator, "And the total is four.") { morph(total[3], total[4], over: 1.1s); highlight([total[4], hops.tick[4]], red); }
    nop(0.5s);
  }

  scene checking(enter: slide) {
    row run(gap: 170, at: (640, 330)) {
      column panel(pad: 36, corner: 18, fill: ink) { code program(file: "total.py", size: 38, theme: "monokai", reveal: 0); }
      text answer("4.000000", font: "monospace", size: 56, weight: 700, fill: teal);
    }
    arrow prints(panel, answer, stroke: ink, label: "prints");
    say(narrator, "Not convinced? Add up the first thousand.") { to(program, reveal: 1, over: 2s, ease: linear); }
    appear(prints, "write", over: 0.5s);
    appear(answer, "pop");
    nop(1s);
  }

  scene ending(enter: slide) {
    track hops(at: (110, 520));
    text count(hops.clock < 4 ? "Bounce " + str(bounce_at(hops.clock) + 1) : "All of them.",
      size: 64, weight: 800, align: left, at: (640, 170), fill: ink);
    text snore("z z z", size: 36, weight: 700, angle: -35deg, at: (1170, 420), fill: teal);
    nop(0.8s);
    thread() {
      bounce(hops.hero, hops.clock);
      say(narrator, "Infinitely many bounces, in four seconds flat.");
    }
    nop(0.6s);
    say(narrator, "No wonder it needs a rest.") { thread(1s) { to(hops.hero.awake, 0); squash(hops.hero, 15%); } }
    appear(snore.letters, "rise", over: 1.2s);
    nop(1s);
  }
}
