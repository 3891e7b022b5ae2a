# MINDING KEVIN, directed from the first cut that `gaffe new --from episode.fountain` makes.
# The voices are Piper's, and kept in voices/. The music and effects are sums of sines and noise.
import "gaffe:motions";
import "gaffe:sets";

ease = in_out;

voice small("en_US-ljspeech-medium", pitch: 4);
voice big("en_US-john-medium", speed: 1.1, pitch: -1);
puppet dot("dot.jpg", skeleton: auto, height: 270, voice: small, ground_shadow: true);
puppet plum("plum.jpg", skeleton: auto, height: 330, voice: big, ground_shadow: true);
sprite kevin("kevin*.jpg", cutout: true, scale: 0.25, anchor: bottom);
sound theme("sounds/theme.opus");
subtitles subs();

actor card(words, height) {
  text line(words, size: min(frame.size.x, frame.size.y) / 8, weight: 700, fill: "#fff6e2", stroke: "#4b2488",
    stroke_width: 14, at: (frame.center.x, frame.size.y * height), parallax: 0, depth: 0.5);
}

action bolt(distance) {
  play("sounds/scamper.opus");
  thread(1s) {
    move(kevin, distance, 0, ease: linear);
    pipe(4f, times: 6) { set(kevin, cel: 2); nop(2f); set(kevin, cel: 3); nop(2f); }
  }
}

anime("episode", 1280, 720) {
  play(theme, times: forever, duck: 0.35);

  scene home(cast: [plum, dot]) {
    room place();
    card title("Minding Kevin", 18%);
    set(plum, at: place.left.world + (60, 0));
    turn(plum, right, over: 0s); turn(dot, left, over: 0s); take(dot, kevin, over: 0s);
    view(place);
    thread() { enter(dot, from: right, to: place.right, over: 2.6s); wave(plum, delay: 0.8s); }
    say(dot, "Plum! Will you look after my pet?", feel: "happy") {
      thread(0.8s) { to(title, opacity: 0); view([plum, dot], "medium", over: 0.8s); }
      until("pet"); look(plum, kevin);
    }
    view([kevin, dot], "close");
    say(dot, "This is Kevin.");
    view(kevin); nop(1s);
    view(plum, "close"); set(plum.face, smile: -0.4); nop(0.4s);
    say(plum, "That is a rock.") { until("rock"); look(plum, dot); }
    view(dot, "close");
    say(dot, "He is very fast. Never take your eyes off him.", feel: "cross");
    view([plum, dot], "medium");
    thread() { give(dot, kevin, plum); feel(dot, "happy"); look(plum, kevin); to(plum.face, smile: 0, over: 2s); }
    thread() {
      exit(dot, right); look(plum);
      pipe(delay: 1s) { view(plum, "medium", over: 1s); say(plum, "Easiest job ever.", feel: "happy"); }
    }
  }

  scene seaside(cast: [plum, dot], enter: wipe(0.5s)) {
    beach place();
    sprite susan("susan*.jpg", cutout: true, scale: 0.25, anchor: bottom, at: place.right.world);
    group horizon(at: place.right.world - (0, 250));
    set(plum, at: place.left.world);
    turn(plum, left, over: 0s); take(plum, kevin, over: 0s);
    view(place);
    put(plum, kevin, delay: 0.6s);
    view([kevin, plum]);
    say(plum, "Kevin, stay.") { look(plum, kevin); }
    view(kevin); set(theme, volume: 0); play("sounds/cricket.opus"); nop(1.3s); set(theme, volume: 1);
    view([kevin, plum]);
    say(plum, "Good boy! Ooh, a lighthouse!", feel: "happy") {
      until("ooh"); thread() { look(plum, horizon); turn(plum, horizon); }
    }
    thread() {
      wave(plum, times: 5);
      pipe(delay: 0.4s) {
        play("sounds/pop.opus"); set(kevin, cel: 1);
        cycle(0.2s) { squash(kevin, -25%); }
        nop(0.9s); bolt(-800);
      }
    }
    thread(0.4s) { turn(plum, left); look(plum, kevin); to(theme, volume: 0); }
    view(plum, "close");
    thread() { say(plum, "Kevin?"); feel(plum, "sad", over: 0.3s); } nop(0.3s);
    view(plum, follow: true);
    thread() { say(small, "I'm back!"); startle(plum, delay: 0.3s); }
    look(plum, susan);
    view(susan, "wide"); play("sounds/pop.opus"); nop(0.8s); set(theme, volume: 1);
    view([plum, susan]);
    thread() { take(plum, susan, over: 3s); feel(plum, "calm"); }
    thread(0.5s) { look(plum); view(plum, over: 0.5s); }
    thread() { enter(dot, from: right, to: plum, over: 1.8s); view([plum, dot], follow: true, over: 0.8s); }
    view([plum, dot], "medium");
    say(plum, "Here he is! Good as gold.", feel: "happy") { look(dot, susan); }
    view(dot, "close"); to(theme, volume: 0, over: 0.1s); nop(0.5s);
    say(dot, "That is not Kevin.", feel: "cross") { until("not"); look(dot, plum); }
    view([plum, dot], "medium");
    say(plum, "It's a rock! They're all the same!", feel: "cross") { until("all"); shrug(plum); }
    view(dot, "close");
    say(dot, "That is Susan.", feel: "calm"); nop(0.5s);
    say(dot, "Susan bites.", feel: "happy");
    view(susan); nop(0.5s);
    set(susan, cel: 1); play("sounds/sting.opus"); shake(susan, 3, over: 1.1s);
    look(plum, susan, over: 0s); feel(plum, "sad", over: 0s);
    view([plum, susan], "close"); nop(0.6s);
    say(plum, "Susan... stay?");
  }

  scene dark(cast: [], background: "black", enter: iris(0.5s, closing: true)) {
    hide(kevin); nop(0.8s); play("sounds/chomp.opus"); nop(0.5s); say(big, "Ouch.");
  }

  scene ending(cast: [], background: "#f8cf6b") {
    card title("The End", 35%);
    set(kevin, visible: true, scale: 0.7, at: (frame.size.x + 100, frame.size.y * 0.75));
    play("sounds/finale.opus"); nop(1s); bolt(-frame.size.x - 200); nop(0.8s);
  }
}
