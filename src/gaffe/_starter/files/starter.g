# Render it with `gaffe starter.g`, and try `--set name=Ada`.
param name = "world";
background = "#cfe9e6";

ellipse hill(size: (2200, 400), at: (480, 590), fill: "#9cc77f");
ellipse shade(size: (130, 20), at: (chick.x, 450), fill: "#7fb26f");    # chick.x stays live
sprite chick("chick.svg", at: (120, 450), pivot: (100, 218)) {          # the pivot is at its feet
  sprite wing("wing.svg", at: (-40, -92), pivot: (60, 18));             # a child rides along
}
text hello("Hello, " + name + "!", at: (480, 110), scale: 0, font: "Noto Sans Bold", size: 96,
  width: 880, height: 150, fill: "#fffaf0", stroke: "#33283a", stroke_width: 12);

action hop(who) {
  cycle(0.16s, ease: out) { squash(who, 25%); }                         # cycle: there and back
  to(who, x: who.x + 120, arc: 80, over: 0.4s);
}

anime("starter", 960, 540) {
  pipe(times: 3) { hop(chick); }                                        # pipe: one after another
  thread() {                                                            # thread: all together
    cycle(0.25s, ease: out) { squash(chick, 25%); }
    to(hello, scale: 1, over: 0.9s, ease: elastic);
    cycle(0.35s, times: 4, ease: in_out) { rotate(wing, 60deg); }
  }
  nop(0.7s);
}
