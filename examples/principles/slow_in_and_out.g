# Slow in and out: both take two seconds, but the lower one gathers speed and loses it.
import "cast.g";
background = paper;

ground shelf(y: 135);
ground floor(y: 280);
skateboard even(at: (80, 135)) { chick rider(teal, y: -20, scale: 0.7); }
skateboard eased(at: (80, 280)) { chick rider(y: -20, scale: 0.7); }

anime("slow_in_and_out", 640, 300) {
  thread(2s) {
    to(even, x: 560, ease: linear);
    to(eased, x: 560, ease: in_out);
  }
  nop(0.5s);
}
