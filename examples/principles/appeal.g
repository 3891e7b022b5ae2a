# Appeal: big eyes, one odd feature and a tilt of the head turn a ball into somebody.
import "cast.g";
background = paper;

ground floor(y: 270);
chick pip(at: (80, 270), scale: 1.3);

anime("appeal", 640, 300) {
  for part in [pip.eyes, pip.beak, pip.wing, pip.tail, pip.tuft, pip.cheek] { set(part, scale: 0); }
  for parts in [[pip.eyes, pip.beak], [pip.wing, pip.tail], [pip.tuft, pip.cheek]] {
    hop(pip, 155, 50, 0.4s);
    thread(0.4s, ease: overshoot) { for part in parts { to(part, scale: 1); } }
  }
  thread(0.4s, ease: overshoot) {
    to(pip.body, angle: -12deg);
    to(pip.eyes, scale: 1.2);
    to(pip.wing, angle: 50deg);
  }
  blink(pip);
  nop(0.5s);
}
