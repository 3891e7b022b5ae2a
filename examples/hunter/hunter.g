# The hunter and the rabbit: a counted script.
# Every `pan` slot makes a frame, so repeat(24) around three operations makes eight frames.
scenery = "hunter.png";
scenery.regions = "hunter.lm";

anime hunter("hunter", 960, 540)
{
  # Set the scene.
  blit("hat.svg", 405, 162, 0, 0, 3);
  blit("mound.svg", 740, 550, 0, 0, 2);
  blit("hole.svg", 828, 560, 0, 0, -1);
  blit("carrot.svg", 1000, 516, 0, 0);
  paint(arm, "background morph border");
  paint(mouth, "border");

  # He waits, and waggles a foot while the camera closes in.
  thread() {
    pipe() {
      cycle(24) { hold() { rotate(shin, 0.35); paint(leg, "background morph border"); } }
      cycle(24) { hold() { rotate(shin, 0.35); paint(leg, "background morph border"); } }
      cycle(24) { hold() { rotate(shin, 0.35); paint(leg, "background morph border"); } }
    }
    pipe(36) { pan(0, 0, 1280, 720, 120, 30, 1120, 630); }
  }

  # Two ears rise and listen. The carrot goes underground.
  thread() {
    pipe() { pipe(8) { blit("ears.svg", 858, 580, 0, -68); } nop(22); }
    pipe() {
      nop(16);
      cycle(8) { blit("carrot.svg", 1000, 516, 0, 12); }
      pipe(4) { blit("carrot.svg", 1000, 516, 0, 88); }
    }
    pipe(30) { pan(120, 30, 1120, 630, 120, 30, 1120, 630); }
  }

  # He winds up...
  repeat(40) {
    rotate(forearm, -0.3);
    rotate(leg, -0.1);
    paint(arm, "background morph border");
    paint(leg, "background morph border");
    pan(120, 30, 1120, 630, 120, 30, 1120, 630);
  }
  freeze(5);

  # ...and swings. The ears are quicker.
  repeat(32) {
    rotate(arm, 0.6);
    rotate(forearm, 0.96);
    rotate(leg, 0.55);
    rotate(shin, 0.3);
    blit("ears.svg", 858, 512, 0, 100);
    paint(arm, "background morph border");
    paint(leg, "background morph border");
    pan(120, 30, 1120, 630, 120, 30, 1120, 630);
  }
  loop(4) { pan(120, 30, 1120, 630, 120, 44, 1120, 630); }
  freeze(14);

  # He peeks under the net: nothing.
  repeat(84) {
    rotate(arm, -0.2);
    rotate(forearm, -0.15);
    rotate(leg, -0.45);
    rotate(shin, -0.3);
    paint(arm, "background morph border");
    paint(leg, "background morph border");
    pan(120, 30, 1120, 630, 120, 30, 1120, 630);
  }
  freeze(10);

  # His hat stirs.
  thread() {
    pipe() {
      nop(6);
      cycle(4) { blit("hat.svg", 405, 162, 0, -9, 3); }
      cycle(4) { blit("hat.svg", 405, 162, 0, -12, 3); }
    }
    pipe(16) { pan(120, 30, 1120, 630, 110, 20, 800, 450); }
  }
  repeat(15) {
    move(left_pupil, -6, -8);
    move(right_pupil, -8, -8);
    paint(left_pupil, "background morph");
    paint(right_pupil, "background morph");
    pan(110, 20, 800, 450, 110, 20, 800, 450);
  }
  freeze(8);

  # So that is where the carrot went.
  blit("rabbit.svg", 445, 198, 0, 0, 1);
  repeat(15) {
    blit("ears.svg", 460, 204, 0, -58);
    blit("hat.svg", 405, 162, 0, -138, 3);
    pan(110, 20, 800, 450, 110, 10, 800, 450);
  }
  freeze(8);
  repeat(32) {
    stretch(mouth, 0, 11);
    paint(mouth, "morph border");
    fade(nose, "E04F3D");
    pan(110, 10, 800, 450, 110, 10, 800, 450);
  }
  thread() {
    pipe() {
      cycle(6) { blit("rabbit.svg", 445, 198, 0, 3, 1); }
      cycle(6) { blit("rabbit.svg", 445, 198, 0, 3, 1); }
      cycle(6) { blit("rabbit.svg", 445, 198, 0, 3, 1); }
    }
    pipe(30) { pan(110, 10, 800, 450, 110, 10, 800, 450); }
  }
}
