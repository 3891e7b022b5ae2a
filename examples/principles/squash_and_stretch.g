# Squash and stretch: long at speed, flat on impact, and always the same bulk.
import "cast.g";
background = paper;

ground floor(y: 270);
chick pip(at: (80, 270));

anime("squash_and_stretch", 640, 300) {
  pipe(times: 2) {
    cycle(0.3s, ease: out) { squash(pip, 33%); }
    thread() {
      to(pip, x: pip.x + 240, arc: 150, over: 0.8s);
      keys(pip, ease: in_out) {
        at(0.08s, scale: (0.74, 1.35)); at(0.4s, scale: 1);
        at(0.76s, scale: (0.74, 1.35)); at(0.8s, scale: 1);
      }
    }
  }
  cycle(0.3s, ease: out) { squash(pip, 33%); }
  nop(0.4s);
}
