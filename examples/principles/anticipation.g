# Anticipation: a slow move the wrong way tells the eye that a quick one is coming.
import "cast.g";
background = paper;

ground floor(y: 270);
chick pip(at: (200, 270));

anime("anticipation", 640, 300) {
  nop(0.3s);
  to(pip, x: 95, angle: -20deg, scale: (1.2, 0.75), over: 0.6s, ease: in_out);
  nop(0.25s);
  to(pip, angle: 35deg, scale: (0.8, 1.3), over: 2f);
  thread(0.45s) {
    to(pip, x: 540, arc: 120);
    to(pip, angle: 0deg, scale: 1, ease: in);
  }
  cycle(0.25s, ease: out) { squash(pip, 30%); }
  blink(pip);
  nop(0.4s);
}
