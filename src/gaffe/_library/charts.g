# Bar charts and line charts; docs/reference/data.md describes them. A chart lies around its origin.
# All of the layout is constant, so a chart at rest costs a frame no work but drawing.

let _blue = "#3f6fd1";
let _ink = "#333a45";
let _font = "Noto Sans";
# The height of a line of text, in ems.
let _line = 1.37;

let _usual_em(size) = max(10, min(size.x / 38, size.y / 18));
let _decade(x) = floor(log(x, 10));
# The first of 1, 2, 5 and 10 times `unit` that is at least `x`.
let _at_least(x, unit) = unit * (x / unit <= 1 ? 1 : x / unit <= 2 ? 2 : x / unit <= 5 ? 5 : 10);
let _is_whole(x) = x == round(x);
# The decimal places that a number needs, or 3 for any more than 2.
let _places(x) = _is_whole(x) ? 0 : _is_whole(x * 10) ? 1 : _is_whole(x * 100) ? 2 : 3;
let _fixed(x, places) = format(x, ",." + str(places) + "f");

# How many times a number is divided by 1,000 to be written short.
let _thousands(x) = x < 999.5 ? 0 : min(4, floor(log(x / 0.9995, 1000)));
let _letter = ["", "k", "M", "B", "T"];
let _short(x) = format(x / pow(1000, _thousands(x)), ".3g") + _letter[_thousands(x)];
let _dressed(axis, x, digits) = (
  (x < 0 ? "−" : "") + axis.prefix + (axis.format == "" ? digits : format(abs(x), axis.format))
  + axis.suffix
);
let _value_text(axis, x) = _dressed(
  axis, x, axis.thousands > 0 ? _short(abs(x)) : _fixed(abs(x), axis.places),
);
# From 0 at the axis's low end to 1 at its high end.
let _share(axis, x) = (x / axis.step - axis.first) / (axis.last - axis.first);

# Round numbers that span the values, with a grid line for each. `corner` is the plot's top left.
actor _axis(values, from_zero, flat, length, corner, plot, em, ink, font, format, prefix, suffix) {
  let largest = max(max(values), -min(values));
  let has_zero = from_zero or min(values) == max(values) or max(values) - min(values) > largest / 2;
  let low = has_zero ? min(0, min(values)) : min(values);
  let high = has_zero ? max(0, max(values)) : max(values);
  for each in values { let own_places = _places(each); }
  let rough = (high - low) / clamp(length / (em * (flat ? 4.5 : 2.6)), 2, 8);
  let finest = largest == 0 ? 1 : _at_least(rough, pow(10, _decade(rough)));
  let step = max(own_places) == 0 ? max(1, finest) : finest;
  let places = max(own_places) <= 2 ? max(own_places) : max(0, 2 - _decade(step * 2));
  let first = floor(low / step);
  let last = max(first + 1, ceil(high / step));
  let reach = max(last, -first) * step;
  let thousands = reach > 10000 and step * 100 >= pow(1000, _thousands(reach)) ? _thousands(reach) : 0;
  let unit = pow(1000, thousands);

  for n in first..last + 1 {
    let digits = _fixed(abs(n) * step / unit, max(0, -_decade(step / unit))) + _letter[thousands];
    let word = _dressed(self, n * step, n == 0 ? "0" : digits);
    let width = measure(word, em * 0.85, font).x;
    let share = _share(self, n * step);
    let place = corner + (flat ? (round(plot.x * share), plot.y) : (0, round(plot.y * (1 - share))));
    let weight = n == 0 ? 2 : 1;
    rect grid(
      flat ? (weight, plot.y) : (plot.x, weight),
      at: place,
      pivot: flat ? (n == 0 ? 1 : 0, plot.y) : (0, n == 0 ? 1 : 0),
      fill: ink,
      opacity: n == 0 ? 0.7 : 0.16,
    );
    text ticks(
      word, font, em * 0.85,
      align: flat ? "center" : "right", at: place + (flat ? (0, em * 0.8) : (-em * 0.5, 0)),
      fill: ink, opacity: 0.8,
    );
  }
  let margin = max(width) + em * 0.6;
}

# Upright labels under a plot. Where they would collide they shrink a little, wrap, or only some of them show.
actor _upright_labels(names, widths, corner, slot, em, ink, font) {
  let size = em * clamp((slot - em * 0.5) / max(1, max(widths)), 0.8, 1);
  let needed = (min(max(widths) * size / em, em * 4.5) + em * 0.5) / slot;
  let every = needed <= 3 ? ceil(needed) : 5 * ceil(needed / 5);
  let room = max(1, min(slot * every - em * 0.4, slot + em * 5));
  let height = max(tall) + em * 0.45;

  for n in 0..ceil(len(names) / every) {
    let x = slot * (n * every + 0.5);
    let own = widths[n * every] * size / em;
    let tall = min(measure(names[n * every], size, font, width: room).y + 0.01, 3 * size * _line);
    text labels(
      names[n * every], font, size,
      width: room, height: tall, at: corner + (x, em * 0.45 + tall / 2), fill: ink,
      visible: x + min(own, room) / 2 <= slot * len(names) + em,
    );
    if every > 1 {
      rect marks((1, em * 0.35), at: corner + (round(x), 0), pivot: (0, 0), fill: ink, opacity: 0.7);
    }
  }
}

# A bar for each row. If the labels do not fit under them, the bars lie flat, or the labels stand on end.
actor bar_chart(
  rows, label, value, size = (640, 360), fill = _blue, ink = _ink, font = _font, text_size = _usual_em(size),
  format = "", prefix = "", suffix = "",
) {
  let em = text_size;
  let count = len(rows);
  let amounts = rows[value];
  for each in rows[label] {
    let name = str(each);
    let name_width = measure(name, em, font).x;
    let is_word = name >= "0" and name < ":" ? 0 : 1;
  }
  let widest = max(1, max(name_width));
  # Labels that start with a digit, such as years, can be counted on from their neighbours.
  let is_series = count > 12 and max(is_word) == 0;
  let is_upright = is_series or widest * 0.8 + em * 0.5 <= (size.x - em * 3.5) / count;
  let flat = not is_upright and (size.y - em * 1.5) / count >= em * 0.9;

  let length = flat ? size.x * 0.7 : size.y * (is_upright ? 0.8 : 0.55);
  _axis axis(amounts, true, flat, length, corner, plot, em, ink, font, format, prefix, suffix);
  for amount in amounts {
    let word = _value_text(axis, amount);
    let word_width = measure(word, 1, font).x;
  }
  let word_size = min(em * 0.9, flat ? slot * 0.75 : slot * 0.92 / max(word_width));
  let has_words = word_size >= em * 0.6;
  # The longest bars' numbers may reach past the axis's ends.
  let word_room = has_words ? word_size * (flat ? max(word_width) + 0.6 : 1.5) : 0;
  let past(share) = max(0, word_room - share * (flat ? size.x : size.y) * 0.4);
  let tick_room = flat ? axis.margin / 2 : em * 0.6;
  let high_room = max(tick_room, max(amounts) < 0 ? 0 : past(1 - _share(axis, max(amounts))));
  let low_room = min(amounts) < 0 ? past(_share(axis, min(amounts))) : 0;

  # Labels that lie beside flat bars, or stand on end under upright ones.
  let every = flat ? 1 : ceil(em * 0.45 / (slot * 0.85));
  let most_room = max(1, flat ? size.x * 0.4 : size.y * 0.45);
  let fitting_size = em * clamp(most_room / widest, 0.5, 1);
  let label_size = flat ? min(em, slot / _line) : min(slot * every * 0.85, fitting_size);
  let label_room = min(most_room, widest * label_size / em + 1);

  let left = flat ? label_room + em * 0.6 + low_room : axis.margin;
  let slot = max(em, flat ? size.y - em * 1.5 : size.x - left) / count;
  let under = flat ? em * 1.5 : low_room + (is_upright ? below.height : label_room + em * 0.5);
  let corner = (round(left - size.x / 2), round((flat ? 0 : high_room) - size.y / 2));
  let spare = size - (left, under) - (flat ? (high_room, 0) : (0, high_room));
  let plot = (max(1, spare.x), max(1, round(spare.y)));
  let foot = corner + (0, plot.y + low_room);

  rect area(size, fill: "none");
  if is_upright {
    _upright_labels below(name, name_width, foot, slot, em, ink, font);
  } else {
    for n in 0..ceil(count / every) {
      let along = slot * (n * every + 0.5);
      let away = em * 0.5 + label_room / 2;
      text labels(
        name[n * every], font, label_size,
        width: label_room, height: max(slot * every, label_size * _line), align: "right", fill: ink,
        at: flat ? corner + (-low_room - away, along) : foot + (along, away), angle: flat ? 0deg : -90deg,
      );
    }
  }

  let thickness = min(slot * 0.72, em * 7);
  let zero = round(flat ? plot.x * _share(axis, 0) : plot.y * (1 - _share(axis, 0)));
  for n in 0..count {
    let long = abs(_share(axis, amounts[n]) - _share(axis, 0)) * (flat ? plot.x : plot.y);
    let is_negative = amounts[n] < 0;
    let way = (flat ? (1, 0) : (0, -1)) * (is_negative ? -1 : 1);
    let base = corner + (flat ? (zero, slot * (n + 0.5)) : (slot * (n + 0.5), zero));
    rect bars(
      flat ? (long, thickness) : (thickness, long),
      at: base, fill: fill,
      pivot: flat ? (is_negative ? long : 0, thickness / 2) : (thickness / 2, is_negative ? 0 : long),
    );
    text numbers(
      word[n], font, word_size,
      at: base + way * (long + word_size * (flat ? 0.4 + word_width[n] / 2 : 0.75)),
      fill: ink, visible: has_words,
    );
  }

  # The bars rise one after another. Until then they do not show.
  action grow(over = 1.2s) {
    for n in 0..count {
      _start_as(bars[n], scale: flat ? (0, 1) : (1, 0));
      _start_as(numbers[n], opacity: 0);
    }
    let each = count == 1 ? over : over * 0.6;
    thread(stagger: (over - each) / max(1, count - 1)) {
      for n in 0..count {
        thread() {
          to(bars[n], scale: 1, over: each, ease: bezier(0.25, 0.6, 0.35, 1));
          to(numbers[n], opacity: 1, over: each * 0.4, delay: each * 0.6, ease: linear);
        }
      }
    }
  }
}

# A line through the rows' values, in the table's order.
actor line_chart(
  rows, label, value, size = (640, 360), stroke = _blue, ink = _ink, font = _font,
  text_size = _usual_em(size), format = "", prefix = "", suffix = "",
) {
  let em = text_size;
  let count = len(rows);
  let amounts = rows[value];
  for each in rows[label] {
    let name = str(each);
    let name_width = measure(name, em, font).x;
  }
  let slot = max(em, size.x - axis.margin - em * 0.5) / count;
  let corner = (round(axis.margin - size.x / 2), round(em * 0.6 - size.y / 2));
  let plot = (slot * count, round(max(1, size.y - em * 0.6 - below.height)));

  rect area(size, fill: "none");
  _axis axis(amounts, false, false, size.y * 0.8, corner, plot, em, ink, font, format, prefix, suffix);
  _upright_labels below(name, name_width, corner + (0, plot.y), slot, em, ink, font);

  for n in 0..count {
    let point = corner + (slot * (n + 0.5), plot.y * (1 - _share(axis, amounts[n])));
    let piece = " L " + str(point.x) + " " + str(point.y);
    let covered = n == 0 ? 0 : distance(point[n - 1], point);
  }
  path line(
    "M " + str(point[0].x) + " " + str(point[0].y) + sum(piece),
    stroke: stroke, stroke_width: em * clamp(slot / em / 4, 0.1, 0.2),
  );
  let dotted = slot >= em * 1.2 ? count : 0;
  for n in 0..dotted {
    let reached = n == 0 ? 0 : reached[n - 1] + covered[n] / sum(covered);
    circle dots(em * 0.3, at: point[n], fill: stroke);
  }

  # The line is drawn from left to right, and each dot pops up as it is reached. Until then they do not show.
  action grow(over = 1.2s) {
    _start_as(line, trim: 0);
    for n in 0..dotted { _start_as(dots[n], scale: 0); }
    thread() {
      to(line, trim: 1, over: over * 0.85, ease: linear);
      for n in 0..dotted {
        to(dots[n], scale: 1, delay: over * 0.849 * reached[n], over: over * 0.15, ease: overshoot);
      }
      nop(over);
    }
  }
}
