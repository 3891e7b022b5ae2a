# Secondary action: the jump is the action, and the plank and the ball answer it.
import "cast.g";
background = paper;

ground floor(y: 270);
path trestle("M 0 -28 L 20 0 H -20 Z", at: (400, 270), fill: "#cdbfa8", stroke: ink, stroke_width: 3);
rect plank((260, 8), at: (400, 238), corner: 4, angle: 12deg, fill: teal, stroke: ink, stroke_width: 3);
circle ball(18, at: (510, 237), fill: coral, stroke: ink, stroke_width: 3);
chick pip(at: (80, 270));

anime("secondary_action", 640, 300) {
  cycle(0.4s, ease: out) { squash(pip, 30%); }
  to(pip, at: (300, 212), arc: 100, over: 0.6s);
  attach(pip, plank);
  thread() {
    to(plank, angle: -12deg, over: 0.12s);
    cycle(0.3s, ease: out) { squash(pip, 30%); }
    pipe() {
      to(ball, y: 190, over: 0.12s);
      thread() {
        to(ball, x: 600, over: 1.5s, ease: out);
        keys(ball) { at(0.35s, y: 35, ease: out); at(1.5s, y: 251, ease: bounce); }
      }
    }
  }
  blink(pip);
  nop(0.4s);
}
