# The bee goes straight ahead, each dart from where the last one ended. The chick goes from pose to pose.
import "cast.g";
background = paper;

ground floor(y: 270);
chick pip(at: (80, 270));
ellipse bee((28, 20), at: (60, 55), fill: "#f6c453", stroke: ink, stroke_width: 3) {
  ellipse wing((12, 18), at: (-3, -15), z: -1, fill: "#cfe9e6", stroke: ink, stroke_width: 2);
  path marks("M -6 -8 V 8 M 1 -9 V 9 M 8 -3 V -1", stroke: ink, stroke_width: 3);
}

anime("straight_ahead_and_pose_to_pose", 640, 300) {
  thread() {
    pipe(0.2s, times: 12, ease: in_out) { move(bee, random(20, 60), random(-20, 20)); }
    keys(pip, spline: true) {
      at(0.6s, at: (200, 270), angle: -10deg, scale: (1.2, 0.75));
      at(1.1s, at: (320, 225), angle: 10deg, scale: (0.85, 1.2));
      at(1.6s, at: (430, 270), angle: 10deg, scale: (1.2, 0.75));
      at(2.4s, at: (560, 270), angle: 0deg, scale: 1);
    }
  }
  nop(0.4s);
}
