# JUST ONE CRUMB
# The voice is the Piper synthesiser's en_GB-cori-high. The music and effects are sums of sines and noise.
import "birds.g";
import "mouse.g";
import "sets.g";
import "shots.g";
import "style.g";

background = morning;
ease = in_out;

sound theme("sounds/theme.opus");
sound plea("sounds/plea.opus");
text subtitle(captions.current, font: bold, size: 34, fill: cream, stroke: ink, stroke_width: 8,
  at: (640, 680), parallax: 0, depth: 0.1);

# Played from here, it carries on over the cut.
on signal("dinner") { play("sounds/frenzy.opus"); }

anime("short", 1280, 720) {
  play(theme);

  # Morning. Millie has bought a loaf.
  scene bakery() {
    village street();
    title name(at: (985, 180), angle: -4deg);
    mouse millie(warm: true, at: (600, ground), scale: 0.5);

    nop(beat / 2);
    thread() { name.appears(); millie.strolls(8); }
    thread(0.8s) { glide_to(by_the_shop, 0.8s); to(name, opacity: 0); to(theme, volume: 0.45); }
    millie.sniffs();
    millie.gloats("mine", "A whole loaf! And all for me.");
    to(theme, volume: 1, over: 0.1s);
  }

  # She is too happy to read.
  scene road(enter: wipe(0.4s)) {
    lane country();
    mouse millie(warm: true, at: (330, ground), scale: 0.5);

    cut_to(on_the_road);
    bind(camera, x: millie.x + 150);
    millie.looks((0, 0), 1);
    pipe(times: forever) { millie.strolls(20); }
    nop(16 * beat);
  }

  # A quiet spot for breakfast, under a tree in full leaf.
  scene hill(enter: dissolve(0.4s)) {
    hilltop view();
    oak tree(at: (876, 616));
    foliage leaves(at: tree.at, z: 1);
    glory rosy(pink, at: (716, 480));
    glory golden(gold, at: (476, 530));
    notice sign("DO NOT FEED THE BIRDS", at: (754, 632));
    mouse millie(at: (416, ground), scale: 0.5);
    bird pip(at: (736, 340), scale: (-0.56, 0.56));

    pip.plays_a_leaf();
    millie.strolls(5);
    nop(0.5s);
    cut_to(two_shot);
    millie.opens_wide();
    to(theme, volume: 0, over: 0.1s);
    pip.flutters_to((724, 507));
    pip.wakes();
    pip.peeps();
    millie.refuses("no", "No.");

    play(plea);
    cut_to(on_pip);
    pip.pleads(1.3);
    cut_to(on_millie);
    millie.peeks();
    cut_to(on_his_eyes);
    show(rosy);
    pip.pleads(1.7, sparkle: 30);
    hide(rosy);

    cut_to(over_the_loaf);
    thread() { to(plea, volume: 0, over: 1.5s); millie.gives_in("all_right", "Oh, all right."); }
    millie.pinches_a_crumb();
    millie.offers_it("just_one", "Just one crumb.");

    cut_to(on_the_crumb);
    pip.eyes_the_crumb();
    cut_to(on_the_loaf);
    show(golden);
    play("sounds/choir.opus");
    glide_to(into_the_loaf, 0.9s);
    hide(golden);
    cut_to(on_his_scheming);
    pip.has_an_idea();
    pip.whistles();

    cut_to(among_the_leaves);
    leaves.wakes();
    nop(0.9s);
    thread() { glide_to(whole_tree, 0.9s); millie.sees_the_tree(); }
    nop(1.2s);
    cut_to(on_millie);
    millie.wilts("crumbs", "Oh, crumbs.");

    cut_to(wide);
    leaves.dines();
    thread() { millie.is_mobbed(); shake(camera, 9, over: 2s); }
    glide_to(into_the_fray, 0.35s, in);
  }

  # There goes the loaf.
  scene getaway() {
    open_sky view();
    airlift loot(at: (420, 400), z: 1);
    flock gang(flier(scale: 0.55), count: 60, at: (330, 330), speed: 480..560, chase: loot, bounds: airway);

    thread(2.2s, ease: linear) { move(loot, 1100, -120); move(camera, 600, 0); }
  }

  # She still has the crumb.
  scene aftermath() {
    hilltop view();
    oak tree(at: (876, 616));
    notice sign("WE DID WARN YOU", at: (754, 632));
    mouse millie(at: (560, ground), scale: 0.5);
    bird pip(fat: true, at: (746, 300), scale: (-0.56, 0.56), visible: false);

    millie.is_plucked();
    cut_to(wide);
    play("sounds/breeze.opus");
    nop(1.3s);
    cut_to(two_shot);
    millie.gets_her_hat_back();
    millie.makes_do("still", "Well. Better than nothing.");
    pip.drops_onto((746, 507));
    thread() { pip.wobbles(); shake(camera, 5, over: 0.4s); millie.is_interrupted(); }
    cut_to(face_to_face);
    pip.peeps();
    play("sounds/plea.opus", fade_out: 0.6s);
    pip.pleads(1.6);
    millie.has_had_enough();
    nop(1.1s);
  }

  scene blackout(background: ink, enter: iris(0.7s, center: (350, 360), closing: true)) { nop(0.8s); }

  # Dusk. There is room for just one more.
  scene ending(background: evening, enter: dissolve(0.4s)) {
    roost birds();
    credits words(at: (640, 150));
    bird pip(fat: true, at: (1130, -20), scale: (-0.9, 0.9));

    play("sounds/finale.opus");
    words.roll();
    nop(0.8s);
    pip.drops_onto((1130, 534));
    birds.gives_way(pip);
    nop(0.5s);
  }
}
