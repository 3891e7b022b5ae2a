width: 60
height: 40
skeleton:
- loc:
  - 50
  - 10
  name: left hand
  parent: torso
- {name: root, parent: null, loc: [10, 30]}
- {name: torso, parent: root, loc: [30, 10.5]}
