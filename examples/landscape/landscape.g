# A drive through a multiplane landscape. Only the car moves: the camera follows it, and depth does the rest.
fps = 30;
background = linear(["#bfe0e2", ("#fdf3dc", 65%)]);

# `parallax` is a layer's share of the camera's moves. At 0 it is fixed in the frame.
circle sun(56, at: (760, 130), fill: "#fbd98a", glow: 40, parallax: 0);
sprite clouds("clouds.svg", at: (480 - time / 1s * 12, 110), tile: x, parallax: 0.05);

# `depth` makes a layer smaller and slower, so the far ones are scaled up. `tile` repeats each without end.
sprite peaks("peaks.svg", at: (0, 480), scale: 6, tile: x, depth: 8);
sprite hills("hills.svg", at: (480, 560), scale: 2.4, tile: x, depth: 3);
sprite meadow("meadow.svg", at: (480, 400), tile: x);
sprite grass("grass.svg", at: (600, 409), scale: 0.6, tile: x, depth: 0.6, blur: 1);

group car(at: (300, 452)) {
  ellipse shade(size: (190, 14), y: -2, fill: "#dcc28c");
  sprite body("car.svg", at: (0, -18 + 1.5 * sin(time / 1s * 1500deg)), pivot: (100, 118));
  for x in [-54, 52] {
    circle wheel(17, at: (x, -21), angle: car.x / 21, fill: "#fffaf0", stroke: "#33283a", stroke_width: 9) {
      circle nut(3, x: 6, fill: "#ee6c4d");
    }
  }
}

anime("landscape", 960, 540) {
  set(camera, zoom: 1.5, at: (340, 350));
  nop(0.4s);
  thread() {
    move(car, 2250, 0, over: 6s, ease: glide);
    bind(camera, x: car.x + 140, over: 1.5s, ease: in_out);
    to(camera, zoom: 1, y: 270, over: 2.5s, ease: in_out);
    # The body rears as it pulls away, and dips as it brakes.
    keys(car.body, spline: true) {
      at(0.4s, angle: -5deg); at(1.6s, angle: 0deg); at(4.8s, angle: 0deg);
      at(5.9s, angle: 4deg); at(6.15s, angle: -1.5deg); at(6.4s, angle: 0deg);
    }
  }
  nop(0.4s);
}
