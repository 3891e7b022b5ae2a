# Motions for any upright puppet with the joint names of AnimatedDrawings.
# Sizes follow the puppet's legs, and each motion ends in the pose that it began in.
# Distances are in the units of the puppet's parent, as those of `move` are.

action walk(who, distance = "auto", over = "auto", steps = "auto") {
  _travel(who, distance, over, steps, stride: 0.6, beat: 0.45s, flight: 0);
}

action run(who, distance = "auto", over = "auto", steps = "auto") {
  _travel(who, distance, over, steps, stride: 1.15, beat: 0.3s, flight: 0.5);
}

action jump(who, distance = 0, height = "auto", over = 1.3s) {
  let leg = distance(who.left_hip.at, who.left_foot.at) * abs(who.scale.y);
  let rise = str(height) == "auto" ? 0.8 * leg : height;
  let outwards = who.left_hip.x > who.right_hip.x ? 1 : -1;
  let hips = [who.left_hip, who.right_hip];
  let knees = [who.left_knee, who.right_knee];
  let feet = [who.left_foot, who.right_foot];
  let shoulders = [who.left_shoulder, who.right_shoulder];
  let bends = outwards > 0 ? ["clockwise", "counterclockwise"] : ["counterclockwise", "clockwise"];

  # Down and up again on planted feet, with the knees out.
  action crouch(depth, down, sinking, up, rising) {
    thread() {
      for i in 0..2 {
        let side = i == 0 ? outwards : -outwards;
        pipe() {
          reach(feet[i], feet[i].world, bend: bends[i], over: 0.01s);
          rotate(shoulders[i], side * 25deg, over: down - 0.01s, ease: in_out);
          rotate(shoulders[i], side * -25deg, over: up, ease: rising);
          let_go(feet[i], over: 0.01s);
        }
      }
      _level_feet(who, down + up);
      pipe(delay: 0.01s) {
        move(who, 0, depth * leg, over: down - 0.01s, ease: sinking);
        move(who, 0, -depth * leg, over: up, ease: rising);
      }
    }
  }

  pipe(over) {
    crouch(0.25, 0.28s, in_out, 0.09s, in);
    thread(0.52s) {
      move(who, distance, 0, ease: linear);
      loop(ease: bezier(1 / 3, 2 / 3, 2 / 3, 1)) {
        move(who, 0, -rise);
        for i in 0..2 {
          let side = i == 0 ? outwards : -outwards;
          rotate(shoulders[i], side * -55deg);
          rotate(hips[i], side * -25deg);
          rotate(knees[i], side * 45deg);
        }
      }
    }
    crouch(0.2, 0.11s, out, 0.28s, in_out);
  }
}

action wave(who, hand = who.left_hand, times = 3, over = 0.8s + times * 0.4s) {
  let shoulder = hand == who.left_hand ? who.left_shoulder : who.right_shoulder;
  let elbow = hand == who.left_hand ? who.left_elbow : who.right_elbow;
  let side = shoulder.x > who.torso.x ? 1 : -1;
  # Directions are measured clockwise from straight out to that side.
  let upper = atan2(side * (elbow.y - shoulder.y), side * (elbow.x - shoulder.x));
  let lower = atan2(side * (hand.y - elbow.y), side * (hand.x - elbow.x));
  let lift = side * -12deg - upper - shoulder.angle;
  let fold = side * -25deg - (mod(lower - upper + 180deg, 360deg) - 180deg) - elbow.angle;

  action raise(share) {
    thread(0.4s, ease: share > 0 ? bezier(0.4, -0.35, 0.5, 1) : in_out) {
      rotate(shoulder, share * lift);
      rotate(elbow, share * fold);
      rotate(who.hip, share * side * -3deg);
      rotate(who.neck, share * side * -5deg);
    }
  }

  pipe(over) {
    raise(1);
    loop(0.4s, times: times, ease: in_out) {
      rotate(shoulder, side * -6deg);
      rotate(elbow, side * -40deg);
    }
    raise(-1);
  }
}

action nod(who, times = 2, over = 0.3s + times * 0.4s) {
  let dip = 0.06 * distance(who.hip.at, who.neck.at);
  pipe(over, ease: in_out) {
    move(who.neck, 0, -0.3 * dip, over: 0.15s);
    loop(0.4s, times: times) {
      move(who.neck, 0, 1.3 * dip);
      rotate(who.neck, 4deg);
      move(who.torso, 0, 0.25 * dip);
    }
    move(who.neck, 0, 0.3 * dip, over: 0.15s);
  }
}

# One breath. It joins up with itself, so it can be repeated.
action idle(who, over = 2.4s) {
  let breath = 0.03 * distance(who.left_hip.at, who.left_foot.at);
  let side = who.left_shoulder.x > who.torso.x ? 1 : -1;
  thread(over, ease: in_out) {
    loop() {
      move(who.torso, 0, -breath);
      rotate(who.hip, 1.5deg);
    }
    loop(delay: over / 8) {
      rotate(who.neck, -3deg);
      rotate(who.left_shoulder, side * -4deg);
      rotate(who.right_shoulder, side * 4deg);
      rotate(who.left_elbow, side * 5deg);
      rotate(who.right_elbow, side * -5deg);
    }
  }
}

# Keeps the soles as they lie now, however the legs turn.
action _level_feet(who, over) {
  let left = [who.left_hip, who.left_knee, who.left_foot];
  let right = [who.right_hip, who.right_knee, who.right_foot];
  thread() {
    for leg in [left, right] {
      let own = leg[2].angle;
      let level = own + leg[0].angle + leg[1].angle;
      pipe() {
        bind(leg[2], angle: level - leg[0].angle - leg[1].angle, over: over / 100);
        nop(over * 0.98);
        to(leg[2], angle: own, over: over / 100);
      }
    }
  }
}

# Chooses the number of steps, unless `count` gives it. `stride` is a step in leg lengths, and `beat` its usual time.
action _travel(who, distance, over, count, stride, beat, flight) {
  let leg = distance(who.left_hip.at, who.left_foot.at) * abs(who.scale.y);
  let given = str(distance) != "auto";
  let counted = str(count) != "auto";
  let steps = counted ? max(2, round(count)) : given ? 2 + floor(abs(distance) / max(stride * leg, 0.001)) : 5;
  let way = given ? distance : (steps - 1) * stride * leg * (who.scale.x < 0 ? -1 : 1);
  let length = str(over) == "auto" ? (steps + 1) * beat : over;
  if given and not counted and str(over) != "auto" {
    # The steps are counted on arrival. In the background, they leave the length known beforehand;
    # they end just early, so that rounding cuts nothing short.
    thread(length) {
      pipe(times: forever) {
        _gait(who, way, steps, length * 0.999 / (steps + 1), flight);
        nop(length);
      }
    }
  } else {
    _gait(who, way, steps, length / (steps + 1), flight);
  }
}

# Half a beat to get ready, a beat for each step, and half a beat to settle.
# `flight` is the share of a beat for which both feet are off the ground.
action _gait(who, way, steps, beat, flight) {
  let poses = 8;
  let start = who.at;

  # The parent's axes in the world, found by moving the puppet for no time.
  let origin = who.world;
  move(who, 1, 0, over: 0s);
  let across = who.world - origin;
  move(who, -1, 1, over: 0s);
  let down = who.world - origin;
  move(who, 0, -1, over: 0s);
  let area = across.x * down.y - across.y * down.x;

  let hips = [who.left_hip, who.right_hip];
  let knees = [who.left_knee, who.right_knee];
  let feet = [who.left_foot, who.right_foot];
  let homes = [feet[0].world, feet[1].world];
  let spans = [homes[0] - hips[0].world, homes[1] - hips[1].world];
  # From here on, a pair holds a measure of the left leg as `.x` and of the right leg as `.y`.
  let wide = (spans[0].x, spans[1].x);
  let high = (spans[0].y, spans[1].y);
  let splays = (wide * down.y - high * down.x) / area;
  let heights = (high * across.x - wide * across.y) / area;
  let lengths = (
    distance(hips[0].world, knees[0].world) + distance(knees[0].world, homes[0]),
    distance(hips[1].world, knees[1].world) + distance(knees[1].world, homes[1])
  ) / distance((0, 0), down);
  let leg = min(lengths.x, lengths.y);

  # In the picture, 1 if it goes to the right.
  let facing = way * who.scale.x < 0 ? -1 : 1;
  let leader = (hips[0].x - hips[1].x) * facing > 0 ? 0 : 1;
  let step = (abs(way) < 0.001 ? 0.001 : way) / (steps - 1);
  let vigour = min(1, 0.3 + 2 * abs(step) / leg);

  # A knee points forwards, but as it was drawn while its foot is at home, unless that is all but straight.
  let crooks = [
    sin(heading(knees[0].at, feet[0].at) + knees[0].angle - heading(hips[0].at, knees[0].at)),
    sin(heading(knees[1].at, feet[1].at) + knees[1].angle - heading(hips[1].at, knees[1].at))
  ];

  # It changes sides in the air, while the leg is stretched out. `n` is the foot's latest step.
  action place_foot(i, ahead, lift, n, t, over) {
    let lifting = flight > 0 ? 0 : 1 / poses;
    let starting = n < 0 or (n < 2 and t <= n + lifting);
    let at_home = starting or (n > steps - 3 and t >= n + 1 - lifting);
    let side = at_home and pow(crooks[i], 2) * leg * distance((0, 0), down) > 2 ? crooks[i] : facing;
    let point = homes[i] + ahead * across - lift * down;
    reach(feet[i], point, bend: side > 0 ? "clockwise" : "counterclockwise", over: over, ease: linear);
  }

  # One pose, `t` beats in. Step n is in the air from n to n + 1, and for half of `flight` on each side.
  action pose(t) {
    let body = step * (t < 1 ? t * t / 2 : t > steps - 1 ? steps - 1 - pow(steps - t, 2) / 2 : t - 0.5);
    let going = min(1, t, steps - t);

    # For the left and the right foot: its latest step, how far through that it is, and where that puts it.
    # Between the first and the last steps, splayed feet come down below their hips.
    let a = leader + 2 * floor((min(t + flight / 2, steps) - 0.001 - leader) / 2);
    let b = 1 - leader + 2 * floor((min(t + flight / 2, steps) - 0.001 - 1 + leader) / 2);
    let off = (max(0, a - flight / 2), max(0, b - flight / 2));
    let on = (min(steps, a + 1 + flight / 2), min(steps, b + 1 + flight / 2));
    let p = a < 0 ? 1 : min(1, (t - off.x) / (on.x - off.x));
    let q = b < 0 ? 1 : min(1, (t - off.y) / (on.y - off.y));
    let from = (a < 2 ? 0 : (a - 1) * step - splays.x, b < 2 ? 0 : (b - 1) * step - splays.y);
    let goal = (
      a < 0 ? 0 : a > steps - 3 ? way : (a + 1) * step - splays.x,
      b < 0 ? 0 : b > steps - 3 ? way : (b + 1) * step - splays.y
    );
    # A foot is over its spot one pose early, so that it comes down without skidding.
    let swung = (cos(min(p / 0.875, 1) * 180deg), cos(min(q / 0.875, 1) * 180deg));
    let ahead = (lerp(from.x, goal.x, (1 - swung.x) / 2), lerp(from.y, goal.y, (1 - swung.y) / 2));
    let lift = (sin(pow(p, 0.8) * 180deg), sin(pow(q, 0.8) * 180deg)) * (0.14 + 0.5 * flight) * leg * vigour;

    # The body bobs, and is never so high that a foot on the ground is out of reach.
    let out = splays + ahead - (body, body);
    let least = heights - lift - (
      sqrt(max(pow(lengths.x, 2) - pow(out.x, 2), pow(heights.x, 2) / 4)),
      sqrt(max(pow(lengths.y, 2) - pow(out.y, 2), pow(heights.y, 2) / 4))
    );
    let tall = max(heights.x - lengths.x, heights.y - lengths.y);
    let bob = tall + leg * vigour * (0.025 + (0.02 - 0.22 * flight) * cos(t * 360deg));
    let floating = flight > 0 ? (p < 1 ? leg : 0, q < 1 ? leg : 0) : (0, 0);
    let sink = max(least.x - floating.x, least.y - floating.y) + 0.005 * leg * going;
    let gone = going > 0 ? (body, max(sink, bob * going)) : (way, 0);

    thread() {
      to(who, at: start + gone, over: beat / poses, ease: linear);
      place_foot(0, ahead.x, lift.x, a, t, beat / poses);
      place_foot(1, ahead.y, lift.y, b, t, beat / poses);
    }
  }

  # Arms that were drawn held out come part of the way down.
  let shoulders = [who.left_shoulder, who.right_shoulder];
  let elbows = [who.left_elbow, who.right_elbow];
  let hangs = [
    atan2(elbows[0].x - shoulders[0].x, elbows[0].y - shoulders[0].y) - shoulders[0].angle,
    atan2(elbows[1].x - shoulders[1].x, elbows[1].y - shoulders[1].y) - shoulders[1].angle
  ];
  action carry(share, over) {
    thread() {
      let lean = facing * vigour * (3deg + flight * 16deg);
      rotate(who.hip, share * lean, over: over, ease: share > 0 ? anticipate : in_out);
      for i in 0..2 {
        let lowered = hangs[i] - clamp(hangs[i], -45deg, 45deg);
        rotate(shoulders[i], share * lowered * 0.8, over: over, ease: in_out);
        rotate(elbows[i], share * facing * -(10deg + flight * 60deg), over: over, ease: in_out);
      }
    }
  }

  thread() {
    _level_feet(who, beat * (steps + 1));
    pipe() {
      carry(1, beat * 1.25);
      nop(beat * (steps - 1.5));
      carry(-1, beat * 1.25);
    }
    # Each arm swings against its leg, and is furthest out as a step lands.
    pipe(delay: beat) {
      pipe(times: steps - 1) {
        let n = floor((who.x - start.x) / step + 0.5);
        let swing = (mod(n, 2) == leader ? 1 : -1) * facing * vigour * (15deg + flight * 24deg);
        loop(beat, ease: out) {
          rotate(shoulders[0], swing);
          rotate(shoulders[1], -swing);
          rotate(elbows[0], swing / 3);
          rotate(elbows[1], -swing / 3);
        }
      }
    }
    pipe() {
      thread() {
        for i in 0..2 { place_foot(i, 0, 0, -1, 0, beat / 2); }
      }
      pipe(times: steps) {
        let n = floor((who.x - start.x) / step + 0.75);
        for k in 0..poses { pose(n + (k + 1) / poses); }
      }
      thread() {
        for foot in feet { let_go(foot, over: beat / 2, ease: in_out); }
      }
    }
  }
}
