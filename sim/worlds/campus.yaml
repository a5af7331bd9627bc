# A small campus. Lengths in metres. A building is x, y, length, width.
format: 1
start: gate
radio_range: 300
regions:
  gate: [0, 0]
  road_1: [36, 0]
  road_2: [72, 0]
  parking_lot_1: [108, 0]
  library: [0, 36]
  quad: [36, 36]
  cafeteria: [72, 36]
  parking_lot_2: [108, 36]
  terrace: [0, 72]
  laboratory: [36, 72]
  gym: [72, 72]
  sports_field: [108, 72]
  pond: [144, 72]
  greenhouse: [36, 120]
roads: [[gate, road_1], [road_1, road_2], [road_2, parking_lot_1], [gate, library], [road_1, quad],
  [road_2, cafeteria], [parking_lot_1, parking_lot_2], [library, quad], [quad, cafeteria],
  [cafeteria, parking_lot_2], [library, terrace], [quad, laboratory], [laboratory, gym],
  [cafeteria, gym], [gym, sports_field], [sports_field, pond]]
terrain: {terrace: stairs, pond: water}
buildings: [[18, 18, 16, 16], [54, 18, 18, 14], [18, 54, 14, 16], [54, 54, 16, 16], [90, 54, 14, 12], [36, 98, 14, 6]]
objects:
  car_1: {at: [112, 4], attributes: {colour: red, condition: intact}}
  car_2: {at: [103, 41], attributes: {colour: blue, condition: damaged}}
  car_3: {at: [113, -4], known: false, attributes: {colour: red, condition: damaged}}
  car_4: {at: [70, -6], known: false, attributes: {colour: white, condition: intact}}
  door_1: {at: [32, 76], attributes: {state: open}}
  door_2: {at: [-5, 39], attributes: {state: closed}}
  bench_1: {at: [3, 75], attributes: {condition: damaged}}
  pump_1: {at: [39, 124], attributes: {state: running}}
  bicycle_1: {at: [76, 77], known: false, attributes: {colour: green}}
  bicycle_2: {at: [-5, 31], known: false, attributes: {colour: black}}
  person_1: {at: [111, 77], known: false, attributes: {condition: unharmed}}
  boat_1: {at: [145, 73], known: false, attributes: {colour: yellow}}
