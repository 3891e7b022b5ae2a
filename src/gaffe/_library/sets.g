# Six sets; docs/guides/directing.md describes them. Their art is in the folder `sets`.
# Each plane is a strip 2048 wide that repeats sideways, drawn as the view of the stage shows it.
# Its y is 0 where the figures stand. Below it lies a ground without end, so nothing on it can float.

# Where the figures stand: low in a frame of 1280 by 720 whose camera has not been aimed.
let _floor = (640, 550);
let _apart = (210, 0);
let _stage = (780, 470);
let _stand = (390, 460);
let _endless = 200000;
let _moonlight = "#8fa3ee";
let _lamplight = "#d9cdee";

# Depth counts in frame pixels. It is scaled here, so that a shot looks the same at any size.
let _per_pixel = 720 / min(frame.size.x, frame.size.y);

# A plane that lies `away` behind the cast, enlarged about the camera's usual height by as much as it shrinks.
actor _strip(picture, top, away, light = "white", ground = "none", from = -72) {
  group plane(
    at: _floor + (0, 170 * away), scale: 1 + away, depth: max(0.01, 1 + away * _per_pixel), tint: light
  ) {
    if ground != "none" {
      rect below(_endless, at: (0, from), pivot: (_endless / 2, 0), fill: ground);
    }
    sprite art("sets/" + picture + ".svg", y: top, pivot: (1024, 0), tile: x);
  }
}

actor _sky(high, low, starry) {
  group plane(at: _floor + (0, 170 * 5), scale: 6, depth: 1 + 5 * _per_pixel) {
    let middle = (_endless / 2, _endless / 2);
    rect air(_endless, fill: linear([high, low], from: middle - (0, 700), to: middle - (0, 170)));
    sprite stars("sets/stars.svg", tile: both, visible: starry);
  }
}

actor _outdoors(night) {
  _sky sky(night ? "#2c3573" : "#93d2ef", night ? "#7a7cbc" : "#eef8ee", night);
  group plane(at: _floor + (0, 170 * 4), scale: 5, depth: 1 + 4 * _per_pixel) {
    circle halo(62, at: (170, -440), fill: night ? "#fff6d022" : "#fff6c866");
    circle sun(42, at: (170, -440), fill: night ? "#fff6d6" : "#fde28e");
  }
  _strip clouds("clouds", -1216, 3, night ? "#6c72b4" : "white");
}

actor _wall(color, light, papered = false) {
  group plane(at: _floor + (0, 170 * 0.25), scale: 1.25, depth: 1 + 0.25 * _per_pixel, tint: light) {
    rect paint(_endless, fill: color);
    if papered { sprite paper("sets/room-wall.svg", tile: both); }
  }
}

# A lawn among trees.
actor park(night = false) {
  let _light = night ? _moonlight : "white";
  _outdoors sky(night);
  _strip far("park-far", -320, 1.6, _light, "#b5dfae", -104);
  _strip middle("park-middle", -384, 0.7, _light, "#a5d694");
  _strip back("park-back", -576, 0.25, _light, "#9bd088", -76);
  _strip lights("park-lights", -480, 0.25, visible: night);
  _strip floor("park-floor", -64, 0.0001, _light, "#9bd088", 100);
  _strip front("park-front", 8, -0.1, _light);
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}

# A pavement in front of a row of houses.
actor street(night = false) {
  let _light = night ? _moonlight : "white";
  _outdoors sky(night);
  _strip far("street-far", -608, 1.2, _light, "#bcd7ea");
  _strip back("street-back", -608, 0.25, _light, "#e4dbd3");
  _strip lights("street-lights", -608, 0.25, visible: night);
  _strip floor("street-floor", -64, 0.0001, _light, "#aeb5c6", 80);
  _strip front("street-front", 8, -0.1, _light);
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}

# A living room.
actor room(night = false) {
  let _light = night ? _lamplight : "white";
  _wall wall("#cde6de", _light, papered: true);
  _strip back("room-back", -832, 0.25, _light, "#e9c9a0");
  _strip lights("room-lights", -832, 0.25, visible: night);
  _strip floor("room-floor", -64, 0.0001, _light, "#e9c9a0", -30);
  _strip front("room-front", 8, -0.1, _light);
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}

# A schoolroom.
actor classroom(night = false) {
  let _light = night ? _lamplight : "white";
  _wall wall("#f8e6b9", _light);
  _strip back("classroom-back", -832, 0.25, _light, "#dfd3bb");
  _strip lights("classroom-lights", -832, 0.25, visible: night);
  _strip floor("classroom-floor", -64, 0.0001, _light, "#dfd3bb", -36);
  _strip front("classroom-front", 8, -0.1, _light);
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}

# Sand, with the sea behind it.
actor beach(night = false) {
  let _light = night ? _moonlight : "white";
  _outdoors sky(night);
  _strip far("beach-far", -384, 1.6, _light, "#86cfdf");
  _strip lights("beach-lights", -416, 1.6, visible: night);
  _strip back("beach-back", -576, 0.25, _light, "#f8e5b8", -40);
  _strip floor("beach-floor", -64, 0.0001, _light, "#f8e5b8", -30);
  _strip front("beach-front", 8, -0.1, _light);
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}

# The surface of another world.
actor space(night = false) {
  let _light = night ? "#a3a6dc" : "white";
  _sky sky(night ? "#1f2257" : "#453f92", night ? "#4d4898" : "#9484d2", true);
  _strip planets("space-sky", -1088, 3);
  _strip far("space-far", -416, 1.2, _light, "#bdb1e6");
  _strip back("space-back", -512, 0.25, _light, "#d6cdee", -40);
  _strip lights("space-lights", -384, 0.25, visible: night);
  _strip floor("space-floor", -64, 0.0001, _light, "#d6cdee", -30);
  _strip front("space-front", 8, -0.1, _light);
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}

# A picture of yours as a set. It has edges, so it follows the camera only as far as it can.
actor backdrop(picture, night = false) {
  let _size = frame.size * max(1, 0.45 + camera.zoom * _per_pixel / 2);
  let _spare = (_size - frame.size) / 2;
  let _way = (_floor - (0, 170) - camera.at) * camera.zoom / 2;
  sprite art(
    picture, size: _size, fit: cover, parallax: 0, depth: 2, tint: night ? _moonlight : "white",
    at: frame.center + (clamp(_way.x, -_spare.x, _spare.x), clamp(_way.y, -_spare.y, _spare.y))
  );
  rect stage(_stage, at: _floor, pivot: _stand, visible: false);
  group left(at: _floor - _apart);
  group center(at: _floor);
  group right(at: _floor + _apart);
}
