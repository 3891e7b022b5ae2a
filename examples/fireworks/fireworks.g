# Fireworks over a sleeping town. One `launch` is a rocket, its smoke trail, a flash and a shell of stars.
# Click to send one there.
#   gaffe play fireworks.g
#   gaffe fireworks.g --input fireworks.jsonl
fps = 30;
background = linear(["#060a24", ("#181a4d", 60%), "#5a3466"]);

for i in 0..50 {
  circle star(random(0.7, 1.7), at: (random(0, 1280), random(0, 480)), fill: "white",
    opacity: 0.5 + 0.4 * noise(i * 7 + time / 0.6s));
}
circle moon(38, at: (1130, 110), fill: "#fff3cf", glow: 30, glow_color: "#fff3cf50");

# Particles are white, and take their colours from `tint`.
circle puff(32, fill: radial(["white", ("#fff8", 45%), "#fff0"]), visible: false);
circle spark(16, fill: radial([("white", 25%), ("#fff5", 45%), "#fff0"]), visible: false);

# A rocket climbs to `goal` and bursts.
actor rocket(goal, color) {
  group head(at: (lerp(goal.x, 640, 0.4), 700)) {
    emitter trail(puff, rate: 70, life: 1.4s..2.4s, speed: 2..14, gravity: (14, -5), size: [9, 30, 44],
      tint: "#a79fc4", opacity: [0.35, 0.12, 0]);
    emitter fizz(spark, rate: 220, life: 0.15s..0.5s, speed: 10..60, gravity: 150, size: [14, 3],
      tint: ["white", "gold", "orangered"], blend: add);
    emitter smoke(puff, life: 2.5s..3.5s, speed: 30..260, drag: 2, gravity: (24, -8), size: [20..40, 90..130, 120..170],
      tint: [color, "#8d87ad", "#6f6a90"], opacity: [0, 0.2, 0.13, 0.06, 0]);
    emitter flash(puff, life: 0.35s, speed: 0, size: [200, 620], tint: ["white", color], opacity: [0.8, 0.25, 0],
      blend: add);
    emitter shell(spark, life: 1.3s..2s, speed: 360..480, drag: 2.3, gravity: 90, size: [13, 17, 15, 6],
      tint: ["white", color, color, color, color, "darkorange"], opacity: [1, 1, 1, 0], blend: add);
    emitter heart(spark, life: 1s..2.4s, speed: 60..400, drag: 2.3, gravity: 90, size: [8, 11, 9, 4],
      tint: ["white", color, "gold"], opacity: [1, 0.8, 1, 0.3, 1, 0.2, 0], blend: add);
  }
  pipe() {
    to(head, at: goal, over: 1.1s, ease: out);
    set(trail, rate: 0);
    set(fizz, rate: 0);
    burst(flash, 1);
    burst(shell, 130);
    burst(heart, 320);
    burst(smoke, 26);
  }
}

path town("M0 720V650h50v-30l35-28 35 28v40h40v-70h60v55h45v-20l30-26 30 26v35h55v-50h22v-50l20-55 20 55v50h22v62h70
  v-30l40-30 40 30v22h60v-62h75v48h50v-18l34-30 34 30v36h60v-76h55v62h48v-24l36-28 36 28v30h60v-48h118V720Z",
  fill: "#080a1e", z: 1);
for place in [(75, 640), (180, 615), (202, 645), (422, 590), (570, 660), (695, 625), (725, 655), (950, 615), (1072, 650), (1210, 640)] {
  rect window((10, 14), corner: 2, at: place, fill: "#ffcf6b", z: 1);
}

action launch(goal, color = "hotpink") {
  spawn(rocket(goal, color), life: 5s);
}

on press { launch(pointer.at, ["hotpink", "gold", "springgreen", "deepskyblue"][floor(random(0, 4))]); }

anime fireworks("fireworks", 1280, 720) {
  launch((640, 250));
  nop(1.2s);
  launch((330, 300), "deepskyblue");
  nop(0.6s);
  launch((930, 270), "gold");
  nop(1.6s);
  for i in 0..5 {
    launch((220 + i * 210, 330 - 110 * sin(i * 45deg)), ["tomato", "gold", "springgreen", "deepskyblue", "violet"][i]);
    nop(0.2s);
  }
  nop(4s);
}
