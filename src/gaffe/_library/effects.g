# Ways to bring a node in, take it out and point at it; docs/reference/text.md describes them.
# Each takes a node or a list, and leaves every property as it found it.

# A power of two, so that shrinking by it and growing by it cancel exactly.
let _tiny = 1024;
let _rise = min(frame.size.x, frame.size.y) / 24;

# The members of a list all start within a second.
let _stagger(nodes) = min(0.12s, 1s / max(1, len(nodes)));

# Shows a node, or each of a list, by `"fade"`, `"pop"`, `"rise"` or `"write"`.
action appear(what, style = "fade") {
  _check_effect(what, style);
  if not _has(what, "visible") {
    thread(stagger: _stagger(what)) { for each in what { appear(each, style); } }
  } else {
    _arrive(what);
    if style == "pop" {
      _pop_in(what);
    } else if style == "write" and _has(what, "trim") {
      let trim = what.trim;
      set(what, trim: 0);
      to(what, trim: trim > 0 ? trim : 1, over: 1s, ease: _has(what, "content") ? linear : in_out);
    } else {
      let opacity = what.opacity;
      set(what, opacity: 0);
      if style == "rise" { move(what, 0, _rise, over: 0s); }
      thread(0.5s, ease: out) {
        to(what, opacity: opacity > 0 ? opacity : 1);
        if style == "rise" { move(what, 0, -_rise); }
      }
    }
  }
}

# Hides it, in the same styles.
action vanish(what, style = "fade") {
  _check_effect(what, style);
  if not _has(what, "visible") {
    thread(stagger: _stagger(what)) { for each in what { vanish(each, style); } }
  } else if style == "pop" {
    _pop_out(what);
  } else if style == "write" and _has(what, "trim") {
    let trim = what.trim;
    to(what, trim: 0, over: 1s, ease: _has(what, "content") ? linear : in_out);
    _depart(what);
    set(what, trim: trim);
  } else {
    let opacity = what.opacity;
    thread(0.5s, ease: in) {
      to(what, opacity: 0);
      if style == "rise" { move(what, 0, -_rise); }
    }
    _depart(what);
    set(what, opacity: opacity);
    if style == "rise" { move(what, 0, _rise, over: 0s); }
  }
}

# Swells it and gives it a colour, and takes both back.
action highlight(what, color = "darkorange") {
  _check_effect(what, color: color);
  if not _has(what, "visible") {
    thread(stagger: _stagger(what)) { for each in what { highlight(each, color); } }
  } else {
    # What is large swells by a smaller share, so that it does not cover its neighbours.
    let more = min(0.3, _rise / max(1, what.box.x * abs(what.scale.x), what.box.y * abs(what.scale.y)));
    let away = _middle(what);
    thread() {
      pipe(mix: 0.3s) {
        if _has(what, "content") { set(what, fill: color); } else { set(what, glow: _rise, glow_color: color); }
        nop(0.7s);
      }
      loop(1s, ease: in_out) { _swell(what, 1 + more, away); }
    }
  }
}

action _pop_in(what) {
  let away = _middle(what);
  pipe(0s) { _swell(what, 1 / _tiny, away); }
  pipe(0.5s, ease: overshoot) { _swell(what, _tiny, away / _tiny); }
}

action _pop_out(what) {
  let away = _middle(what);
  pipe(0.5s, ease: anticipate) { _swell(what, 1 / _tiny, away); }
  _depart(what);
  pipe(0s) { _swell(what, _tiny, away / _tiny); }
}

# From a node's pivot to the point that it swells about. A path's pivot may lie far outside it.
let _middle(what) = _has(what, "data") ? _center(what.bounds) - what.world : (0, 0);
let _center(bounds) = (bounds[0] + bounds[2] / 2, bounds[1] + bounds[3] / 2);

action _swell(what, factor, away) {
  thread() {
    scale(what, factor);
    if _has(what, "data") { move(what, away.x * (1 - factor), away.y * (1 - factor)); }
  }
}
