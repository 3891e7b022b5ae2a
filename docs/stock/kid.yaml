width: 120
height: 160
skeleton:
- {name: root, parent: null, loc: [60, 94]}
- {name: hip, parent: root, loc: [60, 94]}
- {name: torso, parent: hip, loc: [60, 55]}
- {name: neck, parent: torso, loc: [60, 43]}
- {name: right_shoulder, parent: torso, loc: [47, 55]}
- {name: right_elbow, parent: right_shoulder, loc: [29, 69]}
- {name: right_hand, parent: right_elbow, loc: [15, 82]}
- {name: left_shoulder, parent: torso, loc: [73, 55]}
- {name: left_elbow, parent: left_shoulder, loc: [91, 69]}
- {name: left_hand, parent: left_elbow, loc: [105, 82]}
- {name: right_hip, parent: root, loc: [52, 98]}
- {name: right_knee, parent: right_hip, loc: [49, 122]}
- {name: right_foot, parent: right_knee, loc: [47, 147]}
- {name: left_hip, parent: root, loc: [68, 98]}
- {name: left_knee, parent: left_hip, loc: [71, 122]}
- {name: left_foot, parent: left_knee, loc: [73, 147]}
