# Where the camera stands: x, y and zoom.
let by_the_shop = [890, 528, 2.5];
let on_the_road = [480, 500, 1.6];
let two_shot = [654, 518, 2.4];
let on_pip = [718, 482, 7.6];
let on_millie = [550, 484, 4.4];
let on_his_eyes = [720, 474, 9];
let over_the_loaf = [632, 502, 3.2];
let on_the_crumb = [694, 500, 6.4];
let on_the_loaf = [466, 536, 6];
let into_the_loaf = [466, 536, 6.6];
let on_his_scheming = [722, 470, 8.4];
let among_the_leaves = [780, 290, 3.4];
let whole_tree = [800, 355, 1.08];
let wide = [760, 385, 1.1];
let face_to_face = [642, 484, 3.6];
let into_the_fray = [610, 506, 3.6];

action cut_to(shot) { set(camera, at: (shot[0], shot[1]), zoom: shot[2]); }
action glide_to(shot, over, ease = in_out) { to(camera, at: (shot[0], shot[1]), zoom: shot[2], over: over, ease: ease); }
