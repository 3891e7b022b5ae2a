# Exaggeration: one fright, played as it would be and then as it feels.
import "cast.g";
background = paper;

ground floor(y: 270);
chick mild(teal, at: (160, 270));
chick wild(at: (520, 270));

action fright(who, much) {
  cycle(0.4s, ease: out) { squash(who, much * 7%); }
  loop(1s, ease: bezier(0.1, 0.8, 0.3, 1)) {
    move(who, much * -22, much * -18);
    squash(who, much * -7%);
    scale(who.eyes, 1 + much * 0.16);
    scale(who.tuft, 1 + much * 0.12);
    rotate(who.wing, much * 10deg);
  }
  cycle(0.25s, ease: out) { squash(who, much * 6%); }
}

anime("exaggeration", 640, 300) {
  thread() {
    fright(mild, 1);
    fright(wild, 5);
  }
  nop(0.4s);
}
