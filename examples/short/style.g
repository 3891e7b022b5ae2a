# What the cast and the sets share.
let ink = "#3d2b3d";
let cream = "#fff4dc";
let gold = "#f4b942";
let orange = "#ea8339";
let red = "#d24e3f";
let pink = "#f0a79b";
let fur = "#c9b7b4";
let bold = "Noto Sans Bold";

let morning = linear(["#9fcfcf", ("#fdeecb", 60%)]);
let evening = linear(["#4f5480", ("#e59a8a", 60%), ("#fbd08a", 85%)]);

let ground = 645;
let beat = 1s / 3;

# `lid` runs from 0, wide open, to 1, shut.
actor eye(size, skin, lid, gaze, pupil, line = 3.5) {
  group open(visible: lid < 0.9) {
    ellipse white(size, fill: "white");
    group inside(clip: white) {
      circle iris(pupil, at: gaze, fill: ink) {
        circle glint(pupil * 0.34, at: (0.3, -0.38) * pupil, fill: "white");
        circle gleam(pupil * 0.15, at: (-0.4, 0.42) * pupil, fill: "white");
      }
      rect shutter((60, 60), y: (lid - 0.5) * size.y - 32, fill: skin, stroke: ink, stroke_width: line);
    }
    ellipse rim(size, stroke: ink, stroke_width: line);
  }
  path shut("M -14 2 Q 0 16 14 2", scale: size.x / 34, stroke: ink, stroke_width: 4.5, visible: lid >= 0.9);
}
