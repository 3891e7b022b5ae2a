# A desk lamp keeps a moth in its beam. The lamp is shapes that ride on joints.
fps = 30;
background = linear(["#161a33", "#2c2f55"], from: (0, 0), to: (0, 460));
ease = in_out;

let paint = "#e8604c";
let seconds = time / 1s;

actor strut(length) {
  for side in [-7, 7] { rect rod((7, length), at: (side, -length / 2), fill: "#c9cee0"); }
  circle hinge(16, fill: paint);
  circle bolt(6, fill: "#7c2d25");
}

rect desk((960, 70), at: (480, 505), fill: "#6b4a3a");

# It is drawn straight up, and `angle` gives it its pose at rest.
puppet lamp(at: (250, 440)) {
  path foot("M -85 30 Q -80 0 0 -6 Q 80 0 85 30 Z", fill: paint);
  joint base(0, 0, angle: -30deg, limits: -60deg..70deg) {
    strut lower(160);
    joint elbow(0, -160, angle: 75deg, limits: 0deg..140deg) {
      strut upper(150);
      joint neck(0, -310, angle: 95deg, limits: -20deg..120deg) {
        path beam("M -46 -78 L -150 -380 H 150 L 46 -78 Z", opacity: 0,
          fill: linear(["#ffe9a088", "#ffe9a000"], from: (0, -78), to: (0, -380)));
        circle bulb(22, y: -72, fill: "#8d8a80");
        path shade("M -20 10 Q 0 24 20 10 L 22 -22 Q 48 -40 52 -80 H -52 Q -48 -40 -22 -22 Z", fill: paint);
        # The end of the chain is a point in the beam, so the lamp keeps its distance.
        joint focus(0, -510);
      }
    }
  }
}

let flight = (600 + 110 * sin(1.3 * seconds), 250 + 120 * sin(2.1 * seconds));
group moth(at: flight, angle: 0.3 * cos(1.3 * seconds)) {
  for side in [-1, 1] {
    path wing("M 0 0 C 10 -26 34 -22 28 -4 C 26 2 18 2 16 3 C 26 14 10 24 0 4 Z", fill: "#f4ecd2",
      scale: (side * (0.7 + 0.3 * sin(40 * seconds)), 1));
  }
  ellipse body((8, 24), fill: "#b39b72");
}

anime arm("arm", 960, 540) {
  nop(0.5s);
  to(bulb, fill: "#fff6cf", over: 0.1s);
  to(beam, opacity: 1, over: 0.1s);
  reach(focus, moth, chain: 3, over: 0.8s);
  nop(5s);
  let_go(focus, over: 0.8s);
  thread(0.1s) {
    to(bulb, fill: "#8d8a80");
    to(beam, opacity: 0);
  }
  nop(0.5s);
}
