import "gaffe:sets";

anime("sets", 320, 180) {
  scene() { park place(); view(place); nop(1s); }
  scene() { street place(night: true); view(place); nop(1s); }
  scene() { room place(); view(place); nop(1s); }
  scene() { classroom place(); view(place); nop(1s); }
  scene() { beach place(); view(place); nop(1s); }
  scene() { space place(); view(place); nop(1s); }
}
