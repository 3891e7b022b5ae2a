# A bouncing ball. It stretches where it is fastest, squashes on the floor, and loses height with each bounce.
fps = 30;
background = "#fdf3dc";

let floor = 450;
let ink = "#33283a";
let rise = bezier(1/3, 2/3, 2/3, 1);  # the two halves of a parabola: gravity
let fall = bezier(1/3, 0, 2/3, 1/3);

rect ground(size: (960, 130), at: (480, 475), fill: "#f3dfb4");

# The shadow is small, dark and sharp at contact, and spreads and fades as the ball rises.
ellipse shade(size: (92 + (floor - ball.y) / 6, 16), at: (ball.x, floor), fill: ink,
  opacity: 0.3 - (floor - ball.y) / 1700, blur: 1 + (floor - ball.y) / 50);

# The group squashes about the point that touches the floor, while the skin rolls inside it.
group ball(at: (-50, 130)) {
  group skin(y: -44, angle: ball.x / 44) {
    circle rubber(42, fill: "#ee6c4d");
    path stripe("M -40 -13 Q 0 -3 40 -13 A 42 42 0 0 1 40 13 Q 0 23 -40 13 A 42 42 0 0 1 -40 -13 Z", fill: "#fffaf0");
    circle rim(42, stroke: ink, stroke_width: 5);
  }
  path shine("M -29 -58 Q -24 -71 -11 -75", stroke: "#fff9", stroke_width: 6);
}

# A fall takes a time that goes with the root of its height.
action drop(height) {
  thread(sqrt(height) * 24ms) {
    to(ball, y: floor, ease: fall);
    to(ball, scale: (1 / (1 + height / 1200), 1 + height / 1200), ease: in);
  }
}

action rebound(height) {
  to(ball, scale: (1 + height / 450, 1 / (1 + height / 450)), over: 1f);
  to(ball, scale: (1 / (1 + height / 1200), 1 + height / 1200), over: 2f, ease: in);
  thread(sqrt(height) * 24ms) {
    to(ball, y: floor - height, ease: rise);
    to(ball, scale: 1, ease: out);
  }
}

anime("ball", 960, 540) {
  thread() {
    to(ball, x: 840, over: 4s, ease: out);
    pipe() {
      drop(320);
      for height in [250, 160, 90, 40, 12] { rebound(height); drop(height); }
      to(ball, scale: 1, over: 2f);
    }
  }
  nop(0.5s);
}
