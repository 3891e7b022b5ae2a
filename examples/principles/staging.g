# Staging: the crowd fades and keeps still, and the one who matters steps out into clear space.
import "cast.g";
background = paper;

group crowd() {
  for i in 0..4 { chick extra(teal, at: (60 + i * 72, 130), scale: 0.7); }
}
chick pip(at: (170, 165), scale: 0.7);

anime("staging", 640, 300) {
  nop(0.3s);
  thread() {
    to(crowd, opacity: 0.3, over: 1s);
    to(pip, scale: 1.7, over: 1.2s);
    pipe(0.4s, times: 3) { to(pip, at: pip.at + (110, 38), arc: 40); }
  }
  cycle(0.25s, ease: out) { squash(pip, 20%); }
  cycle(0.3s, times: 3, ease: in_out) { rotate(pip.wing, 55deg); }
  nop(0.4s);
}
