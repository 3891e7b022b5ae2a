scenery = "park.svg";
scenery.regions = "park.lm";

anime("flag", 320, 180) {
  loop(36) {  # twelve rounds of three slots, there and back
    rotate(flap, 0.4);
    paint(flap, "background morph");
    pan(0, 0, 320, 180, 100, 10, 160, 90);
  }
}
