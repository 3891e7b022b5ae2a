# Catch the apples, with the mouse or the arrow keys. Three on the ground end the game; space starts another.
#   gaffe play catch.g
#   gaffe catch.g --input catch.jsonl --length 16s
fps = 30;
background = linear(["#a8dcf0", "#fdf3dc"]);

let grass = 440;
let fall = bezier(1/3, 0, 2/3, 1/3);
var score = 0;
var lives = 3;

sprite ground("orchard.svg#ground");
sprite leaves("orchard.svg#leaves");
sprite hedgehog("hedgehog.svg", at: (320, grass), pivot: (66, 78));

text tally(str(score), at: (580, 44), size: 52, fill: "white", shadow: 2);
for i in 0..3 { sprite life("apple.svg", at: (32 + 36 * i, 32), scale: 0.75, tint: lives > i ? "white" : "#0004"); }
text over("Space to play again", at: (340, 240), size: 36, fill: "#33283a", visible: lives <= 0);

# It swells on the bough, wobbles as a warning, and drops: the sooner, the higher the score.
actor apple() {
  sprite fruit("apple.svg", pivot: (18, 4), scale: 0);
  pipe() {
    to(fruit, scale: 1, over: 0.4s, ease: overshoot);
    cycle(0.16s, times: 2) { rotate(fruit, 14deg); }
    to(self, y: grass - 36, over: 1.4s / (1 + score / 20), ease: fall);
    spawn(windfall(), at: self.at, life: 1s);
    set(lives, max(0, lives - 1));
    remove(self);
  }
}

actor windfall() {
  sprite fruit("apple.svg", y: 19);
  thread(1s) {
    to(fruit, x: 50, angle: 200deg, ease: out);
    cycle(0.35s, ease: out) { move(fruit, 0, -30); }
    to(fruit, opacity: 0, ease: in);
  }
}

actor cheer() {
  text plus("+1", size: 34, fill: "#e8483c");
  thread(0.7s) { move(plus, 0, -60, ease: out); to(plus, opacity: 0, ease: in); }
}

on hit(hedgehog, apple) {
  set(score, score + 1);
  spawn(cheer(), at: hit.b.at, life: 0.7s);
  remove(hit.b);
  cycle(0.25s, ease: out) { squash(hedgehog, 0.25); scale(tally, 1.3); }
}

action run_to(x) {
  set(hedgehog, scale: (x < hedgehog.x ? -1 : 1, 1));
  to(hedgehog, x: clamp(x, 60, 580), speed: 520);
}

# The wait makes a pass take time even against the edge.
action run_while(key, step) {
  thread(while: pressed(key)) { run_to(hedgehog.x + step); nop(25ms); }
}

on press { run_to(pointer.x); }
on drag { run_to(pointer.x); }
on key("left") { run_while("left", -13); }
on key("right") { run_while("right", 13); }
on key("space") { if lives <= 0 { set(score, 0); set(lives, 3); } }

anime("catch", 640, 480) {
  pipe(times: forever) {
    if lives > 0 { spawn(apple(), at: (random(140, 590), random(70, 95))); }
    nop(1.3s / (1 + score / 20));
  }
}
