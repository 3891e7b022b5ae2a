# Arcs: living things travel on curves, and lean into them.
import "cast.g";
background = paper;

path way("M 60 150 C 140 265 230 265 320 165 S 480 50 580 140", stroke: "#cdbfa8", stroke_width: 3);
chick pip(scale: 0.8, pivot: (0, -48));

anime("arcs", 640, 300) {
  thread() {
    follow(pip, way, orient: true, over: 2s, ease: glide);
    cycle(0.25s, times: 8, ease: in_out) { rotate(pip.wing, 70deg); }
  }
  nop(0.3s);
}
