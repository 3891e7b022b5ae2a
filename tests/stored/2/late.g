voice john("en_US-john-medium");
sprite mouth("mouth.svg", grid: (9, 1), voice: john);
var heard = 0s;

anime("late", 60, 40) {
  say(mouth, "You are late again.") { until("late"); set(heard, time); }
}
