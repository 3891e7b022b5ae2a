# Render it with `gaffe starter.g`. To pin or adjust the joints, paste in what `gaffe rig PICTURE` prints.
import "gaffe:motions";

background = "#cfe9e6";

ellipse hill(size: (2600, 400), at: (480, 610), fill: "#9cc77f");
puppet hero("PICTURE", skeleton: auto, height: 320, at: (480, 470), ground_shadow: true);

anime("starter", 960, 540) {
  relax(hero, over: 0s);
  enter(hero, from: left, over: 3s);
  wave(hero);
  feel(hero, "happy");
  nop(1s);
}
