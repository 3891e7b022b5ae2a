# Every setting, operation and compound of a counted script.
import "library.g";
scenery = ".\scenery.svg";
scenery.regions = 'regions.lm';
shot.from = 2;
shot.to = 16;
fps = 12;
background = "yellow";
param drop = 10;

anime sample("take", 60, 40) {
  pipe(2) { pan(0, 0, 60, 40, 12, 8, 30, 20); }
  move(box, stride, 0);
  paint(box, "background morph");
  paint(speck, "background");
  shoot();
  stretch("the lid", 0, 4);
  fade("the lid", "lime");
  rotate(arm, 90deg);
  paint(arm, "border");
  blit("dot.ppm", 20, 30, 4, 0, 1);
  shoot();
  freeze(1);
  cycle(3) { pan(0, 0, 60, 40, 10, 0, 60, 40); }
  repeat(6) { move(box, 0, drop); paint(box, "morph"); shoot(); }
  loop(9) { move(box, 10, 0); paint(box, "morph"); shoot(); }
  thread() {
    pipe(2) { shoot(); }
    pipe() { nop(1); hold() { move(box, -1, 0); move(box, 1, 0); } }
  }
  for number in 0..3 {
    if number > 0 { { shoot(); } }
  }
}
