param name = "world";
sprite mouth("mouth.svg", grid: (9, 1), at: (160, 90));

anime("hello", 320, 180) {
  say(mouth, "hello.opus", caption: "Hello, " + name + "!");
  nop(1s);
}
