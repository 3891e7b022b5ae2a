background = "#fdf3dc";
text title("gaffe", font: "Noto Sans Bold", size: 150, at: (275, 197), fill: "#33283a");
circle ball(28, at: (-60, 172), pivot: (28, 56), fill: "#ee6c4d") {
  path face("M-8-36v5 M8-36v5 M-7-21q7 7 14 0", stroke: "#33283a", stroke_width: 4);
}
anime("hello", 600, 320) {
  for spot in [(130, 172), (225, 172), (325, 138), (420, 172)] {
    to(ball, at: spot, arc: 60, over: 0.4s);
    loop(0.16s, ease: out) { squash(ball, 35%); move(ball, 0, 8); move(title, 0, 8); }
  }
  to(ball, at: (500, 110), arc: 20, over: 0.3s, ease: out);
  to(ball, y: 256, over: 0.8s, ease: bounce);
  nop(1s);
}
