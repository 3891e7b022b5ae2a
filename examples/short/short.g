# JUST ONE CRUMB
# The voice is the Piper synthesiser's en_GB-cori-high. The music and effects are sums of sines and noise.
import "gaffe:motions";
import "cast.g";
import "sets.g";

background = morning;
ease = in_out;

sound theme("sounds/theme.opus");
sound plea("sounds/plea.opus");
text subtitle(captions.current, font: "Noto Sans Bold", size: 34, at: (640, 672), parallax: 0, depth: 0.1,
  fill: cream, stroke: ink, stroke_width: 8);

anime("short", 1280, 720) {
  play(theme);

  scene bakery() {
    village street();
    title name(at: (985, 190), angle: -4deg);
    mouse millie(at: (600, 645), scale: 0.5);

    thread() {
      name.appears();
      walk(millie, 240, over: 3s);
    }
    thread() { glide_to((865, 530), 2.5, 1s); to(name, opacity: 0, over: 0.4s); to(theme, volume: 0.45, over: 1s); }
    millie.sniffs();
    millie.gloats("mine", "A whole loaf! And all for me.");
    to(theme, volume: 1, over: 0.1s);
  }

  scene road(enter: wipe(0.4s)) {
    lane country();
    mouse millie(at: (300, 645), scale: 0.5);

    cut_to((400, 500), 1.5);
    thread() {
      bind(camera, x: millie.x + 150, over: 1s);
      walk(millie, 640, over: 5.6s);
      millie.looks((5, 0), 1);
    }
  }

  scene hill(enter: dissolve(0.4s)) {
    hilltop view();
    oak tree(at: (860, 616));
    foliage leaves(at: tree.at, z: 1);
    notice sign("DO NOT FEED THE BIRDS", at: (738, 632));
    mouse millie(at: (400, 645), scale: 0.5);
    bird pip(at: (720, 340), scale: (-0.56, 0.56));

    pip.plays_a_leaf();
    walk(millie, 160, over: 2.3s);
    cut_to((660, 520), 2.4);
    millie.opens_wide();
    to(theme, volume: 0, over: 0.1s);
    pip.flutters_to((706, 508));
    pip.wakes();
    pip.peeps();
    millie.refuses("no", "No.");

    cut_to((700, 490), 7);
    play(plea);
    pip.pleads(1.5);
    cut_to((590, 490), 4);
    millie.looks((8, 2), 0.45, 10deg);
    nop(0.7s);
    cut_to((698, 480), 11);
    pip.pleads(2);

    cut_to((640, 520), 2.6);
    to(plea, volume: 0.3, over: 0.1s);
    millie.gives_in("all_right", "Oh, all right.");
    millie.pinches_a_crumb();
    millie.offers_it("just_one", "Just one crumb.");
    pip.weighs_it_up();
    pip.whistles();

    cut_to((800, 370), 1.1);
    play("sounds/menace.opus");
    send("wake");
    thread() { millie.sees_the_tree(); nop(2.2s); }
    cut_to((610, 470), 3.6);
    thread() { millie.says("crumbs", "Oh, crumbs."); millie.droops(); }

    cut_to((760, 400), 1.15);
    play("sounds/frenzy.opus");
    send("dinner");
    nop(0.6s);
    thread() { millie.is_buffeted(); shake(camera, 7, over: 2s); }
  }

  scene getaway() {
    open_sky view();
    airlift loot(at: (300, 380), z: 1);
    flock gang(flier(scale: 0.55), count: 60, at: (300, 340), speed: 420..500, chase: loot);

    thread(2.5s, ease: linear) { move(loot, 1200, -120); move(camera, 600, 0); }
  }

  scene aftermath() {
    hilltop view();
    oak tree(at: (860, 616));
    notice sign("WE DID WARN YOU", at: (738, 632));
    mouse millie(at: (560, 645), scale: 0.5);
    bird pip(fat: true, at: (720, 200), scale: (-0.56, 0.56), visible: false);

    millie.is_plucked();
    cut_to((760, 380), 1.1);
    play("sounds/breeze.opus");
    nop(1.5s);
    cut_to((650, 520), 2.5);
    millie.gets_her_hat_back();
    millie.makes_do("still", "Well. Better than nothing.");
    show(pip);
    pip.drops_onto((715, 508));
    pip.peeps("sounds/parp.opus");
    pip.pleads(1.7);
    millie.wears(flat);
    millie.looks((0, 0), 0.45);
    nop(1s);
  }

  scene ending(background: evening, enter: iris(0.9s, center: (440, 270), closing: true)) {
    roost birds();
    credits words(at: (640, 170));
    bird pip(fat: true, at: (1010, -20), scale: (-1, 1));

    play("sounds/finale.opus");
    nop(0.7s);
    words.roll();
    nop(1.45s);
    pip.drops_onto((1010, 524));
    birds.gives_way(pip);
    nop(0.7s);
  }
}
