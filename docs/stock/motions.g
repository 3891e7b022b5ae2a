# Every motion, done by three figures who start one after another. At 2 s they show three of its poses.
import "gaffe:motions";
background = "white";

let names = [
  "walk", "run", "jump", "turn", "idle", "relax", "wave", "point", "nod", "shake_head", "shrug", "cheer",
  "laugh", "startle", "look", "feel", "sit", "stand", "take", "put", "give"
];

actor player(name, ahead) {
  rect box((26, 20), at: (name == "put" ? 30 : -10, -10), fill: "tan", visible: name == "put" or name == "stand");
  puppet kid("kid.svg", skeleton: "kid.yaml", height: 96, ground_shadow: true);
  puppet pal("kid.svg", skeleton: "kid.yaml", height: 60, x: 44, scale: (-1, 1), visible: name == "give");
  circle ball(5, at: (24, -5), fill: "royalblue", visible: name == "take" or name == "put" or name == "give");
  pipe() {
    if name != "relax" { relax(kid, over: 0s); relax(pal, over: 0s); }
    if name == "put" or name == "give" { take(kid, ball, over: 0s); }
    if name == "stand" { sit(kid, on: box, over: 0s); }
    nop(2s - ahead * 2s);
    pipe(2s) {
      if name == "walk" { walk(kid, in_place: true); }
      if name == "run" { run(kid, in_place: true); }
      if name == "jump" { jump(kid, height: 16); }
      if name == "turn" { turn(kid); }
      if name == "idle" { idle(kid); }
      if name == "relax" { relax(kid); }
      if name == "wave" { wave(kid, times: 1); }
      if name == "point" { point(kid, (90, -120)); }
      if name == "nod" { nod(kid, times: 1); }
      if name == "shake_head" { shake_head(kid, times: 1); }
      if name == "shrug" { shrug(kid); }
      if name == "cheer" { cheer(kid); }
      if name == "laugh" { laugh(kid); }
      if name == "startle" { startle(kid); }
      if name == "look" { look(kid, (60, ahead < 0.3 ? 0 : ahead < 0.6 ? -80 : -200), over: 0.3s); nop(); }
      if name == "feel" { feel(kid, ahead < 0.3 ? "sad" : ahead < 0.6 ? "cross" : "surprised", over: 0.3s); nop(); }
      if name == "sit" { sit(kid); }
      if name == "stand" { stand(kid); }
      if name == "take" { take(kid, ball); }
      if name == "put" { put(kid, ball, on: box); }
      if name == "give" { give(kid, ball, pal); }
    }
  }
}

for i in 0..21 {
  let corner = (mod(i, 3) * 310, floor(i / 3) * 136);
  text label(names[i], size: 14, at: corner + (150, 132), fill: "#555");
  for n in 0..3 { player one(names[i], [0.19, 0.5, 0.82][n], at: corner + (62 + 84 * n, 118)); }
}

anime("motions", 930, 960) { nop(4s); }
