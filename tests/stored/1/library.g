let _private = 5;
let stride = 4 * _private;

action shoot() { pan(0, 0, 60, 40, 0, 0, 60, 40); }
