# Follow-through and overlap: the board stops, and each looser part goes on a little later.
import "cast.g";
background = paper;

ground floor(y: 270);
rect kerb((36, 22), at: (448, 259), corner: 4, fill: "#cdbfa8", stroke: ink, stroke_width: 3);
skateboard board(at: (90, 270)) {
  chick pip(y: -20, angle: -10deg) {
    path string("M 0 0 V -110", at: (-24, -44), angle: -25deg, z: -1, stroke: ink, stroke_width: 2) {
      ellipse balloon((46, 54), y: -134, fill: coral, stroke: ink, stroke_width: 3);
    }
  }
}

action swing(part, angle) {
  keys(part, spline: true) {
    at(0.2s, angle: angle); at(0.55s, angle: -angle / 2); at(0.9s, angle: angle / 5); at(1.3s, angle: 0deg);
  }
}

anime("follow_through", 640, 300) {
  to(board, x: 390, over: 0.8s, ease: in);
  thread(stagger: 2f) {
    swing(pip, 28deg);
    swing(pip.tuft, 45deg);
    swing(string, 45deg);
  }
  nop(0.4s);
}
