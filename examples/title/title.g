# A title card. Try: gaffe title.g --set title="The Long Night" --set accent=pink
param title = "The Early Bird";
param byline = "a very short cartoon";
param accent = "#f6c453";
fps = 30;

let ink = "#33283a";

anime("title", 960, 540) {
  scene night(background: linear(["#241d3a", "#4d4270"])) {
    for i in 0..40 {
      circle star(random(1, 2.6), at: (random(0, 960), random(0, 420)), fill: "#fffaf0",
        opacity: 0.6 + 0.4 * noise(time / 0.4s + i * 7));
    }
    circle moon(38, at: (790, 130), fill: "#fffaf0", glow: 30);
    path hill("M 0 470 Q 240 400 480 460 T 960 440 V 540 H 0 Z", fill: "#1b162c");
    text presents("gaffe presents", at: (480, 260), size: 56, fill: accent, glow: 14, glow_color: "#ee6c4d", reveal: 0);

    thread() {
      move(moon, 0, -30, over: 2s, ease: out);
      pipe(delay: 0.3s) { to(presents, reveal: 1, over: 1s); }
    }
  }

  scene dawn(background: "#fdf3dc", enter: iris(0.7s, center: (790, 100))) {
    group sun(at: (480, 620)) {
      for i in 0..12 {
        path ray("M 0 0 L 900 -118 V 118 Z", angle: i * 30deg + time / 1s * 6deg, fill: accent, opacity: 0.25);
      }
      circle disc(105, fill: accent, stroke: ink, stroke_width: 5);
      path face("M -48 -42 q 12 -18 24 0 M 24 -42 q 12 -18 24 0 M -16 -22 q 16 18 32 0", stroke: ink, stroke_width: 5);
      for x in [-58, 58] { circle cheek(13, at: (x, -20), fill: "#ee6c4d80"); }
    }
    path hill("M -9 470 Q 240 400 480 460 T 969 440 V 549 H -9 Z", fill: "#9cc77f", stroke: ink, stroke_width: 5);
    # With a width and a height, a title of any length wraps and shrinks to fit.
    text name(title, font: "Noto Sans Bold", at: (480, 165), size: 108, width: 840, height: 170, scale: 0,
      fill: "#ee6c4d", stroke: ink, stroke_width: 10, shadow: (0, 7));
    text line(byline, at: (480, 295), size: 36, width: 840, height: 56, fill: ink, opacity: 0);

    thread() {
      to(sun, y: 440, over: 1.6s, ease: out);
      pipe(delay: 0.5s) {
        to(name, scale: 1, over: 0.5s, ease: overshoot);
        to(line, y: 275, opacity: 1, over: 0.5s, ease: out);
      }
    }
    nop(1.6s);
  }
}
