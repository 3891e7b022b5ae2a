# Timing: one slow heave or four quick skips tell the weight.
import "cast.g";
background = paper;

ground floor(y: 270);
chick heavy(teal, at: (95, 270), scale: 1.3);
chick light(at: (380, 270), scale: 0.55);

anime("timing", 640, 300) {
  thread() {
    pipe() {
      cycle(0.9s, ease: in_out) { squash(heavy, 25%); }
      to(heavy, x: 275, arc: 50, over: 0.6s);
      cycle(0.6s, ease: out) { squash(heavy, 30%); }
    }
    pipe(times: 4) { hop(light, 54, 110, 0.4s); }
  }
  nop(0.5s);
}
