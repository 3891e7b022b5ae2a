background = "gold";
circle dot(20, at: (40, 90));
anime("other", 320, 180) { move(dot, 240, 0, over: 1s); }
