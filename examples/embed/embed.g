# A frog that watches a fly. embed.py moves the fly, raises the signal and reads `jumps`.
#   python embed.py
#   gaffe embed.g --input embed.jsonl --length 4s
fps = 30;
background = linear(["#cdeef5", ("#cdeef5", 72%), ("#58b4c8", 72%), "#2a7fa0"]);

let ink = "#33283a";
let green = "#7fc65a";
var jumps = 0;

ellipse pad((230, 44), at: (240, 300), fill: "#3f8f52", stroke: ink, stroke_width: 3);

group frog(at: (240, 302)) {
  for side in [-1, 1] {
    ellipse haunch((44, 62), at: (side * 58, -30), angle: side * 25deg, fill: green, stroke: ink, stroke_width: 3);
  }
  ellipse body((124, 100), y: -50, fill: green, stroke: ink, stroke_width: 3);
  ellipse throat((72, 38 + 4 * sin(time / 1s * 300deg)), y: -26, fill: "#eef5c4");
  path smile("M -34 -64 Q 0 -44 34 -64", stroke: ink, stroke_width: 3);
  for side in [-1, 1] {
    ellipse foot((42, 14), at: (side * 36, -2), fill: green, stroke: ink, stroke_width: 3);
    group eye(at: (side * 30, -98), angle: heading(frog.at + (side * 30, -98), fly.at)) {
      circle ball(19, fill: "white", stroke: ink, stroke_width: 3);
      circle pupil(8, x: 8, fill: ink);
    }
  }
}

group fly(at: (380, 90)) {
  for side in [-1, 1] {
    ellipse wing((9, 18), pivot: (4.5, 20), angle: side * (45deg + 25deg * sin(time / 1s * 70)), fill: "#fffc", stroke: ink);
  }
  circle dot(6, fill: ink);
}

on signal("jump") {
  set(jumps, jumps + 1);
  to(frog, y: 302, scale: (1.2, 0.75), over: 0.12s, ease: out);
  to(frog, y: 170, scale: (0.9, 1.12), over: 0.3s, ease: out);
  to(frog, y: 302, over: 0.3s, ease: in);
  to(frog, scale: (1.25, 0.7), over: 0.06s);
  to(frog, scale: 1, over: 0.5s, ease: elastic);
}

anime("embed", 480, 360) {}
