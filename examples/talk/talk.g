# Two characters talk over ducked music, with subtitles. Their mouth shapes and word times are found from the sound.
# The lines are spoken by the Piper synthesiser (voices en_US-ljspeech-medium and en_US-john-medium).
# The music and the rimshot are sums of sines and noise, made with numpy.
scenery = "street.svg";
ease = in_out;

let ink = "#4a2a2a";

actor eyes(gap, stare, looking) {
  var gaze = looking;
  var frown = 0deg;
  var open = 1;
  var awake = 1;
  for side in [-1, 1] {
    group eye(x: side * gap, scale: (1, open * awake)) {
      ellipse white(size: (24, 28), fill: "white", stroke: ink, stroke_width: 2.5);
      circle pupil(6.5, at: gaze, fill: ink) { circle glint(2, at: (-2, -2.5), fill: "white"); }
    }
    rect brow(size: (20, 4), corner: 2, at: (side * gap, -23), angle: -side * frown, fill: ink);
  }
  pipe(times: forever) {
    nop(stare);
    cycle(0.2s) { to(open, 0.1); }
  }
}

text marquee("TONIGHT AT 8", at: (226, 82), size: 38, fill: "#c8475a");

sprite mabel("rabbit.svg", grid: (3, 1), at: (330, 472), pivot: (80, 196)) {
  sprite head("rabbit.svg", grid: (3, 1), cel: 1, at: (0, -130), pivot: (80, 150)) {
    for side in [-1, 1] {
      sprite ear("rabbit.svg", grid: (3, 1), cel: 2, at: (side * 22, -92), pivot: (80, 190), z: -1,
        angle: side * 10deg);
    }
    eyes face(21, 2.3s, (4, -1), at: (8, -64), scale: 0.9);
    sprite mouth("mouth.svg", grid: (9, 1), at: (8, -22), scale: 0.68);
  }
}

sprite barnaby("bear.svg", grid: (2, 1), at: (650, 472), pivot: (120, 216)) {
  sprite head("bear.svg", grid: (2, 1), cel: 1, at: (0, -186), pivot: (120, 186)) {
    eyes face(29, 3.1s, (-4, 2), at: (-12, -88));
    sprite mouth("mouth.svg", grid: (9, 1), at: (-13, -26), scale: 0.8);
  }
}

rect frame(size: (236, 236), at: (650, -170), fill: "none", stroke: "#a8701f", stroke_width: 26) {
  rect gilt(size: (236, 236), fill: "none", stroke: "#f7cf5c", stroke_width: 15);
}

# Two strips that turn the picture into a length of film.
for side in [-1, 1] {
  rect strip(size: (72, 540), at: (480 + side * 520, 270), fill: "#1c1826", parallax: 0) {
    for i in 0..11 {
      rect hole(size: (34, 26), corner: 6, y: i * 60 - 330 + mod(time / 1s * 300, 60), fill: "#fff6e0");
    }
  }
}

subtitles subs(size: 26, highlight: "gold");

sound music("sounds/stroll.opus", volume: 0.8);

# The speaker's head bobs as the line begins.
action speak(head, mouth, line, words) {
  thread() {
    say(mouth, line, words: words);
    cycle(0.7s, times: 2) { rotate(head, 3deg); }
  }
}

anime talk("talk", 960, 540) {
  play(music, times: forever, duck: 0.25, fade_in: 0.3s, fade_out: 1s);
  cycle(3s, times: forever) { squash(barnaby, 0.015); }
  cycle(2.2s, times: forever) { squash(mabel, 0.015); }
  nop(0.8s);
  thread(0.4s) {
    to(mabel.face.frown, 18deg);
    to(barnaby.face.frown, -14deg);
  }

  speak(mabel.head, mabel.mouth, "sounds/late.opus", "Barnaby! You are late for the movie.");
  speak(barnaby.head, barnaby.mouth, "sounds/sorry.opus", "Sorry, Mabel. I got held up at the studio.");
  say(mabel.mouth, "sounds/why.opus", words: "Held up? By whom?") {
    to(mabel.face.frown, -8deg, over: 0.3s);
    until("by");
    to(mabel.head, angle: -7deg, over: 0.3s);
  }
  thread() {
    to(barnaby.face.gaze, (0, -6), over: 0.2s);
    to(camera, at: (500, 290), zoom: 1.09, over: 2s);
    speak(barnaby.head, barnaby.mouth, "sounds/framed.opus", "By the animator. I was framed.");
  }

  to(frame, y: 204, angle: -5deg, over: 0.25s, ease: in);
  thread() {
    cycle(0.24s, ease: out) { squash(barnaby, 0.1); }
    cycle(0.24s, ease: out) { move(frame, 0, 26); }
    to(barnaby.face.gaze, (0, 0), over: 0.2s);
    to(music, volume: 0, over: 0.1s);
    nop(0.7s);
  }
  thread() {
    speak(barnaby.head, barnaby.mouth, "sounds/often.opus", "Twenty-four times a second.");
    to(camera, at: (480, 270), zoom: 1, over: 0.4s);
    move(strip[0], 76, 0, over: 0.4s);
    move(strip[1], -76, 0, over: 0.4s);
  }

  play("sounds/rimshot.opus");
  thread(0.9s) {
    to(mabel.head.ear[0], angle: -85deg, ease: bounce);
    to(mabel.head.ear[1], angle: 85deg, ease: bounce);
    to(mabel.face.gaze, (0, 0), over: 0.2s);
    to(mabel.face.frown, 0deg, over: 0.2s);
    to(mabel.face.awake, 0.55, over: 0.3s);
    set(mabel.mouth, scale: (0.5, -0.3), y: -26);  # her smile, upside down
    to(mabel.head, angle: 0deg, over: 0.3s);
  }
  to(music, volume: 0.8, over: 0.4s);
  nop(1.6s);
}
